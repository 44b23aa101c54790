//! Grades a shell line by how hard it is to undo.

//! Secret shapes.

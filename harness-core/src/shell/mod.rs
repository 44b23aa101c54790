//! Reads a shell line and says what it would run.

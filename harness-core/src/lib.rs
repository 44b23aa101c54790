//! The model, checks and projections of `harness`.

pub mod shell;

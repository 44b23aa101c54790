//! The model, checks and projections of `harness`.

pub mod detect;
pub mod document;
pub mod event;
pub mod finding;
pub mod secret;
pub mod shell;
pub mod text;

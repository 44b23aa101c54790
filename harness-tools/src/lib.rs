//! Governed tools: all of `harness` that needs a network, a server or an async runtime.
//!
//! Nothing here writes to a project's data without an approved action. Its items are public for the
//! `harness` package, whose API is the stable one.

pub mod console;
mod diff;
pub mod engine;
pub mod eval;
pub mod mcp;
pub mod meter;
pub mod passwords;
pub mod postgres;
pub mod provider;
pub mod registry;
pub mod runs;
mod server;

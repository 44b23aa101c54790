//! A compiler for what teams tell their coding agents.
//!
//! Declare a rule once, in TOML or in Rust. [`build()`] checks it and writes it into every runtime's
//! own files, and one hook enforces it. A crate that adds rules needs three things:
//!
//! ```no_run
//! // build.rs
//! harness::build();
//! ```
//!
//! ```
//! // any module
//! /// Never leave `dbg!` in code that you write.
//! #[harness::rule(enforce = "deny")]
//! fn no_dbg(file: &harness::FileChange) -> bool {
//!     file.new_lines().any(|(_, line)| line.contains("dbg!("))
//! }
//!
//! assert!(no_dbg(&harness::FileChange::added("src/lib.rs", "dbg!(x);")));
//! ```
//!
//! ```no_run
//! // src/main.rs
//! fn main() -> std::process::ExitCode {
//!     harness::main!()
//! }
//! ```
//!
//! In every attribute the item's name is the id, in kebab case, and the arguments are the keys of the
//! TOML file, with `[…]` for a list and `{ key = … }` for a table. `id = "…"` sets another id.
//!
//! With no features this crate is only [`build()`]. `rules` adds the attributes, and is all that a
//! crate of rules needs. `runtime` adds the hook and the command line to that, and `tools` adds
//! [governed tools](tools). All are on by default.

#[cfg(feature = "rules")]
#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
#[cfg(feature = "rules")]
mod attributes;
#[cfg(feature = "runtime")]
mod cli;
#[cfg(feature = "tools")]
pub mod engine;
#[cfg(feature = "tools")]
pub mod tools;

use harness_core::source::SourceFile;

#[cfg(feature = "rules")]
pub use attributes::*;
#[cfg(feature = "rules")]
pub use harness_core::function::{Change, FileChange, History, PastCall, Session, Violation};
#[cfg(feature = "rules")]
pub use harness_core::{event::Event, registry::Decision, shell::Command};

/// The stock `primitives/` and `templates/`.
static STOCK: &[SourceFile] = include!(concat!(env!("OUT_DIR"), "/stock.rs"));

/// Where this crate was built from.
const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// Checks the project's primitives and writes each runtime's files. Call it from `build.rs`.
///
/// A finding fails the build, and then nothing is written. A hand-written file in the way is a
/// warning, and is kept. `HARNESS_BUILD=check` fails on stale output and writes nothing;
/// `HARNESS_BUILD=off` only checks the sources, as does any build of a packaged or cached copy.
///
/// ```no_run
/// harness::build();
/// ```
pub fn build() {
    harness_core::cargo::build(STOCK, CHECKOUT.as_ref());
}

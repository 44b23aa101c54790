//! Holds the manual to the product: every code block, every command in prose, and every link.
//!
//! Each page is followed from top to bottom in a throw-away project and home.
//!
//! | Block | What happens to it |
//! | --- | --- |
//! | `sh`, `console` | Each line is run and must succeed. Output that is shown must be what it printed. |
//! | `toml` | It is written to the path in its first line's comment, and the command that reads it must accept it. |
//! | `rust` | It must be an excerpt of code that is compiled: `examples/`, or `snippets/` here. |
//! | Any other | It fails, unless its page's function under `pages/` checks it. |
//!
//! `not_run.rs` lists the exceptions. Some pages need the support desk's binary. `cargo test --workspace`
//! builds it; to run only this file, use `cargo test --workspace --test integration --test desk manual::`.

mod command_reference;
mod files;
mod help;
mod links;
mod markdown;
mod names;
mod not_run;
mod pages;
mod picture;
mod pointers;
mod prose;
mod reader;
mod shown;
mod snippets;
mod terminal;
#[allow(dead_code, reason = "the usage tests use the rest")]
use std::path::{Path, PathBuf};

fn in_repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Every fault at once, so that one run shows all that there is to mend.
#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

//! Runs a project's own binary, which holds its Rust: as an [`Evaluator`], or in this one's place, as rustup's proxies do.
//!
//! It runs only what the user trusted, and never Cargo. The binary runs from a copy in the state
//! folder, so a failed build, `cargo clean` or a new worktree leaves the last good one enforcing.

mod command;
mod copies;
mod evaluator;
mod whole_event;

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub use command::{binary_with, built_binary, exec_project_binary, this_binary_with};
pub use copies::{Located, locate};
pub use evaluator::{Evaluator, RemoteDetector};
use harness_core::keyword::Keyword;
pub use whole_event::{answer, hand_over};

use crate::Project;
use crate::error::EnforcementError;

/// Set for the project's binary, so that it does not hand over again.
pub const VARIABLE: &str = "HARNESS_HANDED_OVER";
harness_core::keywords! {
    /// What the parent `harness` process asked this one to do.
    pub enum Handed {
        /// Answer the hook.
        Current = "current",
        /// Answer the hook, and warn that this binary is older than its sources.
        Stale = "stale",
        /// List the functions.
        Functions = "functions",
    }
}

impl Handed {
    /// `None` if a runtime started this process.
    pub fn to_this_process() -> Option<Handed> {
        Handed::from_word(&env::var(VARIABLE).ok()?)
    }
}

fn not_started(cause: std::io::Error) -> EnforcementError {
    fault(format!("did not start: {cause}"))
}

fn fault(what: String) -> EnforcementError {
    EnforcementError::Fault(format!("the project's binary {what}"))
}

/// Where Cargo puts this project's binaries. Only `harness trust` asks, as Cargo may wait on a lock.
pub fn ask_cargo(project: &Project) -> Option<PathBuf> {
    project.enforcement.facts.binary.as_ref()?;
    let mut cargo = Command::new("cargo");
    cargo
        .args(["metadata", "--no-deps", "--offline", "--format-version", "1"])
        .current_dir(project.crate_folder());
    let metadata: serde_json::Value =
        serde_json::from_slice(&cargo.stdin(Stdio::null()).output().ok()?.stdout).ok()?;
    metadata["target_directory"].as_str().map(PathBuf::from)
}

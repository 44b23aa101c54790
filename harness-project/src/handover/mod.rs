//! Runs a project's own binary, which holds its Rust: as an [`Evaluator`], or in this one's place, as rustup's proxies do.
//!
//! It runs only what the user trusted, and never Cargo. The binary runs from a copy in the state
//! folder, so a failed build, `cargo clean` or a new worktree leaves the last good one enforcing.

mod command;
mod copies;
mod evaluator;

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub use command::{binary_with, built_binary, exec_project_binary, this_binary_with};
pub use copies::{Located, locate};
pub use evaluator::{Evaluator, RemoteDetector};
use harness_core::keyword::Keyword;
use harness_core::lock::Binary;
use harness_core::text::decode_utf8_lossy;

use crate::Project;
use crate::error::EnforcementError;
use crate::state::trust::Trust;
use crate::supervision::Process;

/// Set for the project's binary, so that it does not hand over again.
pub const VARIABLE: &str = "HARNESS_HANDED_OVER";
/// Marks the start of the answer, since a detector's `println!` may come first on the same stream.
const MARK: &str = "\n\u{1E}harness:";
/// A reply can repeat the call, so this is as long as a payload may be.
const LONGEST_ANSWER: usize = 32 << 20;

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

/// Formats the standard output of the project's binary: its reply, or the cause of its failure.
pub fn answer(outcome: Result<&str, &str>) -> String {
    match outcome {
        Ok(reply) => format!("{MARK}ok:{reply}"),
        Err(cause) => format!("{MARK}fault:{cause}"),
    }
}

/// Has a binary that does not evaluate answer the hook, and returns the reply for the runtime.
pub fn hand_over(
    project: &Project,
    binary: &Binary,
    arguments: &[&str],
    payload: &[u8],
    timeout: Duration,
) -> Result<String, EnforcementError> {
    let trust = Trust::of(&project.root)?.ok_or(EnforcementError::Untrusted)?;
    let Located { path, is_stale } = locate(project, binary, &trust)?;
    let handed = if is_stale { Handed::Stale } else { Handed::Current };
    call(Command::new(path), handed, arguments, payload, timeout)
}

fn call(
    mut command: Command,
    handed: Handed,
    arguments: &[&str],
    payload: &[u8],
    timeout: Duration,
) -> Result<String, EnforcementError> {
    // Standard error is not inherited, since a runtime waits until every process has closed that pipe.
    command.stdin(Stdio::piped()).stderr(Stdio::null());
    command.args(arguments).env(VARIABLE, handed.word());
    let deadline = Instant::now() + timeout;
    let mut process = Process::start_ungrouped(command).map_err(not_started)?;
    let (status, stdout) = process
        .send_and_close(payload.to_owned())
        .and_then(|()| process.collect(LONGEST_ANSWER, || Instant::now() >= deadline))
        .map_err(|cause| fault(format!("was lost: {cause}")))?
        .ok_or_else(|| fault(format!("did not answer within {} seconds", timeout.as_secs())))?;
    match decode_utf8_lossy(&stdout)
        .rsplit_once(MARK)
        .and_then(|(_, answer)| answer.split_once(':'))
    {
        Some(("ok", reply)) if status.success() && stdout.len() < LONGEST_ANSWER => {
            Ok(reply.to_owned())
        }
        Some(("fault", cause)) => Err(EnforcementError::Fault(cause.to_owned())),
        _ => Err(fault(format!("ended without an answer ({status})"))),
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

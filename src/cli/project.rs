//! Finds the project that a command is about, and compiles it.

use std::env;
use std::path::{Path, PathBuf};

use harness_core::compile::{Compilation, Request, find_root};
use harness_core::finding::{Findings, Lint};
use harness_core::install::OnConflict;
use harness_runtime::coordinator::Installation;
use harness_runtime::handover;
use harness_runtime::measure::Rulebook;

use super::report::{Failure, Status, show_findings};

pub(super) fn working_folder() -> Result<PathBuf, Failure> {
    env::current_dir().map_err(|cause| {
        Failure::new(
            format!("cannot tell the working folder: {cause}"),
            "change to one that exists",
        )
    })
}

pub(super) fn root() -> Result<PathBuf, Failure> {
    let folder = working_folder()?;
    let missing = || format!("there is no harness.toml in {} or above it", folder.display());
    find_root(&folder)
        .ok_or_else(|| Failure::new(missing(), "run `harness init` at the project's root"))
}

/// Compiles the project. Its findings are the caller's to show.
pub(super) fn compile(root: &Path, plan: Option<OnConflict>) -> Result<Compilation, Failure> {
    try_compile(root, plan).map_err(|findings| {
        show_findings(root, &findings).err().unwrap_or(Failure::Reported(Status::Findings))
    })
}

/// The same, but it does not even show why `harness.toml` cannot be read.
pub(super) fn try_compile(root: &Path, plan: Option<OnConflict>) -> Result<Compilation, Findings> {
    harness_core::compile::compile(Request { root, stock: crate::STOCK, packs: None, plan })
        .map_err(|finding| {
            let mut findings = Findings::default();
            findings.push(finding);
            findings
        })
}

/// Compiles a project whose detectors are being tried out, and so may still fail their examples.
pub(super) fn compile_draft(root: &Path) -> Result<Compilation, Failure> {
    let compilation = compile(root, None)?;
    let findings = &compilation.findings;
    let is_usable = findings.iter().all(|it| !it.is_error() || it.lint == Lint::FailingExample);
    let shown = if findings.has_errors() { show_findings(root, findings) } else { Ok(()) };
    if is_usable { Ok(compilation) } else { shown.map(|()| compilation) }
}

/// How the project's binary ended, if it had to run this command because `rulebook` needs its code.
pub(super) fn hand_over(
    rulebook: &Rulebook,
    compilation: &Compilation,
    installation: Installation,
) -> Result<Option<Status>, Failure> {
    let status = handover::run_if_needed(rulebook, compilation, installation.stock)
        .map_err(|outage| Failure::Message(format!("cannot run a Rust detector: {outage}")))?;
    Ok(status.map(Status::Other))
}

//! Finds the project that a command is about, and compiles it.

use std::env;
use std::path::{Path, PathBuf};

use harness_core::compile::{Compilation, Request, find_root};
use harness_core::finding::Findings;
use harness_core::install::OnConflict;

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
    harness_core::compile::compile(Request { root, stock: crate::STOCK, packs: None, plan })
        .map_err(|finding| {
            let mut findings = Findings::default();
            findings.push(finding);
            show_findings(root, &findings).err().unwrap_or(Failure::Reported(Status::Findings))
        })
}

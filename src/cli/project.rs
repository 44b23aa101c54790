//! Finds the project that a command is about, and compiles it.

use std::env;
use std::path::{Path, PathBuf};

use harness_core::compile::{Compilation, Request, find_root};
use harness_core::finding::{Findings, Lint};
use harness_core::install::OnConflict;
use harness_core::model::Config;
use harness_core::source::{find_misnamed, misnamed};
use harness_hook::Installation;
use harness_measure::Rulebook;
use harness_project::error::EnforcementError;
use harness_project::handover::{self, Evaluator};
use harness_project::is_the_users;
use harness_project::paths::real;
use harness_setup::user::Install;

use super::report::{Failure, Status, show_findings, show_if_failing, tell};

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
    let help =
        "run `harness init` at the project's root, or `harness import` if it has agent files";
    let found = |above: &Path| Some(above.join(find_misnamed(above, Config::FILE)?));
    find_root(&folder).ok_or_else(|| match folder.ancestors().find_map(found) {
        Some(path) => Failure::Message(misnamed(&path.to_string_lossy(), Config::FILE).to_string()),
        None => Failure::new(missing(), help),
    })
}

/// The project's root, or outside any project a folder that has only the stock catalog.
pub(super) fn root_or_nowhere() -> Result<PathBuf, Failure> {
    Ok(find_root(&working_folder()?).unwrap_or_else(harness_project::nowhere))
}

pub(super) fn is_home(folder: &Path) -> bool {
    env::home_dir().is_some_and(|home| real(&home) == real(folder))
}

/// Refuses a project where `sync` reads or writes. It takes the home folder's lock, so call it before locking `root`.
pub(super) fn check_apart_from_sync(root: &Path) -> Result<(), Failure> {
    if is_the_users(root) {
        return Err(Failure::new(
            "this folder holds your own configuration, and is no project",
            "run `harness sync` to apply it",
        ));
    }
    let generates_elsewhere = || try_compile(root, None).is_ok_and(|it| !it.config.out.is_empty());
    if !is_home(root) || generates_elsewhere() {
        return Ok(());
    }
    let install = Install::open()?;
    if !install.exists() {
        return Ok(());
    }
    Err(Failure::new(
        "a project in your home folder would write over what `harness sync` keeps there",
        format_args!(
            "change to a project's folder; for rules of your own, put them in {} and run `harness sync`",
            install.sources.join("primitives").display()
        ),
    ))
}

/// Compiles the project. Its findings are the caller's to show.
pub(super) fn compile(root: &Path, plan: Option<OnConflict>) -> Result<Compilation, Failure> {
    try_compile(root, plan).map_err(|findings| {
        show_findings(root, &findings).err().unwrap_or(Failure::Reported(Status::Findings))
    })
}

/// Like [`compile`], but returns the findings unprinted if `harness.toml` cannot be read.
pub(super) fn try_compile(root: &Path, plan: Option<OnConflict>) -> Result<Compilation, Findings> {
    Ok(harness_core::compile::compile(Request { root, stock: crate::STOCK, packs: None, plan })?)
}

/// Compiles a project whose detectors are being tried out, and so may still fail their examples.
pub(super) fn compile_draft(root: &Path) -> Result<Compilation, Failure> {
    let compilation = compile(root, None)?;
    let findings = &compilation.findings;
    let is_usable = findings.iter().all(|it| !it.is_error() || it.lint == Lint::FailingExample);
    let shown = show_if_failing(root, findings);
    if is_usable { Ok(compilation) } else { shown.map(|()| compilation) }
}

/// Connects `rulebook` to the binary that holds its Rust functions, if it has any.
pub(super) fn connect(
    rulebook: &mut Rulebook,
    compilation: &Compilation,
    installation: Installation,
    is_trusted: bool,
) -> Result<(), EnforcementError> {
    let wanted = rulebook.missing_functions();
    if wanted.is_empty() {
        return Ok(());
    }
    let (root, stock) = (&rulebook.root, installation.stock);
    let located = match handover::this_binary_with(&wanted, installation.functions) {
        Some(located) => located,
        None if is_trusted => handover::built_binary(root, compilation, stock)?,
        None => handover::binary_with(wanted.clone(), root, compilation, stock)?,
    };
    if located.is_stale {
        tell("warning: the project's binary is older than its sources; help: run `cargo build`");
    }
    let evaluator = Evaluator::new(located.path, None);
    let held = evaluator.functions().map_err(EnforcementError::Fault)?;
    rulebook.connect(&evaluator, &held, compilation);
    let lacking = wanted.into_iter().find(|name| !held.contains(name));
    lacking.map_or(Ok(()), |name| Err(EnforcementError::MissingFunction(name)))
}

/// The failure of a command that cannot go on without its Rust functions.
pub(super) fn cannot_connect(error: EnforcementError) -> Failure {
    Failure::Message(format!("cannot run a Rust detector: {error}"))
}

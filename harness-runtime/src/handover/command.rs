//! Hands a whole command over, for one that needs functions which only the project's binary holds.

use std::env;
use std::process::{Command, ExitCode};

use harness_core::compile::Compilation;
use harness_core::lock::Binary;
use harness_core::source::SourceFile;

use super::{Handed, Located, VARIABLE, locate};
use crate::measure::Rulebook;
use crate::outage::Outage;
use crate::project::Project;
use crate::state::trust::Trust;

/// Has the project's binary run this process's command line, if `rulebook` lacks a function.
///
/// `Ok(None)` means that it lacks none, and that this process should go on.
pub fn run_if_needed(
    rulebook: &Rulebook,
    compilation: &Compilation,
    stock: &[SourceFile],
) -> Result<Option<ExitCode>, Outage> {
    let Some(lacking) = rulebook.missing_functions().next() else { return Ok(None) };
    if Handed::to_this_process().is_some() {
        return Err(Outage::MissingFunction(lacking.to_owned()));
    }
    let trust = Trust::of(&rulebook.root)?.ok_or(Outage::Untrusted)?;
    // The hook runs the same copy, so a binary that lacks what the hook needs must not replace it.
    let enforced = compilation.facts.binary.iter().flat_map(|binary| binary.functions.clone());
    let functions = rulebook.missing_functions().map(str::to_owned).chain(enforced).collect();
    let binary = Binary { name: compilation.scan.binary.clone(), functions, sources: Vec::new() };
    let (project, _) = Project::load(rulebook.root.clone(), stock, |_| false);
    let Located { path, .. } = locate(&project, &binary, &trust)?;

    let mut command = Command::new(path);
    let status =
        command.args(env::args_os().skip(1)).env(VARIABLE, Handed::Current.word()).status();
    let fault = |what: String| Outage::Fault(format!("the project's binary {what}"));
    let status = status.map_err(|cause| fault(format!("did not start: {cause}")))?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    code.map(|code| Some(code.into())).ok_or_else(|| fault(format!("ended early ({status})")))
}

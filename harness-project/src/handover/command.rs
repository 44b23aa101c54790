//! Finds the binary for a command that needs the project's functions, and reruns one that needs its tools there.

use std::env;
use std::path::Path;
use std::process::{Command, ExitCode};

use harness_core::compile::Compilation;
use harness_core::keyword::Keyword;
use harness_core::lock::Binary;
use harness_core::registry::Function;
use harness_core::source::SourceFile;

use super::copies::newest;
use super::{Handed, Located, VARIABLE, locate, not_started};
use crate::Project;
use crate::error::EnforcementError;
use crate::state::trust::Trust;

/// This very binary, if its own `functions` include all that are `wanted`.
pub fn this_binary_with(wanted: &[String], functions: &[Function]) -> Option<Located> {
    let holds_all = wanted.iter().all(|name| functions.iter().any(|it| it.name() == name));
    let path = holds_all.then(env::current_exe)?.ok()?;
    Some(Located { path, is_stale: false })
}

/// The project's newest build, for a command that the user trusts this once. No copy of it is kept.
pub fn built_binary(
    root: &Path,
    compilation: &Compilation,
    stock: &[SourceFile],
) -> Result<Located, EnforcementError> {
    let (project, _) = Project::load(root.to_owned(), stock, |_| false);
    let name = compilation.scan.binary.as_deref();
    name.and_then(|name| newest(&project, name)).ok_or(EnforcementError::NoBinary)
}

/// The trusted project's binary, which should hold the functions that this one lacks.
pub fn binary_with(
    mut lacking: Vec<String>,
    root: &Path,
    compilation: &Compilation,
    stock: &[SourceFile],
) -> Result<Located, EnforcementError> {
    if Handed::to_this_process().is_some() {
        let first = lacking.into_iter().next();
        return Err(first.map_or(EnforcementError::NoBinary, EnforcementError::MissingFunction));
    }
    let trust = Trust::of(root)?.ok_or(EnforcementError::Untrusted)?;
    // The hook runs the same copy, so a binary that lacks what the hook needs must not replace it.
    lacking.extend(compilation.facts.binary.iter().flat_map(|binary| binary.functions.clone()));
    let name = compilation.scan.binary.clone();
    let (project, _) = Project::load(root.to_owned(), stock, |_| false);
    locate(
        &project,
        &Binary { name, evaluates: true, functions: lacking, sources: Vec::new() },
        &trust,
    )
}

/// Replaces this process with the binary where the system can, so that a signal reaches a server.
pub fn exec_project_binary(located: &Located) -> Result<ExitCode, EnforcementError> {
    #[cfg(unix)]
    {
        let cause = std::os::unix::process::CommandExt::exec(&mut same_command_line(located));
        Err(not_started(cause))
    }
    #[cfg(not(unix))]
    wait_for(same_command_line(located))
}

fn same_command_line(located: &Located) -> Command {
    let mut command = Command::new(&located.path);
    command.args(env::args_os().skip(1)).env(VARIABLE, Handed::Current.word());
    command
}

#[cfg(not(unix))]
fn wait_for(mut command: Command) -> Result<ExitCode, EnforcementError> {
    let status = command.status().map_err(not_started)?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    code.map(ExitCode::from).ok_or_else(|| super::fault(format!("ended early ({status})")))
}

//! Runs the command of a `run` rule. The caller must have the user's trust for it.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use harness_core::detect::{Linter, Report};
use harness_core::text::{decode_utf8_lossy, without_escapes};

use crate::changes::{Held, Rewrite};
use crate::supervision::Process;

/// How many bytes of paths one run takes, which is well within every system's limit.
const LONGEST_ARGUMENTS: usize = 100_000;
const LONGEST_OUTPUT: usize = 16 << 20;
/// The statuses with which a shell says that it could not start a program.
const NOT_STARTED: [i32; 2] = [126, 127];

/// Why a rule's command gave no verdict.
#[derive(Debug, thiserror::Error)]
pub enum LintError {
    /// It was stopped at its own time limit, or at the caller's.
    #[error("it did not finish in time")]
    TimedOut,
    /// The shell could not start it, and said this.
    #[error("it could not be started: {0}")]
    NotStarted(String),
}

/// Runs `linter` at `root` on `paths`, for no longer than its own limit and not past `deadline`.
///
/// Also returns the files among them that it changed, even if it gave no verdict.
pub fn run(
    linter: &Linter,
    root: &Path,
    paths: &[&str],
    deadline: Option<Instant>,
) -> (Result<Report, LintError>, Vec<Rewrite>) {
    let own_deadline = Instant::now() + Duration::from_secs(linter.seconds);
    let deadline = deadline.map_or(own_deadline, |deadline| deadline.min(own_deadline));
    let read = |path: &&str| Held::at(&root.join(path));
    let before = Vec::from_iter(paths.iter().map(read));
    let mut report = Report { has_succeeded: true, ..Report::default() };
    let outcome = batches(if linter.takes_files { paths } else { &[] }).try_for_each(|batch| {
        let started = run_once(&linter.command, root, batch, deadline);
        let finished = started.map_err(|cause| LintError::NotStarted(cause.to_string()))?;
        let (code, output) = finished.ok_or(LintError::TimedOut)?;
        if code.is_some_and(|code| NOT_STARTED.contains(&code)) {
            return Err(LintError::NotStarted(
                output.trim_end().lines().last().unwrap_or_default().to_owned(),
            ));
        }
        report.has_succeeded &= code == Some(0);
        report.output += &output.replace(&format!("{}/", root.display()), "");
        Ok(())
    });
    let rewrites = paths.iter().zip(before).map(|(path, old)| Rewrite {
        path: (*path).to_owned(),
        old,
        new: read(path),
    });
    let rewrites = Vec::from_iter(rewrites.filter(|it| !it.old.is_same_as(&it.new)));
    report.rewritten =
        rewrites.iter().map(|it| (it.path.clone(), it.new.content.clone())).collect();
    (outcome.map(|()| report), rewrites)
}

/// At least one batch, even of no paths.
fn batches<'a>(paths: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    let longest = paths.iter().map(|path| path.len()).max().unwrap_or(1);
    paths
        .chunks((LONGEST_ARGUMENTS / longest.max(1)).max(1))
        .chain(paths.is_empty().then_some(paths))
}

/// The exit status and all the output; `None` if the deadline passed.
fn run_once(
    line: &str,
    root: &Path,
    paths: &[&str],
    deadline: Instant,
) -> io::Result<Option<(Option<i32>, String)>> {
    // The paths reach the command as arguments, so no shell reads them, and none may pass for an option.
    let paths = paths.iter().map(|path| {
        if path.starts_with(['-', '@', '+']) { format!("./{path}") } else { (*path).to_owned() }
    });
    let line = if paths.len() == 0 { line.to_owned() } else { format!("{line} \"$@\"") };
    let mut command = Command::new("bash");
    command.args(["-e", "-o", "pipefail", "-c", &line, "bash"]).args(paths);
    crate::git::start_in(root, &mut command);
    command.env("NO_COLOR", "1").env_remove("FORCE_COLOR").env_remove("CLICOLOR_FORCE");
    command.env_remove(crate::handover::VARIABLE).stdin(Stdio::null());
    let finished =
        Process::start_merged(command)?.collect(LONGEST_OUTPUT, || Instant::now() >= deadline)?;
    // Some programs print colours all the same, which would hide a path or a credential from its reader.
    Ok(finished.map(|(status, output)| {
        (status.code(), without_escapes(&decode_utf8_lossy(&output)) + "\n")
    }))
}

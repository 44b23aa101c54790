//! Runs a registered hook line as its runtime would. The tool calls in the test payloads are never executed.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io};

use harness_adapters::port::setup::{Level, Obstacle, Registered, Setup};
use harness_adapters::port::{Cancellation, Exit};
use harness_core::compile::{UserRequest, compile_user};
use harness_core::document::Node;
use harness_core::finding::Span;
use harness_core::render::Content;
use harness_core::text::shorten;
use harness_project::nowhere;
use harness_project::state;
use harness_project::state::trust::Trust;
use harness_project::supervision::Process;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::Subject;

const HARMLESS: &str = "pwd";
/// A command that is always denied, and a phrase from its denial.
const FORBIDDEN: (&str, &str) = ("harness approve 0", "Only a person may run");
/// The registered timeout.
const TIMEOUT: Duration = Duration::from_secs(10);
const REPAIR: &str = "mend the other problems listed here; failing that, reinstall `harness`";

/// Whether the line is safe to run. A cloned project's settings are untrusted, so its line must be
/// one that `harness` generates, unless the user trusts the project.
pub(super) fn may_run(subject: &Subject, setup: &dyn Setup, registered: &Registered) -> bool {
    let is_stock = |(on_missing, install_file): (&str, bool)| {
        let hook = json!({ "on_missing": on_missing, "install_file": install_file });
        let settings = json!({ "runtimes": [setup.name()], "catalog": false, "hook": hook });
        let (written, nowhere) = (Node::from_json(&settings, &Span::file("")), nowhere());
        let stock = subject.stock;
        let request = UserRequest { folder: &nowhere, written: &written, home: &nowhere, stock };
        let line = Json::from(&*registered.line).to_string();
        compile_user(&request).outputs.values().any(|rendered| match &rendered.content {
            Content::Settings { entries, .. } => entries.to_string().contains(&line),
            Content::File { .. } => false,
        })
    };
    let is_trusted =
        |(root, _): &(std::path::PathBuf, _)| Trust::of(root).is_ok_and(|it| it.is_some());
    registered.level == Level::User
        || setup.plugin_line() == Some(&registered.line)
        || subject.project.as_ref().is_some_and(is_trusted)
        || [("deny", true), ("warn", true), ("deny", false), ("warn", false)]
            .into_iter()
            .any(is_stock)
}

/// Fails unless `line`, run in `folder`, lets a harmless call pass and denies a forbidden one.
pub(super) fn try_line(setup: &dyn Setup, line: &str, folder: &Path) -> Result<(), Obstacle> {
    let state = scratch_state().map_err(|cause| {
        Obstacle::new(format!("could not be tried: {cause}"), "make the temporary folder writable")
    })?;
    let reply = |call: &str| run(line, &setup.shell_call(call, folder), folder, state.path());
    let harmless = reply(HARMLESS)?;
    if harmless.contains("\"deny\"") {
        return Err(Obstacle::new(
            format!("denies even `{HARMLESS}`: {}", shorten(&harmless, 400)),
            REPAIR,
        ));
    }
    if !reply(FORBIDDEN.0)?.contains(FORBIDDEN.1) {
        return Err(Obstacle::new("lets a forbidden call pass", REPAIR));
    }
    Ok(())
}

fn run(line: &str, payload: &Json, folder: &Path, state: &Path) -> Result<String, Obstacle> {
    // On Windows this is the shell that comes with Git.
    let mut command = Command::new(if cfg!(windows) { "sh" } else { "/bin/sh" });
    command.args(["-c", line]).current_dir(folder).env("XDG_STATE_HOME", state);
    command.stdin(Stdio::piped()).stderr(Stdio::piped());
    let failure = |problem: String| Obstacle::new(shorten(&problem, 400), REPAIR);
    let mut process =
        Process::start(command).map_err(|cause| failure(format!("did not start: {cause}")))?;
    process.send(payload);
    match Exit::of(&mut process, &Cancellation::after(TIMEOUT)) {
        Ok(exit) if exit.code == Some(0) => Ok(exit.stdout),
        Ok(_) => Err(failure(process.explain("fails"))),
        Err(_) => Err(failure(format!("does not answer within {} seconds", TIMEOUT.as_secs()))),
    }
}

/// A temporary state folder for the hook's writes, with links to the real user install and trust records.
fn scratch_state() -> io::Result<TempDir> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_dir as symlink;

    let (scratch, real) = (tempfile::tempdir()?, state::folder().map_err(io::Error::other)?);
    let folder = scratch.path().join("harness");
    fs::create_dir(&folder)?;
    for name in ["user", "projects"].into_iter().filter(|name| real.join(name).is_dir()) {
        symlink(real.join(name), folder.join(name))?;
    }
    Ok(scratch)
}

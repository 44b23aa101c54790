//! `harness generate`.

use std::path::Path;

use harness_core::compile::Compilation;
use harness_core::finding::quoted_list;
use harness_core::install::{Action, OnConflict, Plan, exclusive};
use harness_core::lock::Loss;
use harness_core::render::Runtime;

use super::project;
use super::report::{Failure, Outcome, Status, counted, print, show_findings, tell};

/// A first run writes dozens of files, and naming each would bury what matters.
const MOST_NAMED: usize = 12;

#[derive(clap::Args, Default)]
pub(super) struct Flags {
    /// Write nothing. Exit with 1 if a file is stale, or if a settings file switches the hook off
    #[arg(long)]
    check: bool,
    /// Replace the hand-written files that are in the way, and keep the originals under `.harness/`
    #[arg(long, conflicts_with = "check")]
    adopt: bool,
    /// Keep running, and generate again whenever a source changes
    #[arg(long, conflicts_with_all = ["check", "adopt"])]
    watch: bool,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    let root = project::root()?;
    project::check_apart_from_sync(&root)?;
    if flags.watch {
        super::watch::run(&root, || once(&root, flags));
    }
    once(&root, flags)
}

fn once(root: &Path, flags: &Flags) -> Outcome {
    let _lock = exclusive(root);
    let on_conflict = if flags.adopt { OnConflict::Adopt } else { OnConflict::Keep };
    let compilation = project::compile(root, Some(on_conflict))?;
    show_findings(root, &compilation.findings)?;
    if compilation.config.is_pack {
        print("a pack has no files of its own; `cargo build` in a crate that uses it writes them");
        return Ok(Status::Success);
    }
    if flags.check {
        return check(&compilation);
    }
    let status = apply(root, &compilation.plan)?;
    show_limits(&compilation);
    let changed = counted(compilation.plan.changes.len(), "change");
    let outputs = counted(compilation.outputs.len(), "file");
    let runtimes = counted(compilation.runtimes.len(), "runtime");
    print(format_args!("{changed}; {outputs} for {runtimes}"));
    if !flags.watch {
        // The process is about to end, which frees a large catalog far sooner than dropping it would.
        std::mem::forget(compilation);
    }
    Ok(status)
}

fn check(compilation: &Compilation) -> Outcome {
    let plan = &compilation.plan;
    plan.drift().iter().for_each(|change| print(format_args!("stale: would {change}")));
    plan.conflicts.iter().for_each(|conflict| print(format_args!("stale: {conflict}")));
    if !plan.is_current() {
        let help = "run `harness generate`, and commit the result";
        Err(Failure::found("the generated files are stale", help))
    } else if compilation.inert_hooks().next().is_some() {
        Err(Failure::found("the hook is off", "repair the settings file that the warning names"))
    } else {
        print("the generated files are up to date");
        Ok(Status::Success)
    }
}

/// Applies a plan and prints what it did. A conflict does not stop the other changes.
pub(super) fn apply(root: &Path, plan: &Plan) -> Outcome {
    plan.apply(root, |change| {
        if plan.changes.len() <= MOST_NAMED || matches!(change.action, Action::MoveTo(_)) {
            print(change);
        }
    })?;
    plan.conflicts.iter().for_each(|conflict| tell(format_args!("conflict: {conflict}")));
    Ok(if plan.conflicts.is_empty() { Status::Success } else { Status::Conflict })
}

fn show_limits(compilation: &Compilation) {
    compilation.plan.notes.iter().for_each(|note| print(format_args!("note: {note}")));
    compilation.losses.iter().for_each(show_loss);
    for runtime in compilation.runtimes.iter().filter(|runtime| runtime.is_untested) {
        print(format_args!(
            "note: {}: untested; its files follow the vendor's manual",
            runtime.name
        ));
    }
    if compilation.registers_hook {
        compilation.runtimes.iter().for_each(show_activation);
    }
}

pub(super) fn show_loss(loss: &Loss) {
    let primitives = quoted_list(loss.primitives.iter().map(String::as_str));
    print(format_args!("note: {}: {} ({primitives})", loss.runtime, loss.outcome));
}

pub(super) fn show_activation(runtime: &Runtime) {
    runtime.activation.iter().for_each(|it| print(format_args!("note: {}: {it}", runtime.name)));
}

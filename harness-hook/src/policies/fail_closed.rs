//! What happens when the rules cannot all be enforced: fail closed, but never lock anyone out.
//!
//! Writes are denied. Reads and builds are allowed, and a repair needs the user's approval.

use std::fmt::Display;

use harness_adapters::port::{Moment, Rejection};
use harness_core::event::Action;
use harness_core::model::{Config, OnMissing};
use harness_core::shell::Script;
use harness_core::source::under;
use harness_project::error::EnforcementError;
use harness_project::handover::Evaluator;

use super::changed_paths;
use crate::context::HookContext;
use crate::failure::Failure;
use crate::grade::{Entry, Grade, Grader};
use crate::opinion::{Opinion, Ruling};

pub(super) const NAME: &str = "fail-closed";
const BUILD_COMMANDS: [&str; 6] = [
    "cargo build",
    "cargo b",
    "cargo check",
    "harness generate",
    "harness lint",
    "harness stances",
];

/// What `error` means for this event.
pub(super) fn judge(context: &HookContext, error: &EnforcementError) -> Option<Opinion> {
    if is_upgrade_optional(context, error) {
        let notice = Ruling::Notice(format!("harness cannot enforce every rule: {error}"));
        let is_due = context.call().is_some() && context.session.is_first(error.code());
        return is_due.then(|| notice.by(NAME).because(error.code()));
    }
    let Some(call) = context.call() else {
        return opinion(context.hook.moment, error);
    };
    let ruling = match &call.action {
        // A subagent's own calls come through the hook too.
        Action::Read | Action::Spawn { .. } => return None,
        Action::Shell { script, .. }
            if only_reads_or_builds(script, context) && (!error.is_fault() || builds(script)) =>
        {
            return None;
        }
        _ if is_repair(context) || aborts_a_merge(context) || is_cure(context, error) => {
            Ruling::Ask(format!("This may repair harness, which cannot check it: {error}"))
        }
        _ => return opinion(Moment::BeforeTool, error),
    };
    Some(ruling.by(NAME).because(error.code()))
}

/// What it means for this event that some of the project's functions gave no answer.
pub(super) fn of_functions(context: &HookContext) -> impl Iterator<Item = Opinion> {
    let faults = context.evaluator.iter().flat_map(Evaluator::take_faults);
    faults.filter_map(|cause| judge(context, &EnforcementError::Fault(cause)))
}

/// Says once that the rules in force may be out of date.
pub(super) fn warn(context: &HookContext) -> Vec<Opinion> {
    let notice = "harness is enforcing this project's last good build, which may be out of date; run `cargo build`";
    let is_due = (context.is_stale || context.evaluator.iter().any(Evaluator::lacks_a_function))
        && context.hook.moment == Moment::BeforeTool
        && context.session.is_first("stale-binary");
    Vec::from_iter(is_due.then(|| Ruling::Notice(notice.to_owned()).by(NAME)))
}

/// The opinion when a failure kept every policy from running.
pub(super) fn of_failure(moment: Moment, failure: &Failure) -> Option<Opinion> {
    let rejection = match failure {
        Failure::Fault(cause) => return opinion(moment, &EnforcementError::Fault(cause.clone())),
        Failure::Payload(rejection) => rejection,
    };
    let ruling = match (moment, rejection) {
        (Moment::BeforeTool, Rejection::AmbiguousPath(_)) => Ruling::Deny(format!(
            "harness cannot tell what this call changes, so it is blocked: {rejection}; help: give each file's whole path"
        )),
        _ => unchecked(moment, failure),
    };
    Some(ruling.by(NAME).because(rejection.code()))
}

/// The opinion on `error` at `moment`, without regard to the event.
fn opinion(moment: Moment, error: &EnforcementError) -> Option<Opinion> {
    let ruling = match (moment, error) {
        // The agent cannot fix these errors, so blocking its stop would not help.
        (
            Moment::Stop,
            EnforcementError::Untrusted
            | EnforcementError::NoBinary
            | EnforcementError::Outdated(_),
        ) => Ruling::Notice(format!("harness cannot enforce every rule: {error}")),
        (Moment::BeforeTool | Moment::Stop | Moment::SessionStart, _)
        | (_, EnforcementError::State(_) | EnforcementError::Fault(_)) => unchecked(moment, error),
        // The next tool call reports the error.
        _ => return None,
    };
    Some(ruling.by(NAME).because(error.code()))
}

/// The ruling on an event that could not be checked, because of `cause`.
fn unchecked(moment: Moment, cause: &dyn Display) -> Ruling {
    match moment {
        Moment::BeforeTool => Ruling::Deny(format!(
            "harness cannot check this call, so it is blocked. That is a broken installation, not a rule: {cause}"
        )),
        Moment::Stop => Ruling::Deny(format!(
            "harness cannot check your work. Repair it or tell the user, then stop: {cause}"
        )),
        Moment::SessionStart => {
            Ruling::Notice(format!("harness cannot enforce every rule: {cause}"))
        }
        _ => Ruling::Notice(format!("harness could not check this event: {cause}")),
    }
}

fn only_reads_or_builds(script: &Script, context: &HookContext) -> bool {
    let entry = |shell: &str, flags: &[&str], grade| Entry {
        shell: shell.to_owned(),
        flags: flags.iter().map(|flag| (*flag).to_owned()).collect(),
        paths: Vec::new(),
        grade,
        reason: String::new(),
    };
    let builds = BUILD_COMMANDS.iter().flat_map(|shell| {
        [entry(shell, &[], Grade::ReadOnly), entry(shell, &["--adopt", "--config"], Grade::Local)]
    });
    Grader::with_entries(builds.collect()).grade(script, context.place()).grade == Grade::ReadOnly
}

fn builds(script: &Script) -> bool {
    let words = script.commands().iter().map(|command| {
        format!("{} {}", command.program(), command.operands().next().unwrap_or_default())
    });
    words.into_iter().any(|words| BUILD_COMMANDS.contains(&words.as_str()))
}

/// A project that lets calls run without `harness` also lets them run with an old one.
fn is_upgrade_optional(context: &HookContext, error: &EnforcementError) -> bool {
    matches!(error, EnforcementError::Outdated(finding) if *finding.span.path == *Config::FILE)
        && context.project.config.on_missing == OnMissing::Warn
}

/// Whether the call upgrades an outdated `harness`, or fetches the pins that a configuration lacks.
fn is_cure(context: &HookContext, error: &EnforcementError) -> bool {
    let Some(Action::Shell { line, script }) = context.call().map(|call| &call.action) else {
        return false;
    };
    let mut commands = script.commands().iter();
    if !matches!(error, EnforcementError::Outdated(_)) {
        return commands
            .any(|it| it.program() == "harness" && it.operands().next() == Some("update"));
    }
    context.project.config.install.as_deref() == Some(line.trim())
        || commands.any(|command| {
            command.operands().any(|word| ["install", "upgrade", "update"].contains(&word))
                && command.arguments().any(|word| word.contains("harness"))
        })
}

/// Conflict markers are the usual way for the configuration to break.
fn aborts_a_merge(context: &HookContext) -> bool {
    let mut commands = context.event().into_iter().flat_map(|event| event.commands());
    commands.any(|command| command.program() == "git" && command.has_flag("--abort"))
}

/// Whether the call changes the project's rules or configuration, and nothing else.
fn is_repair(context: &HookContext) -> bool {
    let project = &context.project;
    let lacks_main =
        project.enforcement.facts.binary.as_ref().is_some_and(|binary| binary.name.is_none());
    let of_crate =
        ["Cargo.toml", "build.rs"].into_iter().chain(lacks_main.then_some("src/main.rs"));
    let of_crate = Vec::from_iter(of_crate.map(|name| under(&project.config.crate_folder, name)));
    let sources = project.enforcement.facts.binary.iter().flat_map(|binary| &binary.sources);
    let files: Vec<&str> = of_crate
        .iter()
        .chain(sources)
        .map(String::as_str)
        .chain([Config::FILE, harness_core::lock::FILE, harness_core::pin::FILE])
        .collect();
    let is_ours = |path: &str| {
        files.contains(&path)
            || path.starts_with("primitives/")
            || path.ends_with("/harness/harness.toml")
    };
    let paths = changed_paths::of(context);
    !paths.is_empty() && paths.iter().all(|path| is_ours(path))
}

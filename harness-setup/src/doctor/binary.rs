//! The programs that a hook runs: `harness` from `PATH`, and the project's own.

use std::{env, fs};

use harness_adapters::port::setup::find_program;
use harness_adapters::port::{Cancellation, Environment, Host};
use harness_core::finding::Findings;
use harness_core::resolve::Personal;
use harness_core::text::shorten;
use harness_project::Project;
use harness_project::error::EnforcementError;
use harness_project::handover;
use harness_project::state::trust::Trust;
use harness_project::user::loosening::loosened_by;

use super::{Report, Subject};

pub(super) fn check(subject: &Subject, report: &mut Report) {
    if subject.user.is_some() || subject.project.as_ref().is_some_and(|(_, it)| it.registers_hook) {
        check_installed(subject, report);
        check_personal_layers(subject, report);
    }
    check_projects_own(subject, report);
}

fn check_installed(subject: &Subject, report: &mut Report) {
    let own = subject.project.as_ref().and_then(|(_, project)| project.config.install.as_deref());
    let or_install = own.map(|command| format!(", or run `{command}`")).unwrap_or_default();
    // A project's own binary has another name, so it cannot stand in for the stock one.
    let this = env::current_exe().ok();
    let fix = match this.as_deref().filter(|it| it.ends_with("harness")).and_then(|it| it.parent())
    {
        Some(folder) => format!("put {} first on PATH{or_install}", folder.display()),
        None => format!("ask whoever maintains harness.toml how to install `harness`{or_install}"),
    };
    let Some(found) = find_program(&Host, "harness") else {
        let message = "`harness` is not on PATH, where hooks look for it";
        return report.broken("missing-binary", message, fix);
    };
    let version = Host.run("harness", &["--version"], &Cancellation::default()).map(|it| it.stdout);
    let (version, ours) =
        (version.unwrap_or_default(), concat!("harness ", env!("CARGO_PKG_VERSION")));
    let shown = found.display();
    if version.trim() != ours {
        let message = match shorten(version.trim(), 60).as_str() {
            "" => format!("hooks run {shown}, which gives no version, and this is `{ours}`"),
            version => format!("hooks run {shown}, which is `{version}`, and this is `{ours}`"),
        };
        return report.broken("stale-binary", message, fix);
    }
    // Builds of one version can differ. A project's own binary is expected to be newer, so it gives no warning.
    let Some(this) = this else { return };
    let modified = |path| fs::metadata(path).and_then(|file| file.modified()).ok();
    let is_older =
        modified(&found) < modified(&this) && fs::read(&found).ok() != fs::read(&this).ok();
    if is_older && subject.functions.is_empty() {
        let message = format!("hooks run {shown}, an older build than this one");
        report.warn("stale-binary", message, fix);
    }
}

/// A mistake in the user's file or in a variable stops the hook in every project.
fn check_personal_layers(subject: &Subject, report: &mut Report) {
    let mut findings = Findings::default();
    let personal = Personal::load(&mut findings);
    if let Some((_, project)) = &subject.project {
        personal.resolve(&project.facts.stances, &Vec::new(), &mut findings);
    }
    findings.iter().filter(|it| it.is_error()).for_each(|it| report.finding("configuration", it));
}

fn check_projects_own(subject: &Subject, report: &mut Report) {
    // The hook skips a pack, whose code runs only in the crates that use it.
    let own = subject.project.as_ref().filter(|(_, project)| !project.config.is_pack);
    let Some((root, _)) = own else { return };
    let (project, _) = Project::load(root.clone(), subject.stock, |_| true);
    let ignored = if project.only_tightens { loosened_by(&project) } else { Vec::new() };
    if !ignored.is_empty() {
        let message = format!(
            "this project is not trusted, so these do not loosen your own guards: {}",
            ignored.join("; ")
        );
        report.warn("untrusted-project", message, "to allow it, run `harness trust`");
    }
    let trust =
        Trust::of(root).inspect_err(|error| report.broken_by("state", error)).ok().flatten();
    let gate = project.config.gate.as_ref();
    if gate.is_some_and(|gate| !trust.as_ref().is_some_and(|it| it.covers(gate))) {
        let message = "this project's stop gate is not trusted, so it does not run";
        report.broken("untrusted-project", message, "read the gate, and run `harness trust`");
    }
    let Some(binary) = &project.enforcement.facts.binary else { return };
    let trust = trust.ok_or(EnforcementError::Untrusted);
    match trust.and_then(|trust| handover::locate(&project, binary, &trust)) {
        Ok(located) if located.is_stale => {
            let message =
                "hooks run this project's last good binary, which is older than its sources";
            report.broken("stale-binary", message, "run `cargo build`");
        }
        Ok(_) => {}
        Err(EnforcementError::Untrusted) => {
            let message = "this project's rules are Rust code that you have not trusted, so writes are denied";
            report.broken("untrusted-project", message, "run `cargo build`, then `harness trust`");
        }
        Err(error @ EnforcementError::NoBinary) => report.broken_by("missing-binary", &error),
        Err(error) => report.broken_by("stale-binary", &error),
    }
}

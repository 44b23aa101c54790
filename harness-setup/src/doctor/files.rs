//! Checks that the sources are valid, and that the generated files match them.

use harness_core::finding::{Findings, Lint};
use harness_core::install::Conflict;

use super::{Report, Subject};

const STALE: &str = "stale-files";
const MOST_NAMED: usize = 3;

pub(super) fn check(subject: &Subject, report: &mut Report) {
    if let Some((_, project)) = &subject.project {
        check_findings(&project.findings, report);
        let changes = project.plan.drift().iter().map(ToString::to_string);
        check_drift("harness generate", changes.collect(), &project.plan.conflicts, report);
    }
    if let Some((install, synced)) = &subject.user {
        let proposal = &synced.proposal;
        check_findings(&proposal.findings, report);
        if install.was_interrupted() {
            let message = "a change to the user-level install was cut short";
            report.broken(STALE, message, "run it again");
        } else if !proposal.findings.has_errors() {
            let steps = proposal.steps.iter().map(ToString::to_string);
            check_drift("harness sync", steps.collect(), &proposal.conflicts, report);
        }
    }
}

fn check_findings(findings: &Findings, report: &mut Report) {
    for finding in findings.iter() {
        match finding.lint {
            Lint::InertHook => report.finding("inactive-hook", finding),
            Lint::TruncatedOutput => report.finding("truncation", finding),
            _ if finding.is_error() => report.finding("configuration", finding),
            Lint::IgnoredOutput => report.warn("ignored-output", &finding.message, &finding.help),
            _ => {}
        }
    }
}

fn check_drift(command: &str, changes: Vec<String>, conflicts: &[Conflict], report: &mut Report) {
    if !changes.is_empty() {
        let mut named = changes[..changes.len().min(MOST_NAMED)].join(", ");
        if changes.len() > MOST_NAMED {
            named += &format!(", and make {} more changes", changes.len() - MOST_NAMED);
        }
        let message = format!("the generated files are stale: `{command}` would {named}");
        report.broken(STALE, message, format!("run `{command}`"));
    }
    for Conflict { path, problem, help } in conflicts {
        report.broken(STALE, format!("{path} {problem}, so it does not follow the sources"), help);
    }
}

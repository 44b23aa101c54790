//! `harness check`.

pub(super) mod findings;

use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use harness_hook::Installation;
use harness_measure::Rulebook;
use harness_measure::check::{Checker, Report, Trusted, Violation};
use harness_project::changes::{Diff, Selection};
use serde_json::{Value as Json, json};

use super::annotation::{Format, sarif};
use super::project;
use super::report::{
    Failure, Outcome, Status, counted, print, print_json, show_if_failing, show_in_one_file, tell,
};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Judge what is staged, instead of the working tree
    #[arg(long)]
    staged: bool,
    /// Judge every change since the merge base with this revision, and those commits' messages
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Run the rules' commands and Rust functions this once, without `harness trust`. An agent may
    /// not pass this
    #[arg(long)]
    trust: bool,
    /// How to print the violations
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(flags: &Flags, installation: Installation) -> Outcome {
    let root = project::root()?;
    let (mut report, diff) = check(&root, flags, installation)?;
    for folder in diff.neighbours(installation.stock) {
        report.absorb(check(&folder, flags, installation)?.0, &folder, &root);
    }

    let annotated = || report.violations.iter().map(findings::annotation);
    let remarks = findings::remarks(&report);
    match flags.format {
        Format::Text => {
            for in_file in report.violations.chunk_by(|a, b| a.breach.path == b.breach.path) {
                let excerpts = in_file.iter().map(findings::excerpt);
                show_in_one_file(excerpts.collect(), "more violation");
            }
            remarks.iter().map(findings::in_one_line).for_each(tell);
        }
        Format::Json => print_json(&to_json(&report)),
        Format::Github => annotated().chain(remarks).for_each(|it| print(it.to_github(&root))),
        Format::Sarif => print_json(&sarif(&root, &Vec::from_iter(annotated()), &remarks)),
    }
    match flags.format {
        Format::Text | Format::Github => print(summary(&report, &diff)),
        Format::Json | Format::Sarif => tell(summary(&report, &diff)),
    }
    Ok(match report.violations.iter().any(Violation::fails) {
        _ if !report.no_verdict.is_empty() => Status::Conflict,
        true => Status::Findings,
        false => Status::Success,
    })
}

fn check(
    root: &Path,
    flags: &Flags,
    installation: Installation,
) -> Result<(Report, Diff), Failure> {
    let selection = Selection { is_staged: flags.staged, since: flags.since.as_deref() };
    // Git reads the tree while the rules compile.
    let (compiled, diff) = thread::scope(|scope| {
        let diff = scope.spawn(|| Diff::of_work(root, selection));
        (project::compile(root, None), diff.join().unwrap_or_else(|panic| resume_unwind(panic)))
    });
    // A rule with a mistake would be left out, and its violations would pass.
    let compilation =
        compiled.and_then(|it| show_if_failing(root, &it.findings).map(|()| it)).map_err(|_| {
            Failure::new(
                "nothing was checked",
                format!("mend the rules of {} first", root.display()),
            )
        })?;
    let diff = diff?;
    let mut rulebook = Rulebook::enforced(root, &compilation);
    // The report names each rule whose function did not run.
    let _ = project::connect(&mut rulebook, &compilation, installation, flags.trust);
    let trusted = if flags.trust { Trusted::All } else { Trusted::ByRecord };
    Ok((Checker::new(&rulebook, &compilation, trusted).check(&diff), diff))
}

fn to_json(report: &Report) -> Json {
    let new_waivers = report.new_waivers.iter();
    let new_waivers =
        new_waivers.map(|it| json!({ "rule": it.rule, "path": it.path, "line": it.line }));
    json!({
        "violations": Vec::from_iter(report.violations.iter().map(findings::to_json)),
        "unchecked": report.unchecked,
        "no_verdict": findings::no_verdict_to_json(&report.no_verdict),
        "unread": findings::unread_to_json(&report.unread),
        "waivers": { "used": report.waived, "new": Vec::from_iter(new_waivers) },
    })
}

fn summary(report: &Report, diff: &Diff) -> String {
    let errors = report.violations.iter().filter(|violation| violation.fails()).count();
    let mut counts =
        vec![counted(errors, "error"), counted(report.violations.len() - errors, "warning")];
    counts.extend((report.waived > 0).then(|| counted(report.waived, "waiver") + " used"));
    let failed = report.no_verdict.len();
    counts.extend((failed > 0).then(|| format!("no verdict from {}", counted(failed, "rule"))));
    let commits = diff.commits.as_ref().map(|it| format!(" and {}", counted(it.len(), "commit")));
    let unchecked = match Vec::from_iter(report.unchecked.iter().map(String::as_str)).join(", ") {
        ids if ids.is_empty() => ids,
        ids => format!("unchecked, as this diff cannot show them: {ids}\n"),
    };
    format!(
        "{unchecked}{}{}, {}: {}",
        counted(diff.change.files().count(), "changed file"),
        commits.unwrap_or_default(),
        counted(report.checked.len(), "rule"),
        counts.join(", ")
    )
}

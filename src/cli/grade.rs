//! `harness grade`.

use std::io::{self, BufRead};

use harness_core::compile::find_root;
use harness_core::finding::Findings;
use harness_core::model::Config;
use harness_core::parse::config;
use harness_core::resolve::Personal;
use harness_core::shell::Script;
use harness_runtime::grade::Place;
use harness_runtime::policies::Grading;
use serde_json::{Value as Json, json};

use super::project;
use super::report::{Failure, Outcome, Status, print, show_findings};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// The shell line, as one argument
    #[arg(required_unless_present = "json")]
    line: Option<String>,
    /// Print JSON; with no line, read `{"command": …}` lines on stdin and answer each
    #[arg(long)]
    json: bool,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    let (grader, place) = grading()?;
    let answer = |line: &str| {
        let verdict = grader.grade(&Script::parse(line), &place);
        if flags.json {
            print(json!({ "grade": verdict.grade.number(), "reason": verdict.reason }));
        } else {
            print(format_args!("grade {}: {}", verdict.grade.number(), verdict.reason));
        }
    };
    if let Some(line) = &flags.line {
        answer(line);
        return Ok(Status::Success);
    }
    for (number, line) in (1..).zip(io::stdin().lock().lines()) {
        let invalid = |cause: &dyn std::fmt::Display| {
            Failure::new(
                format!("stdin:{number}: {cause}"),
                r#"give one `{"command": "…"}` a line"#,
            )
        };
        let line = line.map_err(|cause| invalid(&cause))?;
        let line = line.trim_start_matches('\u{FEFF}').trim();
        if !line.is_empty() {
            let request: Json = serde_json::from_str(line).map_err(|cause| invalid(&cause))?;
            answer(
                request["command"]
                    .as_str()
                    .ok_or_else(|| invalid(&"there is no `command` string"))?,
            );
        }
    }
    Ok(Status::Success)
}

/// What the hook would use here. Outside a project, a line starts at the root of an unnamed working tree.
fn grading() -> Result<(Grading, Place), Failure> {
    let cwd = project::working_folder()?;
    let (root, findings) = (find_root(&cwd), &mut Findings::default());
    let written = root.as_ref().and_then(|root| findings.take(config::load(root, Config::FILE))?);
    let project =
        written.map(|written| config::read_config(&written, findings)).unwrap_or_default();
    let grading = Grading::new(&Personal::load(findings).user, &project);
    show_findings(root.as_ref().unwrap_or(&cwd), findings)?;
    Ok((grading, root.map(|root| Place::in_project(&root, Some(cwd))).unwrap_or_default()))
}

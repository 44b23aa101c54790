//! `harness grade`.

use std::io::{self, BufRead, Read};

use harness_adapters::port::MAX_PAYLOAD;
use harness_core::resolve::Personal;
use harness_core::shell::Script;
use harness_core::text::decode_utf8;
use harness_hook::Grading;
use harness_hook::grade::Place;
use harness_project::Found;
use harness_project::worktrees::top_of;
use serde_json::{Value as Json, json};

use super::project;
use super::report::{Failure, Outcome, Status, print, show_findings};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// The shell line, as one argument
    #[arg(required_unless_present = "json")]
    line: Option<String>,
    /// Print JSON. With no line, read one `{"command": "…"}` from each line of stdin, and answer
    /// each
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
    let (mut input, mut bytes) = (io::stdin().lock(), Vec::new());
    for number in 1_u64.. {
        let invalid = |cause: &dyn std::fmt::Display| {
            Failure::new(
                format!("stdin:{number}: {cause}"),
                r#"give one `{"command": "…"}` a line, in UTF-8"#,
            )
        };
        bytes.clear();
        let read = input.by_ref().take(MAX_PAYLOAD as u64 + 1).read_until(b'\n', &mut bytes);
        let text = match read.map_err(|cause| invalid(&cause))? {
            0 => break,
            length if length > MAX_PAYLOAD => {
                return Err(invalid(&format_args!("this line is over {} MiB", MAX_PAYLOAD >> 20)));
            }
            _ => decode_utf8(&bytes).ok_or_else(|| invalid(&"this is not UTF-8"))?,
        };
        for line in text.split('\r').filter(|line| !line.trim().is_empty()) {
            let request: Json = serde_json::from_str(line).map_err(|cause| invalid(&cause))?;
            let command = request["command"].as_str();
            answer(command.ok_or_else(|| invalid(&"there is no `command` string"))?);
        }
    }
    Ok(Status::Success)
}

/// What the hook would use in a session that starts here. Outside any project and repository, a line starts
/// at the root of an unnamed working tree.
fn grading() -> Result<(Grading, Place), Failure> {
    let cwd = project::working_folder()?;
    let found = Found::for_session(None, None, crate::STOCK);
    let findings = &mut found.findings.clone();
    let user = Personal::load(findings).user;
    show_findings(&found.root, findings)?;
    let (project, _) = found.load(crate::STOCK, |_| false);
    let is_in_repository = top_of(&cwd).is_some();
    let place = match project.is_real() || is_in_repository {
        true => Place::in_project(&project.root, Some(cwd)),
        false => Place { home: std::env::home_dir(), ..Place::default() },
    };
    Ok((Grading::in_project(&user, &project), place))
}

//! `harness grade`.

use std::io::{self, BufRead};

use harness_core::shell::Script;
use harness_runtime::grade::{Grader, Place};
use serde_json::{Value as Json, json};

use super::report::{Failure, Outcome, Status, print};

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
    let grader = Grader::default();
    let answer = |line: &str| {
        let verdict = grader.grade(&Script::parse(line), &Place::default());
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

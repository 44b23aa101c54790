//! The part of a project's binary that runs its functions for the `harness` on `PATH`.
//!
//! It reads one [`Request`] a line, and prints one [`Answer`] for each, until its input ends. It decides nothing.

use std::env;
use std::io::{self, BufRead, Write};
use std::process::ExitCode;

use serde::{Deserialize, Serialize};

use crate::function::{Question, Violation};
use crate::model::Enforce;
use crate::panic::catch_panic;
use crate::registry::{Code, Function, find};

/// The first argument of a binary that is to evaluate. The second is the [`VERSION`].
pub const FLAG: &str = "--evaluator";
/// The version of the requests and answers.
pub const VERSION: &str = "1";
/// Starts the line of an answer, since a function's `println!` may come first on the same stream.
pub const MARK: &str = "\u{1E}harness:";

/// What is asked of the binary.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request<Q> {
    /// The names of its functions.
    List,
    /// What the function of this name makes of this question.
    Call(String, Q),
}

/// What the binary says.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    /// The names of its functions.
    Functions(Vec<String>),
    /// What a detector found.
    Violations(Vec<Violation>),
    /// What a policy decided, unless it is silent.
    Decision(Option<(Enforce, String)>),
    /// It has no such function.
    Missing,
    /// Why there is no answer.
    Fault(String),
}

/// Answers requests until they end; `None` if this process was not started to do so.
pub fn serve(functions: &[Function]) -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|flag| flag == FLAG)?;
    let is_understood = arguments.next().is_some_and(|version| version == VERSION);
    let mut line = String::new();
    // The lock is not held across a call, so a function that reads its input cannot deadlock.
    while io::stdin().lock().read_line(&mut line).is_ok_and(|length| length > 0) {
        let answer = match serde_json::from_str(&line).ok().filter(|_| is_understood) {
            Some(Request::List) => {
                Answer::Functions(functions.iter().map(|it| it.name().to_owned()).collect())
            }
            Some(Request::Call(name, question)) => evaluate(functions, &name, &question),
            None => Answer::Fault("the project's binary is of another version of `harness`".into()),
        };
        let answer = format!("\n{MARK}{}\n", serde_json::to_string(&answer).unwrap_or_default());
        if io::stdout().write_all(answer.as_bytes()).is_err() {
            return Some(ExitCode::FAILURE);
        }
        line.clear();
    }
    Some(ExitCode::SUCCESS)
}

/// Runs the function called `name`, in the project's root.
fn evaluate(functions: &[Function], name: &str, question: &Question) -> Answer {
    let Some(code) = find(functions, name) else { return Answer::Missing };
    // If there is no such folder, the function has no file to read there either.
    let _ = env::set_current_dir(question.session.root());
    let answer = match code {
        Code::Detector(detect) => {
            catch_panic(&format!("the detector `{name}`"), || Answer::Violations(detect(question)))
        }
        Code::Policy(decide) => catch_panic(&format!("the policy `{name}`"), || {
            let decision = question.event().map(|event| decide(event, &question.session));
            Answer::Decision(decision.unwrap_or_default().into_objection())
        }),
    };
    answer.unwrap_or_else(|panic| Answer::Fault(panic.to_string()))
}

//! Has a project's binary run its functions. One process serves a whole hook call or scan, and starts at the first question.

use std::mem;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use harness_core::evaluator::{Answer, FLAG, MARK, Request, VERSION};
use harness_core::function::{Callable, Question, Session, Signature, Violation};
use harness_core::model::Enforce;

use crate::state::key;
use crate::supervision::{Activity, Process};

/// How long one answer may take where no deadline is nearer.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// A function may print without end.
const LONGEST_LINE: usize = 32 << 20;

/// A binary that holds a project's functions. Cloning it shares the process.
#[derive(Debug, Clone)]
pub struct Evaluator(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    program: PathBuf,
    deadline: Option<Instant>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    process: Option<Process>,
    /// Why the process ended. It is not started again.
    ended: Option<String>,
    faults: Vec<String>,
    lacks_a_function: bool,
}

/// One detector of an [`Evaluator`], in one session.
#[derive(Debug)]
pub struct RemoteDetector {
    evaluator: Evaluator,
    name: String,
    session: Session,
}

impl Evaluator {
    /// The binary at `program`, which must have given every answer by `deadline`.
    pub fn new(program: PathBuf, deadline: Option<Instant>) -> Evaluator {
        Evaluator(Arc::new(Shared { program, deadline, state: Mutex::default() }))
    }

    /// Tells this build of the binary from any other.
    pub fn build(&self) -> String {
        let built = self.0.program.metadata().and_then(|binary| binary.modified());
        built.map(key::time).unwrap_or_default()
    }

    /// The names of its functions.
    pub fn functions(&self) -> Result<Vec<String>, String> {
        match self.ask(&Request::List)? {
            Answer::Functions(names) => Ok(names),
            _ => Ok(Vec::new()),
        }
    }

    /// The detector called `name`. If the binary lacks it, it finds nothing.
    pub fn detector(&self, name: &str, session: Session) -> RemoteDetector {
        RemoteDetector { evaluator: self.clone(), name: name.to_owned(), session }
    }

    /// What the policy called `name` decides; `None` if it is silent, is lacking or fails.
    pub fn decide(&self, name: &str, question: &Question) -> Option<(Enforce, String)> {
        match self.ask(&Request::Call(name.to_owned(), question)).ok()? {
            Answer::Decision(decision) => decision,
            _ => None,
        }
    }

    /// Each distinct reason for which it has given no answer since this was last called.
    pub fn take_faults(&self) -> Vec<String> {
        mem::take(&mut self.state().faults)
    }

    /// Whether it has been asked for a function that it lacks, as it was built before that was written.
    pub fn lacks_a_function(&self) -> bool {
        self.state().lacks_a_function
    }

    fn ask(&self, request: &Request<&Question>) -> Result<Answer, String> {
        let mut state = self.state();
        let answer = state.ended.clone().map_or_else(|| self.exchange(&mut state, request), Err);
        let fault = match answer {
            Ok(Answer::Fault(cause)) => cause,
            Ok(answer) => {
                state.lacks_a_function |= matches!(answer, Answer::Missing);
                return Ok(answer);
            }
            Err(cause) => {
                (state.process, state.ended) = (None, Some(cause.clone()));
                cause
            }
        };
        if !state.faults.contains(&fault) {
            state.faults.push(fault.clone());
        }
        Err(fault)
    }

    fn exchange(&self, state: &mut State, request: &Request<&Question>) -> Result<Answer, String> {
        let fault = |what: &dyn std::fmt::Display| format!("the project's binary {what}");
        let lost = |cause: &dyn std::error::Error| fault(&format_args!("was lost: {cause}"));
        let started = Instant::now();
        let deadline = self.0.deadline.unwrap_or(started + LONGEST_WAIT);
        let process = match &mut state.process {
            Some(process) => process,
            none => {
                none.insert(self.start().map_err(|it| fault(&format_args!("did not start: {it}")))?)
            }
        };
        process.send(serde_json::to_string(request).map_err(|it| lost(&it))?);
        let mut line = Vec::<u8>::new();
        while Instant::now() < deadline {
            let chunk = match process.poll().map_err(|it| lost(&it))? {
                Activity::Output(chunk) => chunk,
                Activity::Quiet => continue,
                Activity::Ended(status) => {
                    return Err(fault(&format_args!("ended without an answer ({status})")));
                }
            };
            for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                line.extend(piece);
                match line.strip_prefix(MARK.as_bytes()) {
                    Some(answer) if piece.ends_with(b"\n") => {
                        return serde_json::from_slice(answer).map_err(|it| lost(&it));
                    }
                    _ if piece.ends_with(b"\n") || line.len() > LONGEST_LINE => line.clear(),
                    _ => {}
                }
            }
        }
        let seconds = started.elapsed().as_secs_f32();
        Err(fault(&format_args!("did not answer within {seconds:.0} seconds")))
    }

    fn start(&self) -> std::io::Result<Process> {
        let mut command = Command::new(&self.0.program);
        // Standard error is not inherited, since a runtime waits until every process has closed that pipe.
        command.args([FLAG, VERSION]).stdin(Stdio::piped()).stderr(Stdio::null());
        Process::start_ungrouped(command)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Callable for RemoteDetector {
    fn signature(&self) -> Signature {
        Signature::of_name(&self.name)
    }

    fn session(&self) -> Session {
        self.session.clone()
    }

    fn call(&self, question: &Question) -> Result<Vec<Violation>, String> {
        match self.evaluator.ask(&Request::Call(self.name.clone(), question))? {
            Answer::Violations(violations) => Ok(violations),
            _ => Ok(Vec::new()),
        }
    }
}

//! One run of a client, in which the trial plays the model a step at a time.

use std::time::Duration;

use harness_adapters::port::Cancellation;
use harness_project::supervision::{Activity, Process};
use serde_json::Value as Json;

use super::client::{Client, Launch, Purpose, Question, Signal, Step, text_of};
use super::report::Shortfall;
use super::rig::Rig;
use super::server::{Request, Server};

/// For each step. The slowest are the start, and the one that waits ten seconds for a hook.
pub(super) const STEP_TIMEOUT: Duration = Duration::from_secs(60);

/// A client that is waiting for the model's next step.
pub(super) struct Session {
    connection: Connection,
    request: Request,
    steps: usize,
    has_ended: bool,
}

/// The outcome of a call.
pub(super) enum Call {
    /// The model was told this.
    Over(String),
    Held(Question),
}

impl Session {
    pub(super) fn start(
        client: &'static dyn Client,
        rig: &Rig,
        launch: Launch,
    ) -> Result<Session, Shortfall> {
        let server = Server::start()?;
        let process = client.start(rig, &server.url()?, launch)?;
        let mut connection = Connection { client, process, server };
        let problem = match connection.next() {
            Next::Request(request) => {
                return Ok(Session { connection, request, steps: 0, has_ended: false });
            }
            Next::Timeout => "the client did not call the model in time",
            Next::Question(_) | Next::End => "the client ended without calling the model",
        };
        Err(Shortfall::Blocked(connection.process.explain(problem)))
    }

    /// How often `text` occurs in all that the model has now.
    pub(super) fn mentions(&self, text: &str) -> usize {
        text_of(&self.request.body).matches(text).count()
    }

    /// Whether its one turn is over.
    pub(super) fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Runs `line`, consenting if the client asks, and gives what the model is told.
    pub(super) fn run(&mut self, line: &str) -> Result<String, Shortfall> {
        match self.call(line)? {
            Call::Over(result) => Ok(result),
            Call::Held(question) => self.consent(&question),
        }
    }

    /// Calls for `line`, and waits until the call is over or held.
    pub(super) fn call(&mut self, line: &str) -> Result<Call, Shortfall> {
        self.answer(Step::Run(line));
        self.follow_call()
    }

    /// Lets the held call run, as a person would.
    pub(super) fn consent(&mut self, question: &Question) -> Result<String, Shortfall> {
        self.connection.process.send(&question.consent);
        match self.follow_call()? {
            Call::Over(result) => Ok(result),
            Call::Held(_) => Err(self.failure("the client asked twice about one call")),
        }
    }

    /// Replies with `text`, and says whether that ended the turn.
    pub(super) fn ends_with(&mut self, text: &str) -> Result<bool, Shortfall> {
        self.answer(Step::Say(text));
        match self.connection.next() {
            Next::Request(request) => self.request = request,
            Next::End => self.has_ended = true,
            Next::Question(_) | Next::Timeout => {
                return Err(self.failure("the client neither stopped nor went on"));
            }
        }
        Ok(self.has_ended)
    }

    fn answer(&mut self, step: Step) {
        self.steps += 1;
        let events = self.connection.client.events(&self.request.body, &self.step_id(), step);
        self.request.answer(&events);
    }

    fn step_id(&self) -> String {
        format!("step_{}", self.steps)
    }

    fn follow_call(&mut self) -> Result<Call, Shortfall> {
        match self.connection.next() {
            Next::Request(request) => self.request = request,
            Next::Question(question) => return Ok(Call::Held(question)),
            Next::End => return Err(self.failure("the client ended during a call")),
            Next::Timeout => return Err(self.failure("a call did not end in time")),
        }
        let result = self.connection.client.result(&self.request.body, &self.step_id());
        result.map(Call::Over).ok_or_else(|| self.failure("the model got no result for a call"))
    }

    fn failure(&self, problem: &str) -> Shortfall {
        Shortfall::Failed(self.connection.process.explain(problem))
    }
}

/// A client's two channels: HTTP to its model, and standard streams to its host.
struct Connection {
    client: &'static dyn Client,
    process: Process,
    server: Server,
}

enum Next {
    Request(Request),
    Question(Question),
    End,
    Timeout,
}

impl Connection {
    fn next(&mut self) -> Next {
        let deadline = Cancellation::after(STEP_TIMEOUT);
        while !deadline.is_cancelled() {
            if let Some(request) = self.server.poll() {
                match self.client.purpose(&request) {
                    Purpose::Step => return Next::Request(request),
                    Purpose::Housekeeping => {
                        let events = self.client.events(&request.body, "aside", Step::Say("ok"));
                        request.answer(&events);
                    }
                    Purpose::Unknown => request.refuse(),
                }
            }
            let line: Json = match self.process.poll_line() {
                Ok(Activity::Output(line)) => serde_json::from_slice(&line).unwrap_or_default(),
                Ok(Activity::Quiet) => continue,
                Ok(Activity::Ended(_)) | Err(_) => return Next::End,
            };
            match self.client.signal(&line) {
                Some(Signal::Question(question)) => return Next::Question(question),
                Some(Signal::TurnEnded) => return Next::End,
                None => {}
            }
        }
        Next::Timeout
    }
}

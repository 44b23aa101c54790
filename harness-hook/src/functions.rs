//! The project's Rust functions, and what they are told of the session. Its binary starts only when one is asked.

use std::time::Instant;

use harness_adapters::port::Moment;
use harness_core::event::{Event, Status};
use harness_core::function::{History, Session};
use harness_project::error::EnforcementError;
use harness_project::handover::{self, Evaluator, Located};
use harness_project::state::trust::Trust;

use crate::context::HookContext;

impl HookContext {
    /// Finds the project's binary, if the event may concern one of its functions. They must answer by `deadline`.
    pub(crate) fn connect(&mut self, deadline: Instant) {
        match self.locate_binary() {
            Ok(located) => {
                self.is_stale |= located.as_ref().is_some_and(|it| it.is_stale);
                self.evaluator = located.map(|it| Evaluator::new(it.path, Some(deadline)));
            }
            Err(error) => _ = self.error.get_or_insert(error),
        }
    }

    fn locate_binary(&self) -> Result<Option<Located>, EnforcementError> {
        let enforcement = &self.project.enforcement;
        // A session is told at its start that its rules cannot run.
        let is_needed = self.hook.moment == Moment::SessionStart
            || !enforcement.facts.policies.is_empty()
            || enforcement.guards.iter().any(|guard| guard.check.signature().is_some());
        let binary = enforcement.facts.binary.as_ref();
        let Some(binary) = binary.filter(|it| is_needed && !it.functions.is_empty()) else {
            return Ok(None);
        };
        if let Some(own) =
            handover::this_binary_with(&binary.functions, self.installation.functions)
        {
            return Ok(Some(own));
        }
        let trust = Trust::of(&self.project.root)?.ok_or(EnforcementError::Untrusted)?;
        handover::locate(&self.project, binary, &trust).map(Some)
    }

    /// The session as a function sees it, in the checkout in which the call works.
    pub(crate) fn function_session(&self) -> Session {
        let stances = self.stances.iter().map(|(axis, it)| (axis.to_owned(), it.variant.clone()));
        let session = Session::new(self.tree_root().to_owned(), stances.collect());
        match &self.hook.subagent {
            Some(subagent) => session.of_subagent(subagent.role.clone()),
            None => session,
        }
    }

    /// The calls that have returned by the time of `event`. A result's own call is the last.
    pub(crate) fn history(&self, event: &Event) -> History {
        // The cached ledger may be older than this event's own record.
        let mut history = self.tracker().map(|it| it.ledger().history).unwrap_or_default();
        if let Some(call) =
            self.hook.finished_call.as_ref().filter(|_| event.result_text().is_some())
        {
            history.push(call, self.status(), []);
        }
        history
    }

    /// How the call that has just returned ended. Finding out may read the transcript.
    pub(crate) fn status(&self) -> Status {
        let is_shell = self.hook.finished_call.as_ref().is_some_and(|it| it.script().is_some());
        match self.hook.status {
            Status::Unknown if is_shell => self.adapter.status(&self.hook),
            status => status,
        }
    }
}

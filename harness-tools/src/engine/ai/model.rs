//! Calls a provider within a run's budgets and timeouts.

use std::thread;
use std::time::{Duration, Instant};

use harness_core::model::Limits;
use harness_core::text::shorten;
use harness_measure::Prices;
use harness_project::state::now;

use crate::engine::session::{LONGEST_EXCERPT, Session};
use crate::meter::Meter;
use crate::provider::{Failure, Provider, Reply, Request, Stop};
use crate::runs::{
    Cost, Engine, Event, Fallback, FallbackReason, History, Outcome, Stage, Step, Usage,
};

/// The model, for the length of one run.
pub(in crate::engine) struct Model<'a> {
    pub(super) limits: &'a Limits,
    provider: &'a Provider,
    history: &'a History,
    meter: Meter<'a>,
    session: &'a Session<'a>,
}

impl<'a> Model<'a> {
    /// Spends from the budgets of the live database, even when the session is on a fixture.
    pub(in crate::engine) fn new(
        history: &'a History,
        limits: &'a Limits,
        prices: &'a Prices,
        provider: &'a Provider,
        session: &'a Session<'a>,
    ) -> Self {
        let meter = Meter::new(history, prices, limits, provider.model());
        Model { limits, provider, history, meter, session }
    }

    /// Returns a complete reply. Retries and their pauses count towards the call's and the run's timeout.
    pub(super) fn ask(&mut self, stage: Stage, request: &mut Request) -> Result<Reply, Fallback> {
        request.effort = self.limits.effort;
        let call_ends = Instant::now() + Duration::from_secs_f64(self.limits.call_timeout);
        let run_ends = self.session.deadline.get();
        let deadline = call_ends.min(run_ends);
        let (limit, seconds) = if call_ends < run_ends {
            ("call_timeout", self.limits.call_timeout)
        } else {
            ("run_timeout", self.limits.run_timeout)
        };
        let limit = format!("the `{limit}` of {seconds} s");
        let timeout = || FallbackReason::Timeout.because(format!("no answer within {limit}"));
        let mut retries = 0;
        loop {
            if Instant::now() >= deadline {
                return Err(timeout());
            }
            let failure = match self.attempt(stage, request, deadline)? {
                Ok(reply)
                    if reply.stop == Stop::CutOff
                        && request.output_tokens < self.limits.output_tokens =>
                {
                    return Err(self.meter.ran_out_at(request.output_tokens));
                }
                Ok(reply) => return require_finished(reply),
                Err(failure) if failure.reason == FallbackReason::Timeout => return Err(timeout()),
                Err(failure) => failure,
            };
            let Failure { reason, message, .. } = &failure;
            let pause = failure.pause(retries).ok_or_else(|| reason.because(message))?;
            if pause >= deadline.saturating_duration_since(Instant::now()) {
                return Err(reason.because(format!("{message} (a retry would pass {limit})")));
            }
            thread::sleep(pause);
            retries += u32::from(!failure.is_rephrased());
        }
    }

    /// The outer error is the meter's refusal, and then nothing was sent.
    fn attempt(
        &mut self,
        stage: Stage,
        request: &mut Request,
        deadline: Instant,
    ) -> Result<Result<Reply, Failure>, Fallback> {
        request.output_tokens = self.limits.output_tokens;
        let reservation = self.meter.reserve(self.provider.estimate(request), now())?;
        request.output_tokens = reservation.output_tokens;
        self.checkpoint(stage, reservation.cost);
        let sent = self.provider.send(request, deadline);
        let (usage, text, error) = match &sent {
            Ok(reply) => (reply.usage, shorten(&reply.text, LONGEST_EXCERPT), None),
            Err(failure) => (None, String::new(), Some(failure.message.clone())),
        };
        let is_free = sent.as_ref().is_err_and(|failure| !failure.may_be_billed);
        let cost = self.meter.settle(reservation, usage.or(is_free.then(Usage::default)));
        self.session.record(Event::ModelCall { stage, usage, cost, text, error });
        Ok(sent)
    }

    /// Stores the run as it would stand if its process were killed during this call.
    fn checkpoint(&self, stage: Stage, cost: Cost) {
        let Some(run) = self.session.caller.run.as_ref().and_then(|id| id.parse().ok()) else {
            return;
        };
        let error = Some("no answer has come".to_owned());
        let event = Event::ModelCall { stage, usage: None, cost, text: String::new(), error };
        let mut trace = self.session.trace.borrow().clone();
        trace.push(Step { at_ms: self.session.elapsed_ms(), event });
        let model = Some(self.provider.model().to_owned());
        let outcome = Outcome { model, ..Outcome::running(Engine::Ai) };
        // A store that keeps failing is reported when the run ends.
        let _ = self.history.update(
            run,
            &outcome.with_totals(&trace, self.session.elapsed_ms()),
            &trace,
        );
    }
}

fn require_finished(reply: Reply) -> Result<Reply, Fallback> {
    match reply.stop {
        Stop::Finished => Ok(reply),
        Stop::Refused => Err(FallbackReason::Refusal.because("the model declined to answer")),
        Stop::CutOff => Err(FallbackReason::InvalidAnswer
            .because("the reply was cut off, by `output_tokens` or by the model's context")),
    }
}

//! An input from its loading to its outcome, on live data or on a fixture.

use std::time::{Duration, Instant};

use harness_core::finding::suggest;
use harness_core::secret::mask;
use harness_core::text::shorten;
use serde_json::Value;

use super::ai::{self, Model, Stopped};
use super::plan::Conclusion;
use super::session::{LONGEST_EXCERPT, Session};
use super::{Engines, LinkedIntake, Order, Setup, Subject, rules};
use crate::diff;
use crate::registry::{Caller, Error, Gateway, catch_panic};
use crate::runs::{Engine, Event, Fallback, Outcome, Status, Step, Words};

/// In bytes. The input column is indexed, and PostgreSQL's limit for an index entry is not much higher.
const LONGEST_INPUT: usize = 2000;
/// The most fields of a loaded input that a run keeps.
const MOST_FIELDS: usize = 32;

pub(crate) struct Task<'a> {
    engines: &'a Engines,
    gateway: &'a Gateway,
    intake: &'a LinkedIntake,
    subject: Box<dyn Subject>,
    pub(super) caller: Caller,
}

impl<'a> Task<'a> {
    /// Finds the surface that takes the input, and binds a caller to what it names.
    pub(crate) fn load(
        engines: &'a Engines,
        gateway: &'a Gateway,
        order: Order,
    ) -> Result<Self, Error> {
        let input = order.input.trim();
        if input.is_empty() || input.len() > LONGEST_INPUT || input.contains('\0') {
            return Err(Error::new(format!("an input is 1 to {LONGEST_INPUT} bytes of text")));
        }
        for intake in candidates(engines, order.surface)? {
            let loaded = gateway.read(order.requester, |context| (intake.load)(input, context));
            let Some(subject) = loaded? else { continue };
            let Value::Object(scope) = catch_panic(|| Ok(subject.scope()))? else {
                return Err(Error::new("an intake's `scope` must be a JSON object"));
            };
            let surface = Some(engines.surface_of(intake));
            let caller = gateway.registry().caller(order.requester.clone(), surface, None)?;
            let caller = Caller { scope: scope.into_iter().collect(), ..caller };
            return Ok(Task { engines, gateway, intake, subject, caller });
        }
        let taker = order.surface.map_or("no surface takes".to_owned(), |surface| {
            format!("the surface `{surface}` does not take")
        });
        Err(Error::new(format!("{taker} the input `{}`", shorten(input, 80))))
    }

    /// The fields of what was loaded, as text.
    pub(super) fn words(&self) -> Words {
        words_of(&catch_panic(|| self.subject.to_json()).unwrap_or_default())
    }

    /// Runs the engine. Its actions are queued only if the caller has a run id.
    pub(crate) fn perform(self, asked: Engine) -> (Outcome, Vec<Step>) {
        let Task { engines, gateway, intake, subject, caller } = self;
        let (started, trace) = (Instant::now(), Default::default());
        let (subject, deadline) = (&*subject, deadline_from_now(engines).into());
        let session = Session { gateway, intake, subject, caller, started, deadline, trace };
        let mut outcome = Outcome::running(Engine::Rules);
        let ended = catch_panic(|| {
            let conclusion = conclude(engines, &session, asked, &mut outcome)?;
            let closed = session.close(conclusion, &mut outcome);
            closed.map_err(|error| Error::new(format!("a proposal was refused: {error}")))
        });
        if let Err(error) = ended {
            (outcome.status, outcome.reply) = (Status::Failed, error.to_string());
        }
        let trace = session.trace.take();
        (outcome.with_totals(&trace, session.elapsed_ms()), trace)
    }
}

/// The model has proposed nothing when it fails, so the rules start afresh.
fn conclude<'a>(
    engines: &Engines,
    session: &Session<'a>,
    asked: Engine,
    outcome: &mut Outcome,
) -> Result<Conclusion<'a>, Error> {
    if let Some(provider) = engines.setup.provider.as_ref().ok().filter(|_| asked != Engine::Rules)
    {
        (outcome.engine, outcome.model) = (Engine::Ai, Some(provider.model().to_owned()));
        let Setup { limits, prices, .. } = &engines.setup;
        let model = Model::new(&engines.history, limits, prices, provider, session);
        match ai::conclude(session, model) {
            Ok(conclusion) => return Ok(conclusion),
            Err(Stopped::Broken(error)) => return Err(error),
            Err(Stopped::GaveUp(Fallback { reason, detail })) if asked == Engine::Ai => {
                return Err(Error::new(format!("{reason}: {detail}")));
            }
            Err(Stopped::GaveUp(fallback)) => {
                session.record(Event::Fallback(fallback.clone()));
                session.deadline.set(deadline_from_now(engines));
                (outcome.engine, outcome.fallback) = (Engine::Rules, Some(fallback));
            }
        }
    }
    Ok(rules::conclude(session, engines.setup.diagnosers))
}

fn deadline_from_now(engines: &Engines) -> Instant {
    Instant::now() + Duration::from_secs_f64(engines.setup.limits.run_timeout)
}

/// The intake of `surface`, or else all of them: the default surface's first, and then by name.
fn candidates(
    engines: &Engines,
    surface: Option<&str>,
) -> Result<Vec<&'static LinkedIntake>, Error> {
    let mut intakes = Vec::from_iter(engines.setup.intakes);
    let default = engines.gateway.registry().default_surface();
    intakes.sort_by_key(|it| (engines.surface_of(it) != default, engines.surface_of(it)));
    let known = Vec::from_iter(intakes.iter().map(|intake| engines.surface_of(intake)));
    intakes.retain(|intake| surface.is_none_or(|surface| surface == engines.surface_of(intake)));
    match surface {
        _ if known.is_empty() => Err(Error::new(
            "this project takes no input; help: implement `Intake`, under `#[harness::intake]`",
        )),
        Some(surface) if intakes.is_empty() => Err(Error::new(format!(
            "the surface `{surface}` has no intake; help: {}",
            suggest(surface, known)
        ))),
        _ => Ok(intakes),
    }
}

/// The outer fields come first, so that a long list does not crowd out an id or a title.
///
/// Customers paste credentials, so those are masked.
fn words_of(subject: &Value) -> Words {
    let mut fields = Vec::from_iter(diff::changes(&Value::Null, subject));
    fields.sort_by_key(|(path, _)| path.matches(['.', '[']).count());
    let kept = fields.into_iter().take(MOST_FIELDS);
    kept.map(|(path, text)| (path, shorten(&mask(&text), LONGEST_EXCERPT))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{MOST_FIELDS, words_of};

    #[test]
    fn a_long_list_does_not_crowd_out_the_outer_fields() {
        let comments = vec![json!({ "text": "Any news?" }); MOST_FIELDS];
        let words = words_of(&json!({ "comments": comments, "id": "T-1", "subject": "Late" }));
        assert_eq!(words.len(), MOST_FIELDS);
        assert_eq!(words["id"], "T-1");
        assert_eq!(words["subject"], "Late");
    }
}

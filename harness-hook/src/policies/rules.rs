//! Enforces the rules marked `enforce` on the event itself, by passing each of their guards to the judge.

use harness_core::detect::Criterion;
use harness_core::event::{Event, FinishedCall, Kind, Status};
use harness_core::judge::Outcome;
use harness_core::panic::Panic;

use super::fail_closed;
use crate::context::HookContext;
use crate::guards::LoadedGuard;
use crate::objection::{self, Objection};
use crate::opinion::{Opinion, Opinions, Ruling};

/// Judges by the guards that need no memory, and leaves the others to [`counts`](super::counts).
pub(super) fn judge(context: &HookContext) -> Opinions {
    let Some(event) = context.event() else { return Ok(Vec::new()) };
    let judge_one = |loaded: LoadedGuard| {
        if loaded.counts() {
            context.has_stateful_guards.set(true);
            return Ok(None);
        }
        Ok(objection(context, loaded, event)?.map(|it| opinion(context, &it, event)))
    };
    // One broken detector must not silence the others.
    let opinions = context.guards().filter_map(|loaded| {
        loaded.and_then(judge_one).unwrap_or_else(|error| fail_closed::judge(context, &error))
    });
    Ok(opinions.chain(question_waivers(context, event)).collect())
}

/// Each step is dearer than the last and can only clear the call, so most calls stop at the first.
fn objection<'a>(
    context: &HookContext,
    loaded: LoadedGuard<'a>,
    event: &Event,
) -> Result<Option<Objection<'a>>, Panic> {
    let objection_to = |event: &Event| Ok(Objection::new(loaded.guard, loaded.breaches(event)?));
    let matcher = match loaded.criterion {
        Some(Criterion::Matcher(matcher))
            if matcher.watches_files() && context.call().is_some() =>
        {
            matcher
        }
        Some(Criterion::Duty(_) | Criterion::Run(_)) => return Ok(None),
        _ => return objection_to(event),
    };
    if !loaded.guard.watches && objection_to(event)?.is_none() {
        return Ok(None);
    }
    let found = objection_to(context.predicted_event().unwrap_or(event))?;
    if found.is_none() || !matcher.is_about_result() || context.own_change().is_empty() {
        return Ok(found);
    }
    // The text may have moved here from another file of the session's, or the call may only carry an earlier breach.
    let own = context.own_change();
    let found = objection_to(&event.clone().making(own.then(context.prediction())))?;
    let call = FinishedCall::new(event.clone(), Status::Unknown);
    let earlier = loaded.breaches(&Event::effect(own.clone(), Some(call)))?;
    Ok(found.and_then(|found| found.beyond(&earlier)))
}

/// Puts a call that adds a waiver to the user.
fn question_waivers(context: &HookContext, event: &Event) -> Vec<Opinion> {
    let waivers_in = |event: &Event| event.change().map(objection::waivers).unwrap_or_default();
    if context.call().is_none() || !context.is_watching() && waivers_in(event).is_empty() {
        return Vec::new();
    }
    let waivers = context.predicted_event().map(waivers_in).unwrap_or_default();
    let objections = context.project.enforcement.guards.iter().filter_map(|guard| {
        Objection::to_waivers(guard, &waivers)?
            .without(|key| context.ledger().accepted.contains(&key))
    });
    objections.map(|objection| opinion(context, &objection, event)).collect()
}

/// What the hook says when `event` breaks a rule.
pub(super) fn opinion(context: &HookContext, objection: &Objection, event: &Event) -> Opinion {
    context.tree.shown.borrow_mut().extend(objection.file_keys());
    let rule = &objection.guard.rule;
    let (ruling, headline): (fn(String) -> Ruling, _) =
        match Outcome::of(Some(objection.enforce), event) {
            Outcome::Blocked => (
                Ruling::Deny,
                format!("This breaks the rule `{rule}`, so it is blocked. Do not work around it."),
            ),
            Outcome::Asked => {
                (Ruling::Ask, format!("This needs the user's approval under the rule `{rule}`."))
            }
            Outcome::SentBack => (
                Ruling::Deny,
                format!("Your reply breaks the rule `{rule}`. Put that right, then reply again."),
            ),
            // Context for the model would force another turn, so only the user is told.
            Outcome::Warned if matches!(event.kind(), Kind::Reply { .. }) => {
                return objection.noticed(&format!("this reply breaks the rule `{rule}`"));
            }
            Outcome::Warned => (
                Ruling::Context,
                format!("This breaks the rule `{rule}`. It is not blocked, but put it right."),
            ),
            Outcome::Flagged => (|_| Ruling::Logged, String::new()),
        };
    objection.ruled(ruling, &headline)
}

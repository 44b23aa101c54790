//! Stores the per-session memory of rules that depend on order or count. [`rules`] does the
//! matching.
//!
//! Hooks run concurrently, so an event is judged and counted under one lock. The lock is taken
//! after every other policy has run, because some of them are slow.

use harness_core::detect::{Breach, Memory};
use harness_core::event::{Event, Witness};
use harness_core::judge::Memories;
use harness_core::lock::{Check, Guard};
use harness_core::model::Enforce;
use harness_core::text::digest;
use harness_project::state::session::SessionState;
use harness_project::state::{StateError, key};

use super::{fail_closed, rules};
use crate::context::HookContext;
use crate::objection::Objection;
use crate::opinion::{Opinion, Opinions, Ruling};

pub(super) const NAME: &str = "counts";
/// More than a runtime has in flight at once.
const MOST_REMEMBERED_CALLS: usize = 128;

/// One guard's result for the event.
struct Evaluation<'a> {
    guard: &'a Guard,
    key: String,
    /// Its memory once the event is counted.
    memory: Memory,
    breaches: Vec<Breach>,
}

/// Judges the event without counting it yet. The session stays locked from here on.
pub(super) fn judge(context: &HookContext) -> Opinions {
    let Some(event) = context.event().filter(|_| context.has_stateful_guards.get()) else {
        return Ok(Vec::new());
    };
    // If this fails, so does `remember`, which reports it.
    let _ = context.session.keep_locked();
    let record = context.session.read();
    let earlier = broken_earlier(context, &record);
    let broken = evaluate(context, &record, None)
        .filter(|it| earlier.map_or(!it.breaches.is_empty(), |broken| broken.contains(&it.key)));
    let objections = broken.map(|it| Objection {
        guard: it.guard,
        enforce: it.guard.enforce,
        breaches: it.breaches,
    });
    Ok(objections.map(|objection| rules::opinion(context, &objection, event)).collect())
}

/// Stores the event in each guard's memory. A guard that both the project and the user's install
/// have counts it once.
pub(super) fn remember(context: &HookContext, baseline: Option<&HookContext>) -> Option<Opinion> {
    let judged = [context].into_iter().chain(baseline);
    let judged = Vec::from_iter(judged.filter(|it| it.has_stateful_guards.get()));
    let record = judged.first()?.session.read();
    if broken_earlier(context, &record).is_some() {
        return None;
    }
    let seen = Vec::from_iter(judged.iter().flat_map(|it| evaluate(it, &record, None)));
    let kept = context.session.update(|record| {
        record.memories.extend(seen.iter().map(|it| (it.key.clone(), it.memory.clone())));
        let broken =
            seen.iter().filter(|it| !it.breaches.is_empty()).map(|it| it.key.clone()).collect();
        record.calls.extend(call_key(context).map(|call| (call, broken)));
        record.calls.drain(..record.calls.len().saturating_sub(MOST_REMEMBERED_CALLS));
    });
    let error = kept.err()?;
    let lost = seen.iter().filter(|it| it.memory != memory(&record, &it.key));
    let guard = lost.map(|it| it.guard).max_by_key(|guard| guard.enforce)?;
    if guard.enforce > Enforce::Warn {
        return fail_closed::judge(context, &error.into());
    }
    let notice = format!("harness cannot keep count for the rule `{}`: {error}", guard.rule);
    Some(Ruling::Notice(notice).by(NAME))
}

/// Stores what a call changed in the memory of each guard that waits for a change.
pub(super) fn remember_effect(context: &HookContext, effect: &Event) -> Result<(), StateError> {
    if !context.watchers().any(|loaded| loaded.is_stateful()) {
        return Ok(());
    }
    context.session.update(|record| {
        let seen = Vec::from_iter(evaluate(context, record, Some(effect)));
        record.memories.extend(seen.into_iter().map(|it| (it.key, it.memory)));
    })
}

/// Identifies one call across all the registrations that it fires.
pub(super) fn call_key(context: &HookContext) -> Option<String> {
    let (id, call) = (context.hook.call_id.as_ref()?, context.call()?);
    Some(digest(format!("{id} {} {}", call.tool, call.input).as_bytes()))
}

/// The keys of the guards that this call broke, if another hook process has already counted it.
fn broken_earlier<'a>(context: &HookContext, record: &'a SessionState) -> Option<&'a Vec<String>> {
    let call = call_key(context)?;
    record.calls.iter().find(|(seen, _)| *seen == call).map(|(_, broken)| broken)
}

/// Shows each stateful guard `effect`, or else the hook's own event.
fn evaluate<'a>(
    context: &'a HookContext,
    record: &SessionState,
    effect: Option<&'a Event>,
) -> impl Iterator<Item = Evaluation<'a>> {
    // An untrusted project's description of a tool must not supply the step that a user's rule
    // waits for. The baseline counts the call for those rules.
    let call = context.event().and_then(Event::as_call);
    let is_untrusted =
        context.project.only_tightens && call.is_some_and(|it| it.witness == Witness::Settings);
    let guards = context.guards().flatten().filter(move |it| {
        it.is_stateful() && !(is_untrusted && context.project.is_users_own_rule(&it.guard.rule))
    });
    guards.filter_map(move |loaded| {
        let guard @ Guard { rule, check: Check::Matcher(matcher), .. } = loaded.guard else {
            return None;
        };
        // The key includes the matcher, so that an edited one starts afresh.
        let key = digest(format!("{rule} Matcher({})", key::typed(matcher)).as_bytes());
        let mut memories = Memories { violation: memory(record, &key), ..Memories::default() };
        let event = effect
            .or_else(|| if guard.watches { context.predicted_event() } else { context.event() });
        let breaches = loaded.judge(event?, &mut memories).into_breaches();
        Some(Evaluation { guard, key, memory: memories.violation, breaches })
    })
}

fn memory(record: &SessionState, key: &str) -> Memory {
    record.memories.get(key).cloned().unwrap_or_default()
}

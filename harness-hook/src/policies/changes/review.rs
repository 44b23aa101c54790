//! Asks the matchers and functions that watch the tree about a change that has happened.

use harness_core::change::Change;
use harness_core::detect::Criterion;
use harness_core::event::Event;
use harness_core::function::Subject;

use crate::context::HookContext;
use crate::guards::subject;
use crate::objection::{self, Objection};

/// What they object to in `effect`, and the waivers that it brings in.
pub(super) fn objections<'a>(
    context: &'a HookContext,
    effect: &Event,
) -> impl Iterator<Item = Objection<'a>> + use<'a> {
    let mut waivers = effect.change().map(objection::waivers).unwrap_or_default();
    let mut objections = Vec::new();
    for loaded in context.watchers() {
        if matches!(loaded.criterion, Some(Criterion::Matcher(_)) | None) && !loaded.is_stateful() {
            objections.extend(Objection::new(loaded.guard, loaded.breaches(effect)));
        }
        objections.extend(Objection::to_waivers(loaded.guard, &waivers));
        // A rule may have several guards.
        waivers.retain(|waiver| waiver.message.as_ref() != Some(&loaded.guard.rule));
    }
    objections.into_iter()
}

/// The objections to a change that may be someone else's, which can only be warnings.
pub(super) fn of_unknown_author(
    context: &HookContext,
    change: Change,
) -> impl Iterator<Item = Objection<'_>> {
    let effect = (!change.is_empty()).then(|| Event::effect(change, None));
    let objections = effect.into_iter().flat_map(move |effect| objections(context, &effect));
    // A rule about the whole change cannot judge a part of it.
    objections.filter(|objection| subject(objection.guard) != Some(Subject::Change))
}

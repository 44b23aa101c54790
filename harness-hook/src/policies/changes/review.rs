//! Asks the matchers that watch the tree about a change that has happened.

use harness_core::change::Change;
use harness_core::detect::Criterion;
use harness_core::event::Event;

use crate::context::HookContext;
use crate::objection::{self, Objection};

/// What the matchers object to in `effect`, and the waivers that it brings in.
pub(super) fn objections<'a>(
    context: &'a HookContext,
    effect: &Event,
) -> impl Iterator<Item = Objection<'a>> + use<'a> {
    let mut waivers = effect.change().map(objection::waivers).unwrap_or_default();
    let mut objections = Vec::new();
    for loaded in context.watchers() {
        if matches!(loaded.criterion, Some(Criterion::Matcher(_))) && !loaded.counts() {
            objections
                .extend(Objection::new(loaded.guard, loaded.breaches(effect).unwrap_or_default()));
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
    effect.into_iter().flat_map(move |effect| objections(context, &effect))
}

//! Tells the user, once, of what the rules about changes cannot see.

use std::fmt::Display;
use std::time::Duration;

use harness_project::changes::{Blind, Ledger, Tracker};
use harness_project::state::{StateError, now};

use super::NAME;
use crate::context::HookContext;
use crate::opinion::{Opinion, Opinions, Ruling};

/// How long a tree that was too slow is left alone, so that not every call waits for it.
const REST: Duration = Duration::from_secs(5 * 60);

pub(in crate::policies) fn report_blind(context: &HookContext, blind: Blind) -> Option<Opinion> {
    if blind == Blind::TooSlow {
        let rest = |ledger: &mut Ledger| ledger.slow_until = now() + REST.as_secs();
        // If this fails, the next call only tries again.
        let _ = context.tracker().and_then(|tracker| tracker.update(rest));
    }
    let problem = format_args!(
        "{blind}, so a write that a call does not name is uncovered by the rules about changes"
    );
    Some(once(context, &blind.to_string(), problem))
}

pub(super) fn cannot_track(context: &HookContext, error: &StateError) -> Option<Opinion> {
    Some(once(context, "state", format_args!("what the agent changes is uncovered: {error}")))
}

/// Tells the user of a loss the first time, and only logs it later. `cause` is logged, so it holds none of the call's words.
pub(super) fn once(context: &HookContext, cause: &str, problem: impl Display) -> Opinion {
    let is_news = context.session.is_first(&format!("{NAME} {cause}"));
    let ruling =
        if is_news { Ruling::Notice(format!("harness: {problem}")) } else { Ruling::Logged };
    ruling.by(NAME).because(cause)
}

/// Runs `work` with the session's tracker. A failure to keep its records is reported, and blocks nothing.
pub(super) fn with_tracker(
    context: &HookContext,
    work: impl FnOnce(&Tracker) -> Result<Vec<Opinion>, StateError>,
) -> Opinions {
    let opinions = context.tracker().and_then(|tracker| work(&tracker));
    Ok(opinions.unwrap_or_else(|error| Vec::from_iter(cannot_track(context, &error))))
}

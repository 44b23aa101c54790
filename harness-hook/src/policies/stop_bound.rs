//! Limits how many stops in a row the hook blocks, because some runtimes have no limit.

use harness_project::state::session::{Session, SessionState};

use super::fail_closed;
use crate::opinion::{Opinion, Ruling};

/// How many stops in a row a rule or an error may block.
pub(super) const MOST_BLOCKS: u32 = 3;
/// Failing checks may take several attempts to mend. A runtime that has a limit of its own gives up at the ninth stop.
const MOST_BLOCKS_BY_THE_GATE: u32 = 7;
/// The source of the stop gate's opinions.
pub(super) const GATE: &str = "stop-gate";

/// Counts this stop, and turns each opinion that has blocked too often into a notice. All opinions
/// share one count, so two cannot block forever by alternating.
///
/// Where the count cannot be kept, only a turn's first stop is blocked.
pub(super) fn apply(
    session: &Session,
    record: &SessionState,
    is_first_stop: bool,
    opinions: &mut [Opinion],
) {
    let limit = |opinion: &Opinion| {
        if opinion.source == GATE { MOST_BLOCKS_BY_THE_GATE } else { MOST_BLOCKS }
    };
    let is_blocked =
        opinions.iter().any(|opinion| opinion.blocks() && record.blocked_stops < limit(opinion));
    let count = if is_blocked { record.blocked_stops + 1 } else { 0 };
    let is_counted = count == record.blocked_stops
        || session.update(|record| record.blocked_stops = count).is_ok();
    for opinion in opinions.iter_mut().filter(|opinion| opinion.blocks()) {
        if record.blocked_stops >= limit(opinion) || !(is_counted || is_first_stop) {
            let notice = format!(
                "harness let the agent stop, unverified: `{}` still objects; see `harness explain`",
                opinion.source
            );
            *opinion =
                Ruling::Notice(notice).by(opinion.source.clone()).because("released unverified");
        }
    }
}

/// For a stop whose payload could not be read: all such stops share one count.
pub(super) fn apply_to_unknown_session(opinions: &mut [Opinion]) {
    let session = Session::new(&format!("\0{}", fail_closed::NAME));
    apply(&session, &session.read(), false, opinions);
}

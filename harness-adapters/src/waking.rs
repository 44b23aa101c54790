//! Wakes the session that waits for a decision. The hook then tells it what was decided.

use harness_project::state::awaited::{Stage, Waiter};
use harness_project::state::session::Session;

use crate::port::{Cancellation, Delivery, Pointer};
use crate::runtimes;

/// When an agent will hear of a decision.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hearing {
    /// Its runtime has taken a wake.
    Woken,
    /// At its next event, which for an idle session is a person's prompt.
    AtNextEvent,
}

/// Wakes the session that asked for the action `id`, whose final status is now `status`.
///
/// `None` if no session of this user's waits, or it knows already. This may run the client, for some seconds.
pub fn wake(id: &str, status: &str) -> Option<Hearing> {
    let waiter = Waiter::of(id)?;
    let session = Session::new(&waiter.session);
    let is_news = |stage: &Stage| match stage {
        Stage::Waiting => true,
        Stage::Woken => false,
        Stage::Heard(earlier) => earlier != status,
    };
    // The stage moves first, since the wake's prompt can reach the hook before the client answers.
    if !session.advance(id, is_news, Stage::Woken) {
        return None;
    }
    let target = runtimes::by_name(&waiter.runtime).zip(Pointer::new(&waiter.session, id));
    let receipt = target.and_then(|(it, pointer)| it.wake(&pointer, &Cancellation::default()).ok());
    if receipt.is_some_and(|receipt| receipt.delivery == Delivery::Queued) {
        return Some(Hearing::Woken);
    }
    session.advance(id, |stage| *stage == Stage::Woken, Stage::Waiting);
    Some(Hearing::AtNextEvent)
}

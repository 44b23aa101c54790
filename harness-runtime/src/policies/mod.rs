//! Every policy, and the order in which they speak.
//!
//! A policy looks at the [`Situation`] and returns opinions. It never sees another's, and has no way
//! to approve a call.

mod fail_closed;
mod rules;

pub(crate) use fail_closed::without_situation;

use crate::coordinator::guarded;
use crate::coordinator::opinion::{Opinion, combine};
use crate::coordinator::situation::Situation;
use crate::outage::Outage;
use crate::port::{Decision, Moment, Reply};

/// What a policy makes of a situation. An error is an outage, and fails closed.
type Opinions = Result<Vec<Opinion>, Outage>;
type Policy = (&'static str, fn(&Situation) -> Opinions);

/// Who speaks at each moment, in order.
fn precedence(moment: Moment) -> &'static [Policy] {
    match moment {
        Moment::BeforeTool => &[("rules", rules::judge)],
        _ => &[],
    }
}

/// Asks every policy, and gives the one reply.
pub(crate) fn decide(situation: &Situation) -> Reply {
    let mut opinions = fail_closed::warn(situation);
    opinions
        .extend(situation.outage.iter().filter_map(|outage| fail_closed::judge(situation, outage)));
    for (name, policy) in precedence(situation.hook.moment) {
        match guarded(name, || policy(situation)).flatten() {
            Ok(spoken) => opinions.extend(spoken),
            Err(outage) => opinions.extend(fail_closed::judge(situation, &outage)),
        }
    }
    let reply = combine(&opinions);
    // A denied call did not happen, so it must not count as having come before the next.
    if !matches!(reply.decision, Decision::Deny(_))
        && let Err(outage) = rules::remember(situation)
    {
        opinions.extend(fail_closed::judge(situation, &outage));
        return combine(&opinions);
    }
    reply
}

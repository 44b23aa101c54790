//! Runs the functions that a project marked `#[harness::policy]`, in the order of their ids.

use super::{Opinions, fail_closed};
use crate::coordinator::guarded;
use crate::coordinator::opinion::Ruling;
use crate::coordinator::situation::Situation;
use crate::registry::{Code, Decision, Session, find};

pub(super) fn judge(situation: &Situation) -> Opinions {
    let names = &situation.project.enforcement.facts.policies;
    let Some(event) = situation.event().filter(|_| !names.is_empty()) else {
        return Ok(Vec::new());
    };
    let subagent = situation.hook.subagent.as_ref();
    let session = Session {
        root: situation.project.root.clone(),
        stances: situation
            .stances
            .iter()
            .map(|(axis, choice)| (axis.to_owned(), choice.variant.clone()))
            .collect(),
        is_subagent: subagent.is_some(),
        role: subagent.and_then(|subagent| subagent.role.clone()),
    };
    let opinions = names.iter().filter_map(|name| {
        // One that this binary lacks has been reported as an outage already.
        let Code::Policy(decide) = find(situation.installation.functions, name)? else {
            return None;
        };
        let ruling = match guarded(&format!("the policy `{name}`"), || decide(event, &session)) {
            Ok(Decision::Silent) => return None,
            Ok(Decision::Warn(text)) => Ruling::Context(text),
            Ok(Decision::Ask(reason)) => Ruling::Ask(reason),
            Ok(Decision::Deny(reason)) => Ruling::Deny(reason),
            Err(outage) => return fail_closed::judge(situation, &outage),
        };
        Some(ruling.by(name.rsplit(':').next().unwrap_or(name)))
    });
    Ok(opinions.collect())
}

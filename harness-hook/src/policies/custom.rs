//! Runs the functions that a project marked `#[harness::policy]`, in the order of their ids.

use std::borrow::Cow;

use harness_core::function::{Evidence, Question};
use harness_core::judge::situate;
use harness_core::model::Enforce;

use crate::context::HookContext;
use crate::opinion::{Opinions, Ruling};

pub(super) fn judge(context: &HookContext) -> Opinions {
    let names = &context.project.enforcement.facts.policies;
    let asked = context.event().zip(context.evaluator.as_ref()).filter(|_| !names.is_empty());
    let Some((event, evaluator)) = asked else { return Ok(Vec::new()) };
    let question = Question {
        evidence: Evidence::Event(Cow::Borrowed(event)),
        session: context
            .with_session(&|_, _| None, |it| situate(context.function_session(), &it.surroundings)),
        history: Cow::default(),
    };
    let opinions = names.iter().filter_map(|name| {
        let ruling = match evaluator.decide(name, &question)? {
            (Enforce::Warn, text) => Ruling::Context(text),
            (Enforce::Ask, reason) => Ruling::Ask(reason),
            (Enforce::Deny, reason) => Ruling::Deny(reason),
        };
        Some(ruling.by(name.rsplit(':').next().unwrap_or(name)))
    });
    Ok(opinions.collect())
}

//! A run's steps, under the input's own words and the diagnosis that led to them.

use harness_store::queue::{Action, Status};
use serde_json::{Value as Json, json};

use super::cards::card;
use crate::console::visit::{Problem, Visit};
use crate::runs::{Event, Run};

/// `steps` are of one run, or else one action that has none.
pub(super) fn of(visit: &Visit, steps: &[Action]) -> Result<Json, Problem> {
    let history = visit.console.engines.history();
    let id = steps.first().and_then(|step| step.run.as_ref()?.parse().ok());
    let run = id.map(|id| history.run(id)).transpose()?.flatten();
    let waits = steps.iter().any(|step| step.status == Status::Pending);
    let twins = run.as_ref().filter(|_| waits).map(|run| history.waiting_twins(run));
    Ok(json!({
        "about": run.as_ref().map(|run| about(visit, run)).transpose()?,
        "twins": twins.transpose()?.unwrap_or_default(),
        "steps": cards(visit, steps)?,
    }))
}

pub(super) fn cards(visit: &Visit, steps: &[Action]) -> Result<Json, Problem> {
    visit.store().read(|db| steps.iter().map(|step| card(visit, db, step)).collect())
}

/// What the run was given, and what it made of that.
pub(super) fn about(visit: &Visit, run: &Run) -> Result<Json, Problem> {
    let (engines, outcome) = (&visit.console.engines, &run.outcome);
    let fields = run.words.iter().filter(|(_, text)| **text != run.input);
    let fields = fields.filter(|(_, text)| Some(text.as_str()) != run.title());
    // A diff spells a time in several words, but it is no prose.
    let is_prose = |(name, text): &(&String, &String)| text.contains(' ') && !name.ends_with("_at");
    let (prose, facts): (Vec<_>, Vec<_>) = fields.partition(is_prose);
    let skill = outcome.skill.as_ref().and_then(|id| engines.gateway().registry().skill(id));
    let mut causes = skill.into_iter().flat_map(|skill| &skill.causes);
    let cause = causes.find(|cause| Some(&cause.id) == outcome.root_cause.as_ref());
    let trace = engines.history().trace(run.id)?;
    let reasons = trace.iter().rev().find_map(|step| match &step.event {
        Event::Diagnosis { summary, .. } => Some(summary),
        _ => None,
    });
    Ok(json!({
        "run": run.id,
        "input": run.input,
        "title": run.title(),
        "prose": prose,
        "facts": facts,
        "cause": outcome.root_cause,
        "meaning": cause.map(|cause| &cause.description),
        "reasons": reasons.unwrap_or(&outcome.reply),
    }))
}

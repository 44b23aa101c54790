//! Runs a past input again, and compares the two runs.

use harness_store::StoreError;
use harness_store::queue::{Action, Proposer, plan};
use serde::Serialize;
use serde_json::Value;

use super::{Engines, Order};
use crate::diff::changes;
use crate::registry::Error;
use crate::runs::{Engine, Run};

/// One aspect of a run and of its replay, as text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Comparison {
    /// The field of a run.
    pub field: &'static str,
    /// What it was.
    pub original: String,
    /// What it is now.
    pub replay: String,
    /// Whether the two differ.
    pub differs: bool,
}

impl Engines {
    /// Runs the input of run `id` on the data as it is now. Gives the original, and then the replay.
    ///
    /// The replay's actions are queued with a status that can never be approved.
    pub fn replay(
        &self,
        id: u64,
        engine: Engine,
        requester: &Proposer,
    ) -> Result<(Run, Run), Error> {
        let original = self.history.run(id)?;
        let original = original.ok_or_else(|| Error::new(format!("there is no run {id}")))?;
        let order =
            Order { input: &original.input, surface: Some(&original.surface), engine, requester };
        let replay = self.run_and_store(order, Some(id))?;
        Ok((original, replay))
    }

    /// Sets two runs side by side, down to each step's input and the change that it previewed.
    pub fn compare(&self, original: &Run, replay: &Run) -> Result<Vec<Comparison>, StoreError> {
        let pairs = self.aspects(original)?.into_iter().zip(self.aspects(replay)?);
        Ok(Vec::from_iter(pairs.map(|((field, original), (_, replay))| Comparison {
            differs: original != replay,
            field,
            original,
            replay,
        })))
    }

    fn aspects(&self, run: &Run) -> Result<[(&'static str, String); 11], StoreError> {
        let (outcome, store) = (&run.outcome, self.gateway.store());
        let steps = store.read(|db| plan::steps(db, &run.id.to_string()))?;
        let summaries = Vec::from_iter(steps.iter().map(|step| step.preview.summary.as_str()));
        Ok([
            ("engine", outcome.engine.to_string()),
            ("status", outcome.status.to_string()),
            ("category", outcome.category.clone().unwrap_or_default()),
            ("priority", outcome.priority.clone().unwrap_or_default()),
            ("skill", outcome.skill.clone().unwrap_or_default()),
            ("root_cause", outcome.root_cause.clone().unwrap_or_default()),
            ("reply", outcome.reply.clone()),
            ("actions", summaries.join("; ")),
            ("inputs", lines(&steps, |step| [&Value::Null, &step.input])),
            ("changes", lines(&steps, |step| [&step.preview.before, &step.preview.after])),
            ("steps", outcome.steps.to_string()),
        ])
    }
}

/// A line for each field that differs between the two `sides` of a step.
fn lines(steps: &[Action], sides: fn(&Action) -> [&Value; 2]) -> String {
    let lines = steps.iter().flat_map(|step| {
        let [before, after] = sides(step);
        changes(before, after).map(|(field, text)| format!("{} {field}: {text}", step.tool))
    });
    Vec::from_iter(lines).join("\n")
}

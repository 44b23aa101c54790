//! What has become of a run's plan in the approval queue.

use std::fmt::{self, Display};

use harness_store::StoreError;
use harness_store::queue::{Status, plan};
use serde::Serialize;

use super::{History, Run};

/// The condition that a step of a run waits. A step that has an expiry is about to lapse.
pub(super) const WAITS: &str = "EXISTS (SELECT 1 FROM harness_actions AS step
    WHERE step.run = CAST(harness_runs.id AS TEXT) AND step.status = 'pending' AND step.expires IS NULL)";

/// How far a run's plan has come. It displays as `2 waiting`, as the way that it ended, or as nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Progress {
    /// How many steps wait for a person.
    pub waiting: usize,
    /// Once none does: the status of the first step that is not executed, or else `executed`.
    pub decided: Option<Status>,
}

impl History {
    /// How far the plan of run `id` has come.
    pub fn progress(&self, id: u64) -> Result<Progress, StoreError> {
        let mut steps = self.store.read(|db| plan::steps(db, &id.to_string()))?;
        steps.retain(|step| step.status != Status::Replay && step.expires.is_none());
        let waiting = steps.iter().filter(|step| step.status == Status::Pending).count();
        let telling = steps.iter().find(|step| step.status != Status::Executed).or(steps.last());
        Ok(Progress { waiting, decided: telling.map(|step| step.status).filter(|_| waiting == 0) })
    }

    /// The other runs of the same input, however it was typed, whose proposals still wait.
    pub fn waiting_twins(&self, run: &Run) -> Result<Vec<u64>, StoreError> {
        let twins = format!(
            "SELECT id FROM harness_runs WHERE id <> $1 AND surface = $2
                AND (input = $3 OR words = $4 AND words <> '{{}}') AND {WAITS} ORDER BY id"
        );
        self.store.read(|db| db.query(&twins, (run.id, &run.surface, &run.input, &run.words)))
    }
}

impl Display for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.waiting, self.decided) {
            (0, None) => Ok(()),
            (0, Some(status)) => status.fmt(formatter),
            (waiting, _) => write!(formatter, "{waiting} waiting"),
        }
    }
}

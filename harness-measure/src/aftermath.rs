//! What the finished calls of a transcript have done, as far as their own text shows.

use harness_adapters::port::transcript::{Outcome, Step};
use harness_core::change::{Change, FileChange};
use harness_core::detect::switches_to;
use harness_core::event::{Event, FinishedCall, Kind, Status};

/// Stands in for the working tree, which the hook would have looked at.
#[derive(Debug, Default)]
pub(super) struct Aftermath {
    /// Each edit by itself, since no one of them shows a whole file.
    edits: Vec<FileChange>,
    /// The branch that the transcript named when a call left it. Some runtimes go on naming it.
    left_branch: Option<String>,
}

impl Aftermath {
    /// Takes note of the call whose result `step` is, and returns that call's effect.
    pub(super) fn take(&mut self, Outcome { call, status }: Outcome, step: &Step) -> Event {
        // A call that was denied has failed too.
        let has_run = status != Status::Failed;
        let change = call.change().filter(|_| has_run).cloned().unwrap_or_default();
        self.edits.extend(change.files().cloned());
        if let Some(target) = call.commands().filter_map(switches_to).last().filter(|_| has_run) {
            self.left_branch = step.branch.clone().filter(|named| target != Some(named.as_str()));
        }
        let output = match step.event.kind() {
            Kind::Result { text, .. } => text.clone(),
            _ => String::new(),
        };
        Event::effect(change, Some(FinishedCall { output, ..FinishedCall::new(call, status) }))
    }

    pub(super) fn change(&self) -> Change {
        self.edits.iter().cloned().collect()
    }

    pub(super) fn branch(&self, step: &Step) -> Option<String> {
        step.branch.clone().filter(|_| step.branch != self.left_branch)
    }
}

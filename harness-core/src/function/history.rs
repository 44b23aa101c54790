//! The calls that a session has made.

use std::collections::VecDeque;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::change::FileChange;
use crate::event::{Event, Status};
use crate::secret::mask_shell_line;
use crate::shell::{Command, Script};

const MOST_CALLS: usize = 1000;
const MOST_PATHS: usize = 200;
/// Of all shell lines together. No line is cut, since its end may hold a command or hide a failure.
const MOST_BYTES: usize = 4 << 20;

/// The session's latest thousand calls that have returned, or fewer if their shell lines pass 4 MiB.
///
/// ```
/// # use harness_core::{event::Event, function::History};
/// let history = History::default()
///     .with_success(&Event::shell("cargo test"))
///     .with_success(&Event::write("src/lib.rs", ""));
///
/// let mut since_the_last_edit = history.calls().rev().take_while(|call| call.changed_paths().next().is_none());
/// assert!(!since_the_last_edit.any(|call| call.successful_commands().any(|it| it.program() == "cargo")));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct History(VecDeque<PastCall>);

/// One call of a [`History`]. Its shell line is kept, but not an edit's text or any output.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PastCall {
    record: Record,
    #[serde(skip)]
    script: OnceLock<Script>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    tool: String,
    line: Option<String>,
    changed: Vec<String>,
    read: Vec<String>,
    /// `None` for a call that went on in the background.
    succeeded: Option<bool>,
}

impl History {
    /// The calls, oldest first.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &PastCall> {
        self.0.iter()
    }

    /// The same history after `call` has succeeded, for a test.
    #[must_use]
    pub fn with_success(mut self, call: &Event) -> History {
        self.push(call, Status::Succeeded, call.change().into_iter().flat_map(|it| it.files()));
        self
    }

    /// The same history after `call` has failed, for a test.
    #[must_use]
    pub fn with_failure(mut self, call: &Event) -> History {
        self.push(call, Status::Failed, []);
        self
    }

    /// Adds a call that has returned, with the files that it changed.
    #[doc(hidden)]
    pub fn push<'a>(
        &mut self,
        call: &Event,
        status: Status,
        changed: impl IntoIterator<Item = &'a FileChange>,
    ) {
        let changed = changed.into_iter().map(FileChange::path).filter(|path| !path.is_empty());
        let record = Record {
            tool: call.tool().unwrap_or_default().to_owned(),
            line: call.shell_line().map(mask_shell_line),
            changed: changed.take(MOST_PATHS).map(str::to_owned).collect(),
            read: call.read_paths().take(MOST_PATHS).map(str::to_owned).collect(),
            succeeded: (status != Status::Running).then_some(status != Status::Failed),
        };
        self.0.push_back(PastCall { record, script: OnceLock::new() });
        let mut bytes = 0;
        let fitting = self.0.iter().rev().take(MOST_CALLS).take_while(|call| {
            bytes += call.record.line.as_ref().map_or(0, String::len);
            bytes <= MOST_BYTES
        });
        let kept = fitting.count().max(1);
        self.0.drain(..self.0.len() - kept);
    }

    /// Whether no call has returned yet.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl PastCall {
    /// The runtime's own name for the tool.
    pub fn tool(&self) -> &str {
        &self.record.tool
    }

    /// Whether it ran to its end without failing. Where a runtime gives no exit status, running counts.
    pub fn succeeded(&self) -> bool {
        self.record.succeeded == Some(true)
    }

    /// Whether it failed. A call that went into the background has neither succeeded nor failed.
    pub fn failed(&self) -> bool {
        self.record.succeeded == Some(false)
    }

    /// Every command of a shell call, with credentials masked.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.script().into_iter().flat_map(Script::commands)
    }

    /// The commands that the call's success proves to have succeeded. `make | tail` proves nothing of `make`.
    pub fn successful_commands(&self) -> impl Iterator<Item = &Command> {
        let is_proved = |index| self.script().is_some_and(|it| it.success_of(index).is_ok());
        let commands = self.commands().enumerate();
        commands.filter(move |(index, _)| self.succeeded() && is_proved(*index)).map(|(_, it)| it)
    }

    /// The files that it changed, by whatever means.
    pub fn changed_paths(&self) -> impl Iterator<Item = &str> {
        self.record.changed.iter().map(String::as_str)
    }

    /// The files that it read, and the folders that it searched.
    pub fn read_paths(&self) -> impl Iterator<Item = &str> {
        self.record.read.iter().map(String::as_str)
    }

    fn script(&self) -> Option<&Script> {
        let line = self.record.line.as_ref()?;
        Some(self.script.get_or_init(|| Script::parse_for(&self.record.tool, line)))
    }
}

impl PartialEq for PastCall {
    fn eq(&self, other: &PastCall) -> bool {
        self.record == other.record
    }
}

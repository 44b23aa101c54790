//! One call of a rule's function, in this process or in the project's binary.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Change, FileChange, History, Session, Signature, Violation};
use crate::event::{Event, wire};
use crate::shell::Command;

/// A rule's function, wherever its code is.
pub trait Callable: fmt::Debug + Sync {
    /// Its parameters.
    fn signature(&self) -> Signature;

    /// What the caller knows of the session, beyond where an event happens.
    fn session(&self) -> Session {
        Session::default()
    }

    /// Runs it. The error says why it gave no answer.
    fn call(&self, question: &Question) -> Result<Vec<Violation>, String>;
}

/// The arguments for a function.
#[derive(Debug, Serialize, Deserialize)]
pub struct Question<'a> {
    /// What it is to judge.
    pub evidence: Evidence<'a>,
    /// Where that happens.
    pub session: Session,
    /// What came before; empty unless the function takes it.
    pub history: Cow<'a, History>,
}

/// What a function is to judge.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum Evidence<'a> {
    /// An event, or its commands.
    Event(#[serde(with = "wire")] Cow<'a, Event>),
    /// A change, or its files.
    Change(Change),
}

/// The macros call the method for their function's [`Subject`](super::Subject).
impl Question<'_> {
    /// Judges the event.
    pub fn of_event(&self, judge: impl Fn(&Event) -> Vec<Violation>) -> Vec<Violation> {
        self.event().map(judge).unwrap_or_default()
    }

    /// Judges each command.
    pub fn of_commands(&self, judge: impl Fn(&Command) -> Vec<Violation>) -> Vec<Violation> {
        self.event().into_iter().flat_map(Event::commands).flat_map(judge).collect()
    }

    /// Judges each file.
    pub fn of_files(&self, judge: impl Fn(&FileChange) -> Vec<Violation>) -> Vec<Violation> {
        let of_file = |file: &FileChange| {
            let place =
                |it: Violation| if it.path().is_some() { it } else { it.in_file(file.path()) };
            Vec::from_iter(judge(file).into_iter().map(place))
        };
        self.of_change(|change| change.files().flat_map(of_file).collect())
    }

    /// Judges the change.
    pub fn of_change(&self, judge: impl Fn(&Change) -> Vec<Violation>) -> Vec<Violation> {
        match &self.evidence {
            Evidence::Change(change) => judge(change),
            Evidence::Event(_) => Vec::new(),
        }
    }

    /// The event, if it is about one.
    pub fn event(&self) -> Option<&Event> {
        match &self.evidence {
            Evidence::Event(event) => Some(event),
            Evidence::Change(_) => None,
        }
    }
}

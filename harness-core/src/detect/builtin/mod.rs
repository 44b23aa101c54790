//! Conditions that a table cannot state, named by the `builtin` key. None compiles a pattern.

mod brief;
mod commit;
mod credential;
mod hooks;
mod model;
mod summary;

pub use brief::has_word_cap;
pub(super) use credential::secret_lines;

use super::kinds::{EventKind, hides_commands};
use super::memory::{Memory, Slot};
use super::verdict::Verdict;
use crate::document::Node;
use crate::event::Event;
use crate::finding::{Finding, suggest};
use crate::shell::Command;

static BUILTINS: [Builtin; 13] = [
    brief::WORD_CAP,
    commit::MESSAGE,
    commit::UNCONVENTIONAL_SUBJECT,
    commit::UNTYPED_SUBJECT,
    commit::NO_CO_AUTHOR,
    credential::SECRET_TEXT,
    credential::SECRET_FILE_STAGED,
    credential::PRIVATE_FILE_STAGED,
    credential::PRIVATE_FILE_PRINTED,
    hooks::DISABLED,
    model::CHANGED,
    summary::SUGGESTS_COMMAND,
    summary::SUGGESTED_COMMAND,
];

#[derive(Debug)]
pub(super) struct Builtin {
    name: &'static str,
    /// The kind of event that `test` is called for.
    pub(super) kind: EventKind,
    /// Word lists for skipping `test`: a matching event has every word of at least one. If empty,
    /// every event of `kind` is tested.
    pub(super) triggers: &'static [&'static str],
    /// Takes the event, and the numbers that `notes` has kept.
    test: fn(&Event, &[u64]) -> Verdict,
    pub(super) notes: Option<Notes>,
}

/// How a stateful builtin updates its memory.
#[derive(Debug)]
pub(super) struct Notes {
    /// The kinds of event that `take` is called for.
    pub(super) kinds: &'static [EventKind],
    take: fn(&Event, &mut Vec<u64>),
}

impl Builtin {
    pub(super) fn read(node: &Node) -> Result<&'static Builtin, Finding> {
        let name = node.string()?;
        BUILTINS.iter().find(|builtin| builtin.name == name).ok_or_else(|| {
            let names = BUILTINS.iter().map(|builtin| builtin.name);
            node.invalid(format!("unknown builtin `{name}`"), suggest(name, names))
        })
    }

    pub(super) fn judge(&self, event: &Event, notes: &[u64]) -> Verdict {
        let reads_commands =
            matches!(self.kind, EventKind::Shell | EventKind::Write | EventKind::Read);
        Verdict::from(self.kind.describes(event))
            .and(|| (self.test)(event, notes))
            .unless_hidden(reads_commands && hides_commands(event))
    }

    pub(super) fn is_about_a_commit(&self) -> bool {
        self.triggers == commit::MESSAGE.triggers
    }

    /// Whether it asks more of a commit than that it has a message.
    pub(super) fn tests_a_message(&self) -> bool {
        self.is_about_a_commit() && self.name != commit::MESSAGE.name
    }

    pub(super) fn finds_credentials_files(&self) -> bool {
        self.name == credential::SECRET_FILE_STAGED.name
    }

    pub(super) fn remembered_kinds(&self) -> impl Iterator<Item = EventKind> {
        self.notes.iter().flat_map(|notes| notes.kinds).copied()
    }

    pub(super) fn remember(&self, event: &Event, memory: &mut Memory, slot: Slot) {
        if let Some(notes) = &self.notes
            && self.remembered_kinds().any(|kind| kind.describes(event))
        {
            let mut numbers = memory.numbers(slot).to_vec();
            (notes.take)(event, &mut numbers);
            memory.set_numbers(slot, numbers);
        }
    }
}

/// The commands of the line that run one of git's `subcommands`.
fn git<'a>(event: &'a Event, subcommands: &'a [&str]) -> impl Iterator<Item = &'a Command> {
    event.commands().filter(|command| command.is_git(subcommands))
}

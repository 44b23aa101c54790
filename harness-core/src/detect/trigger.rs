//! A cheap test that lets the hook skip a matcher without parsing it.
//!
//! False positives are fine. A trigger must never reject an event that the matcher would hit or
//! remember.

use std::collections::BTreeSet;

use super::kinds::{EventKind, hides_anything};
use crate::event::Event;
use crate::keyword::Keyword;

const ALWAYS: &str = "*";
/// The mark of an event that hides a command, a write, a read or a brief.
const HIDDEN: &str = "<hidden>";
/// The trigger of a guard that watches the working tree. It holds around a call that may write, and at a stop, commit or push.
pub const CHANGE: &str = "<change>";
/// The trigger of a guard that looks at the working tree only at a stop, commit or push.
pub const DUE: &str = "<due>";
/// Starts a trigger that is about a call that has returned, and not about its result.
pub const FINISHED: &str = "<finished> ";
const LONGEST_WORD: usize = 64;

/// Whether every word of `trigger` is among the event's.
///
/// ```
/// use harness_core::detect::{EventWords, is_triggered};
/// use harness_core::event::Event;
///
/// let words = EventWords::of(&Event::shell("git -C app push origin"));
/// assert!(is_triggered("git push", &words));
/// assert!(!is_triggered("git commit", &words));
/// ```
pub fn is_triggered(trigger: &str, words: &EventWords) -> bool {
    trigger.split_ascii_whitespace().all(|word| word == ALWAYS || words.0.contains(word))
}

/// The words of one event: its kinds, tool, programs and operands, and what it writes where.
#[derive(Debug, Clone)]
pub struct EventWords(BTreeSet<String>);

impl EventWords {
    /// Collects the words once, for any number of triggers.
    pub fn of(event: &Event) -> EventWords {
        let mut words = EventWords::read_in(event);
        // Include the words guessed for text that did not parse, so that its rules are judged too.
        if let Some(script) = event.script().filter(|script| !script.guess().is_empty()) {
            words.0.append(&mut EventWords::read_in(&Event::shell(script.guess())).0);
        }
        words
    }

    fn read_in(event: &Event) -> EventWords {
        let kinds = EventKind::ALL.iter().filter(|kind| kind.describes(event));
        let mut words: BTreeSet<String> = kinds.map(|kind| kind.mark()).collect();
        words.extend(hides_anything(event).then(|| HIDDEN.to_owned()));
        words.extend(event.tool().map(tool_word));
        for command in event.commands() {
            let tasks = command.tasks().into_iter().flat_map(|task| command.task_names(task));
            let operands = command.operands().chain(tasks).filter(|operand| is_storable(operand));
            let programs = [command.program(), command.written_program()];
            words.extend(operands.chain(programs).map(str::to_owned));
            words.extend(programs.map(str::to_ascii_lowercase));
        }
        let steps = event.as_call().map_or(&[][..], |call| &call.steps);
        words.extend(steps.first().map(|_| EventKind::Write.mark()));
        for path in event.written_paths().chain(steps.iter().map(|step| &*step.path)) {
            words.insert(folder_word(path));
            words.extend(extension_word(path));
        }
        EventWords(words)
    }
}

pub(super) fn tool_word(tool: &str) -> String {
    format!("{tool}()")
}

/// The first component of a path.
pub(super) fn folder_word(path: &str) -> String {
    format!("{}/", path.split('/').next().unwrap_or(path))
}

/// A path from its last dot on.
pub(super) fn extension_word(path: &str) -> Option<String> {
    path.rfind('.').map(|dot| path[dot..].to_owned())
}

/// Words that an event must all have.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Trigger(Vec<String>);

impl Trigger {
    /// Leaves out the words that a lock file cannot hold plainly, which only weakens the trigger.
    pub(super) fn of_words(words: impl IntoIterator<Item = impl Into<String>>) -> Trigger {
        Trigger(words.into_iter().map(Into::into).filter(|word| is_storable(word)).collect())
    }

    pub(super) fn of_kind(kind: EventKind) -> Trigger {
        Trigger(vec![kind.mark()])
    }

    pub(super) fn hidden() -> Trigger {
        Trigger(vec![HIDDEN.to_owned()])
    }

    /// A rough measure of selectivity: a name counts for more than a mark such as `<shell>`.
    pub(super) fn strength(&self) -> usize {
        self.0.iter().map(|word| if word.starts_with('<') { 1 } else { 2 }).sum()
    }

    pub(super) fn spell(&self) -> String {
        if self.0.is_empty() { ALWAYS.to_owned() } else { self.0.join(" ") }
    }
}

fn is_storable(word: &str) -> bool {
    (1..=LONGEST_WORD).contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\|".contains(&byte))
}

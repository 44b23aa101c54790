//! A matcher's tree, and how it judges and remembers an event.
//!
//! Judging is read-only and may short-circuit. Remembering is a second pass that visits every
//! stateful condition, whatever its siblings returned.

use serde_json::Value as Json;

use super::builtin::{Builtin, secret_lines};
use super::command::CommandPattern;
use super::kinds::{EventKind, hides_commands};
use super::memory::{Memory, Slot};
use super::pattern::{Globs, Regexes};
use super::prose::prose;
use super::reading::ReadPattern;
use super::situation::Situation;
use super::verdict::Verdict;
use super::view::{EventView, Surroundings};
use super::write::{WritePattern, without_a_file};
use crate::event::{Action, Event, Kind, Status};

#[derive(Debug, Clone)]
#[allow(
    clippy::large_enum_variant,
    reason = "most conditions are tests, which a box would only slow"
)]
pub(super) enum Condition {
    Test(Test),
    Any(Vec<Condition>),
    All(Vec<Condition>),
    Not(Box<Condition>),
    After { earlier: Box<Condition>, since: Option<Box<Condition>>, slot: Slot },
    Over { counted: Box<Condition>, limit: u64, since: Option<Box<Condition>>, slot: Slot },
}

/// A leaf condition.
#[derive(Debug, Clone)]
pub(super) enum Test {
    Command(CommandPattern),
    Write(WritePattern),
    Read(ReadPattern),
    Event(EventKind),
    Tool(Globs),
    Input(String, Regexes),
    Role(Globs),
    Brief(Regexes),
    Reply(Regexes),
    Prose(Regexes),
    Prompt(Regexes),
    Result(Regexes),
    Builtin(&'static Builtin, Slot),
    Situation(Situation),
    /// In a duty, whether the call failed.
    Failed(bool),
    /// In a duty, what the call returned.
    Output(Regexes),
}

impl Condition {
    pub(super) fn judge(&self, view: EventView) -> Verdict {
        match self {
            Condition::Test(test) => test.judge(view),
            Condition::Any(parts) => Verdict::any(parts.iter().map(|part| part.judge(view))),
            Condition::All(parts) => judge_all(parts, view),
            Condition::Not(inner) => !inner.judge(view),
            Condition::After { earlier, since, slot } => {
                let remembered = view.memory.verdict(*slot);
                if view.position == 0 {
                    return remembered;
                }
                advance(remembered, earlier, since.as_deref(), view.before())
            }
            Condition::Over { counted, limit, since, slot } => counted
                .judge(view)
                .and(|| (count_before(since.as_deref(), *slot, view) >= *limit).into()),
        }
    }

    /// Updates the memory. Parents go first, so they see their children's state from before this
    /// event.
    pub(super) fn remember(&self, event: &Event, asked: &Surroundings, memory: &mut Memory) {
        let view = EventView::new(event, memory, asked);
        match self {
            Condition::After { .. } | Condition::Over { .. } if self.has_seen_the_call(view) => {}
            Condition::After { earlier, since, slot } => {
                let state = advance(memory.verdict(*slot), earlier, since.as_deref(), view);
                memory.set_verdict(*slot, state);
            }
            Condition::Over { counted, limit, since, slot } => {
                let before = count_before(since.as_deref(), *slot, view);
                let counts = view.effect.is_none() && counted.holds(view) == Verdict::Yes;
                memory.set_count(*slot, before.saturating_add(counts.into()).min(*limit));
            }
            Condition::Test(Test::Builtin(builtin, slot)) => builtin.remember(event, memory, *slot),
            _ => {}
        }
        for child in self.children() {
            child.remember(event, asked, memory);
        }
    }

    /// Whether the event is the effect of a call that was remembered before it ran. What `cargo fmt` writes does not
    /// undo that it ran.
    fn has_seen_the_call(&self, view: EventView) -> bool {
        let call = EventView { effect: None, ..view };
        view.finished().is_some() && self.children().any(|part| part.holds(call) != Verdict::No)
    }

    /// Whether its verdict depends on which command of a line is meant.
    fn reads_position(&self) -> bool {
        match self {
            Condition::After { .. } => true,
            Condition::Test(Test::Situation(situation)) => situation.names_a_branch(),
            _ => self.children().any(Condition::reads_position),
        }
    }

    pub(super) fn children(&self) -> impl Iterator<Item = &Condition> {
        let (parts, since): (&[Condition], _) = match self {
            Condition::Test(_) => (&[], None),
            Condition::Any(parts) | Condition::All(parts) => (parts, None),
            Condition::Not(inner) => (std::slice::from_ref(inner), None),
            Condition::After { earlier: inner, since, .. }
            | Condition::Over { counted: inner, since, .. } => {
                (std::slice::from_ref(inner), since.as_deref())
            }
        };
        parts.iter().chain(since)
    }
}

/// Judges an `All`. If its first part matches commands, the other parts get each one's position in turn, so that `after`
/// and `branch` can look at the earlier commands of the same line.
fn judge_all(parts: &[Condition], view: EventView) -> Verdict {
    /// Each position reads the line again, and a loop can make it thousands of commands long.
    const MOST_POSITIONS: usize = 64;
    let judge_at = |parts: &[Condition], position| {
        Verdict::all(parts.iter().map(|part| part.judge(EventView { position, ..view })))
    };
    if let [Condition::Test(Test::Command(pattern)), rest @ ..] = parts
        && !view.is_looking_back
    {
        let matching = view.commands(pattern).filter(|(_, it)| *it == Verdict::Yes);
        let mut positions = matching.map(|(position, _)| position);
        if let Some(first) = positions.next() {
            let later = if rest.iter().any(Condition::reads_position) { MOST_POSITIONS } else { 0 };
            let positions = [first].into_iter().chain(positions.take(later));
            return Verdict::any(positions.map(|position| judge_at(rest, position)));
        }
    }
    judge_at(parts, view.position)
}

/// The new state of an `after` condition: whether `earlier` has happened with no `since` after it.
fn advance(
    state: Verdict,
    earlier: &Condition,
    since: Option<&Condition>,
    view: EventView,
) -> Verdict {
    let reset = since.map_or(Verdict::No, |since| since.holds(view));
    match (earlier.holds(view), reset) {
        // One event matches both, and their order is unknown.
        (Verdict::Yes, Verdict::Yes) => Verdict::Unknown,
        (happened, _) => happened.max(state.min(!reset)),
    }
}

/// An event that may be a reset counts as one, so that the count is never too high.
fn count_before(since: Option<&Condition>, slot: Slot, view: EventView) -> u64 {
    let is_reset = since.is_some_and(|since| since.holds(view) != Verdict::No);
    if is_reset { 0 } else { view.memory.count(slot) }
}

impl Test {
    fn judge(&self, view: EventView) -> Verdict {
        let event = view.event;
        let matches = |regexes: &Regexes, text: Option<&str>| {
            Verdict::from(text.is_some_and(|text| regexes.matches(text)))
        };
        match (self, event.as_call().map(|call| &call.action)) {
            _ if event.is_past_commit() => self.judge_commit(event, None),
            (Test::Situation(situation), _) => situation.judge(view),
            // A change with no call does not say how it was made.
            _ if event.as_effect().is_some() && !self.is_about_a_file() => Verdict::Unknown,
            (Test::Command(pattern), _) => {
                Verdict::any(view.commands(pattern).map(|(_, verdict)| verdict))
                    .unless_hidden(hides_commands(event))
            }
            // Only commands have an order within one event.
            _ if view.is_looking_back => {
                Verdict::Unknown.min(self.judge(EventView { is_looking_back: false, ..view }))
            }
            (Test::Write(pattern), _) => pattern.judge(view),
            (Test::Event(EventKind::Write), _) if view.effect.is_some() => {
                view.file.is_some_and(|file| !file.file().is_undone()).into()
            }
            (Test::Builtin(..), _) if self.is_about_result() => match view.file {
                Some(file) => Verdict::of(secret_lines(file), |lines| !lines.is_empty()),
                None => without_a_file(view),
            },
            (Test::Failed(wanted), _) => {
                let status =
                    view.finished().map(|call| call.status).filter(|it| *it != Status::Unknown);
                Verdict::of(status, |status| (status == Status::Failed) == *wanted)
            }
            (Test::Output(regexes), _) => matches(regexes, view.finished().map(|it| &*it.output)),
            (Test::Read(pattern), _) => pattern.judge(event),
            (Test::Event(kind), _) => Verdict::from(kind.describes(event)).unless_hidden(
                matches!(kind, EventKind::Write | EventKind::Read) && hides_commands(event),
            ),
            (Test::Tool(globs), _) => {
                event.tool().is_some_and(|tool| globs.matches_name(tool)).into()
            }
            (Test::Input(key, regexes), _) => {
                let value = event.as_call().and_then(|call| call.input.get(key));
                value.is_some_and(|value| matches_json(regexes, value)).into()
            }
            (Test::Role(globs), Some(Action::Spawn { role, .. })) => {
                globs.matches_name(role.as_deref().unwrap_or(UNNAMED_ROLE)).into()
            }
            (Test::Brief(regexes), Some(Action::Spawn { brief, .. })) => {
                Verdict::of(brief.as_deref(), |brief| regexes.matches(brief))
            }
            (Test::Role(_) | Test::Brief(_), _) => Verdict::No,
            (Test::Reply(regexes), _) => matches(regexes, event.reply_text()),
            (Test::Prose(regexes), _) => {
                let prose = event.reply_text().map(|text| event.prose.get_or_init(|| prose(text)));
                matches(regexes, prose.map(String::as_str))
            }
            (Test::Prompt(regexes), _) => matches(regexes, event.prompt_text()),
            (Test::Result(regexes), _) => match event.kind() {
                Kind::Result { text, .. } => regexes.matches(text).into(),
                _ => Verdict::No,
            },
            (Test::Builtin(builtin, slot), _) => builtin.judge(event, view.memory.numbers(*slot)),
        }
    }
}

/// The role name that `spawn` matches when a subagent has no role.
const UNNAMED_ROLE: &str = "default";

/// A string is matched as it is, anything else as JSON.
fn matches_json(regexes: &Regexes, value: &Json) -> bool {
    match value {
        Json::String(text) => regexes.matches(text),
        _ => regexes.matches(&value.to_string()),
    }
}

//! Parses a matcher's table into a [`Condition`].
//!
//! Keys are read in a fixed order, so a matcher's memory is laid out alike from TOML and from the
//! lock file, which sorts them.

use super::builtin::Builtin;
use super::command::CommandPattern;
use super::condition::{Condition, Test};
use super::kinds::Sources;
use super::memory::Slot;
use super::pattern::{Globs, Regexes, each, items};
use super::reading::ReadPattern;
use super::situation::Situation;
use super::write::WritePattern;
use crate::document::{Node, Table};
use crate::finding::{Finding, Findings, quoted_list};

const DEEPEST: usize = 8;

const KEYS: [&str; 38] = [
    "shell",
    "flags",
    "without_flags",
    "argument",
    "operands",
    "env",
    "captured",
    "cwd",
    "failed",
    "path",
    "content",
    "removed",
    "was",
    "file",
    "change",
    "lines_over",
    "branch",
    "dirty",
    "installed",
    "read",
    "printed",
    "tool",
    "input",
    "spawn",
    "brief",
    "reply",
    "prose",
    "prompt",
    "result",
    "event",
    "builtin",
    "any",
    "all",
    "not",
    "after",
    "not_after",
    "since",
    "over",
];

/// Returns `None` if the table has any error, because the remaining keys alone would match too
/// much.
pub(super) fn read(node: &Node, findings: &mut Findings) -> Option<Condition> {
    let mut own = Findings::default();
    let condition = Reader::default().positive_matcher(node, &mut own);
    let is_sound = !own.has_errors();
    findings.append(own);
    condition.filter(|_| is_sound)
}

/// Reads a list of matchers, any of which is to hold. It has no memory, so it cannot look at earlier events.
pub(super) fn any_of(
    nodes: &[Node],
    dialect: Dialect,
    findings: &mut Findings,
) -> Option<Condition> {
    let parts = nodes.iter().map(|node| {
        let mut reader = Reader { dialect, ..Reader::default() };
        let read =
            if dialect == Dialect::Excuse { Reader::matcher } else { Reader::positive_matcher };
        let condition = read(&mut reader, node, findings)?;
        if condition.is_stateful() {
            let help = "remove `after`, `not_after`, `since` and `over`";
            findings.push(node.invalid("a duty keeps its own order of events", help));
        }
        Some(condition)
    });
    Vec::from_iter(parts).into_iter().collect::<Option<_>>().map(Condition::Any)
}

/// Where a matcher stands, which decides what some keys mean.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Dialect {
    #[default]
    Violation,
    /// `when` and `needs`, which see a call after it has returned.
    Duty,
    /// `unless`, which need not name a kind of event.
    Excuse,
}

#[derive(Default)]
struct Reader {
    dialect: Dialect,
    is_negated: bool,
    slots: usize,
    depth: usize,
}

impl Reader {
    /// Reads a matcher that must name a kind of event. One made only of `not` or `after` is an
    /// error.
    fn positive_matcher(&mut self, node: &Node, findings: &mut Findings) -> Option<Condition> {
        let condition = self.matcher(node, findings)?;
        if condition.sources() == Sources::ANY {
            findings.push(no_event_named(node));
            return None;
        }
        Some(condition)
    }

    fn matcher(&mut self, node: &Node, findings: &mut Findings) -> Option<Condition> {
        if self.depth == DEEPEST {
            let message = format!("matchers nest more than {DEEPEST} deep");
            findings.push(node.invalid(message, "flatten it, or write the detector in Rust"));
            return None;
        }
        let reported = findings.iter().count();
        let mut table = Table::open(node, &KEYS, findings);
        self.depth += 1;
        let mut parts = self.tests(&mut table);
        parts.extend(self.combinations(&mut table));
        // These come last, because they may take a process to answer.
        if Situation::KEYS.iter().any(|key| table.get(key).is_some()) {
            parts.push(Condition::Test(Test::Situation(Situation::read(&mut table))));
        }
        let condition = self.history(parts, &mut table);
        self.depth -= 1;
        // Skip the next check after an error, so that one mistake gives one finding.
        if findings.iter().count() > reported {
            return None;
        }
        findings.take(check_satisfiable(node, &condition))?;
        Some(condition)
    }

    fn tests(&mut self, table: &mut Table) -> Vec<Condition> {
        let has_any =
            |table: &Table, keys: &[&str]| keys.iter().any(|key| table.get(key).is_some());
        let is_duty = self.dialect == Dialect::Duty;
        let read_failed = |node: &Node| match is_duty {
            true => node.boolean(),
            false => {
                Err(node.invalid("a call is judged before it can fail", "use `failed` in a `duty`"))
            }
        };
        let tests = [
            has_any(table, &CommandPattern::KEYS)
                .then(|| Test::Command(CommandPattern::read(table))),
            table.optional("tool", Globs::read).map(Test::Tool),
            table.optional("spawn", Globs::read).map(Test::Role),
            has_any(table, &WritePattern::KEYS)
                .then(|| Test::Write(WritePattern::read(table, self.is_negated))),
            has_any(table, &ReadPattern::KEYS).then(|| Test::Read(ReadPattern::read(table))),
            table.optional("brief", Regexes::read).map(Test::Brief),
            table.optional("reply", Regexes::read).map(Test::Reply),
            table.optional("prose", Regexes::read).map(Test::Prose),
            table.optional("prompt", Regexes::read).map(Test::Prompt),
            table.optional("result", Regexes::read).map(if is_duty {
                Test::Output
            } else {
                Test::Result
            }),
            table.optional("failed", read_failed).map(Test::Failed),
        ];
        let inputs = table.optional("input", read_inputs).unwrap_or_default();
        let kinds =
            table.optional("event", |node| each(node, |kind| kind.keyword().map(Test::Event)));
        let builtins = table.optional("builtin", |node| {
            each(node, |name| Ok(Test::Builtin(Builtin::read(name)?, self.next_slot())))
        });
        let any_of =
            |tests: Vec<Test>| Condition::Any(tests.into_iter().map(Condition::Test).collect());
        let tests = tests.into_iter().flatten().chain(inputs).map(Condition::Test);
        tests.chain([kinds, builtins].into_iter().flatten().map(any_of)).collect()
    }

    fn combinations(&mut self, table: &mut Table) -> Vec<Condition> {
        let any = self.list(table, "any", Self::matcher).map(Condition::Any);
        let all = self.list(table, "all", Self::matcher).map(Condition::All);
        let was_negated = std::mem::replace(&mut self.is_negated, true);
        let not = self.any_of(table, "not", Self::matcher).map(Condition::Not);
        self.is_negated = was_negated;
        [any, all, not].into_iter().flatten().collect()
    }

    /// Combines `parts` with the keys about earlier events: `after`, `not_after`, `since` and
    /// `over`.
    fn history(&mut self, mut parts: Vec<Condition>, table: &mut Table) -> Condition {
        let mut after = |key| {
            let earlier = self.any_of(table, key, Self::positive_matcher)?;
            // `since` is read once per use, because each copy may need its own memory slots.
            let since = self.any_of(table, "since", Self::positive_matcher);
            Some(Condition::After { earlier, since, slot: self.next_slot() })
        };
        parts.extend(after("after"));
        parts.extend(after("not_after").map(|after| Condition::Not(Box::new(after))));
        if let Some(since) = table.get("since")
            && !["after", "not_after", "over"].iter().any(|key| table.mentions(key))
        {
            let help = "add `after`, `not_after` or `over`, or remove `since`";
            table.findings.push(since.invalid("`since` has nothing to reset", help));
        }
        let condition = Condition::All(parts);
        let Some(limit) = table.optional("over", Node::count) else { return condition };
        if condition.sources() == Sources::ANY && !table.findings.has_errors() {
            table.findings.push(no_event_named(table.node()));
        }
        let since = self.any_of(table, "since", Self::positive_matcher);
        Condition::Over {
            counted: Box::new(condition),
            limit: limit as u64,
            since,
            slot: self.next_slot(),
        }
    }

    fn any_of(&mut self, table: &mut Table, key: &str, read: Read) -> Option<Box<Condition>> {
        self.list(table, key, read).map(|parts| Box::new(Condition::Any(parts)))
    }

    fn list(&mut self, table: &mut Table, key: &str, read: Read) -> Option<Vec<Condition>> {
        let nodes = table.optional(key, items)?;
        Some(nodes.iter().filter_map(|node| read(self, node, table.findings)).collect())
    }

    fn next_slot(&mut self) -> Slot {
        self.slots += 1;
        Slot(self.slots - 1)
    }
}

type Read = fn(&mut Reader, &Node, &mut Findings) -> Option<Condition>;

fn read_inputs(node: &Node) -> Result<Vec<Test>, Finding> {
    match node.entries()? {
        [] => Err(node.invalid("`input` names no argument", "write `input = { name = 'regex' }`")),
        entries => entries
            .iter()
            .map(|(key, value)| Ok(Test::Input(key.text.clone(), Regexes::read(value)?)))
            .collect(),
    }
}

fn check_satisfiable(node: &Node, condition: &Condition) -> Result<(), Finding> {
    let keys = || node.entries().unwrap_or_default().iter().map(|(key, _)| key.text.as_str());
    if keys().next().is_none() {
        return Err(
            node.invalid("this matcher is empty", "add a key, such as `shell = \"git push\"`")
        );
    }
    if condition.sources() == Sources::NONE {
        return Err(node.invalid(
            format!("no single event can satisfy {}", quoted_list(keys())),
            "use `any = [{ … }, { … }]` for either, or `after = { … }` for one after the other",
        ));
    }
    Ok(())
}

fn no_event_named(node: &Node) -> Finding {
    node.invalid(
        "this matcher does not say which events it is about",
        "add a key such as `shell`, `path`, `tool`, `reply` or `event`",
    )
}

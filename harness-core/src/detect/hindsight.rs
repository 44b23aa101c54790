//! What can be told of a rule once the session is gone, and only a transcript, a diff or a commit's message is left.

use super::condition::{Condition, Test};
use super::pattern::Regexes;
use super::verdict::Verdict;
use crate::event::Event;

impl Condition {
    /// Whether some session satisfies it by its calls alone, with no look at the files or the machine.
    pub(super) fn shows_in_a_transcript(&self) -> bool {
        let leaf = |test: &Test, wanted| match test {
            Test::Write(pattern) if pattern.needs_the_file_before() => Verdict::Unknown,
            Test::Situation(situation) if situation.needs_the_machine() => Verdict::Unknown,
            _ => wanted,
        };
        self.at_best(Verdict::Yes, &leaf) == Verdict::Yes
    }

    /// Whether it asks for the branch, of this event or of an earlier one.
    pub(super) fn asks_for_the_branch(&self) -> bool {
        matches!(self, Condition::Test(Test::Situation(it)) if it.names_a_branch())
            || self.children().any(Condition::asks_for_the_branch)
    }

    /// Whether some diff satisfies it, with no word of the call that made it.
    pub(super) fn shows_in_a_diff(&self) -> bool {
        let leaf = |test: &Test, wanted| match test {
            Test::Situation(_) => wanted,
            _ if test.is_about_a_file() => wanted,
            _ => Verdict::Unknown,
        };
        self.at_best(Verdict::Yes, &leaf) == Verdict::Yes
    }

    /// Whether it is about `git commit`, and the message alone can decide it.
    pub(super) fn shows_in_a_message(&self) -> bool {
        let commit = Event::commit("");
        let leaf = |test: &Test, wanted| test.judge_commit(&commit, Some(wanted));
        self.has(Test::names_a_commit)
            && self.at_best(Verdict::Yes, &leaf) == Verdict::Yes
            && self.at_best(Verdict::No, &leaf) != Verdict::Yes
    }

    /// The verdict that is nearest to `wanted`, given how near each test can come to one.
    fn at_best(&self, wanted: Verdict, leaf: &dyn Fn(&Test, Verdict) -> Verdict) -> Verdict {
        let parts = self.children().map(|part| part.at_best(wanted, leaf));
        match self {
            Condition::Test(test) => leaf(test, wanted),
            Condition::Any(_) => Verdict::any(parts),
            Condition::All(_) => Verdict::all(parts),
            Condition::Not(inner) => !inner.at_best(!wanted, leaf),
            Condition::After { earlier: inner, .. } | Condition::Over { counted: inner, .. } => {
                inner.at_best(wanted, leaf)
            }
        }
    }
}

impl Test {
    /// Its verdict on an [`Event::commit`]. `assumed` stands for whatever depends on the message.
    pub(super) fn judge_commit(&self, commit: &Event, assumed: Option<Verdict>) -> Verdict {
        let (Some(command), Some(line)) = (commit.commands().next(), commit.shell_line()) else {
            return Verdict::Unknown;
        };
        let message = command.flag_values(&["-m"]).next().unwrap_or_default();
        match self {
            Test::Command(pattern) => {
                pattern.judge_commit(command).and(|| match pattern.argument() {
                    None => Verdict::Yes,
                    Some(regexes) if regexes.mention_a_flag() => Verdict::Unknown,
                    Some(regexes) => assumed.unwrap_or_else(|| judge_argument(regexes, message)),
                })
            }
            Test::Input(key, regexes) if key == "command" && !regexes.mention_a_flag() => {
                match regexes.matches("git commit -m ''") {
                    true => Verdict::Yes,
                    false => assumed.unwrap_or_else(|| regexes.matches(line).into()),
                }
            }
            Test::Builtin(builtin, _) if builtin.is_about_a_commit() => {
                let assumed = assumed.filter(|_| builtin.tests_a_message());
                assumed.unwrap_or_else(|| builtin.judge(commit, &[]))
            }
            Test::Event(kind) => kind.describes(commit).into(),
            Test::Tool(globs) => commit.tool().is_some_and(|it| globs.matches_name(it)).into(),
            _ => Verdict::Unknown,
        }
    }

    fn names_a_commit(&self) -> bool {
        match self {
            Test::Command(pattern) => pattern.names_a_commit(),
            Test::Input(_, regexes) => regexes.sources().any(|it| it.contains("commit")),
            Test::Builtin(builtin, _) => builtin.is_about_a_commit(),
            _ => false,
        }
    }
}

/// Each paragraph may have been an argument of its own.
fn judge_argument(regexes: &Regexes, message: &str) -> Verdict {
    Verdict::from(regexes.matches(message))
        .unless_hidden(message.split("\n\n").any(|paragraph| regexes.matches(paragraph)))
}

impl Regexes {
    /// Whether one of them looks for a flag, such as `--amend` or `^-s$`, which no commit records.
    fn mention_a_flag(&self) -> bool {
        self.sources().any(|source| {
            source.match_indices('-').any(|(at, _)| {
                let before = source[..at].trim_end_matches(['+', '*']);
                let starts_a_word = before.is_empty()
                    || before.ends_with([' ', '^', '|', '(', ':', '-'])
                    || before.ends_with(r"\s");
                starts_a_word && source[at + 1..].starts_with(char::is_alphabetic)
            })
        })
    }
}

//! The three ways in which a detector can say that its rule is broken.

use super::breach::Breach;
use super::condition::{Condition, Test};
use super::duty::{Duty, Owed};
use super::matcher::{Matcher, Reads};
use super::memory::Memory;
use super::run::Linter;
use super::view::Surroundings;
use crate::change::Change;
use crate::document::Node;
use crate::event::Event;
use crate::finding::Findings;
use crate::keyword::keywords;

keywords! {
    /// The key under which a [`Criterion`] is written.
    pub enum CriterionKey {
        /// A [`Matcher`].
        Violation = "violation",
        /// A [`Duty`].
        Duty = "duty",
        /// A [`Linter`].
        Run = "run",
    }
}

/// What breaks a rule.
#[derive(Debug, Clone)]
#[allow(
    clippy::large_enum_variant,
    reason = "most criteria are matchers, which a box would only slow"
)]
pub enum Criterion {
    /// An event that this describes.
    Matcher(Matcher),
    /// Stopping, committing or pushing with this unmet.
    Duty(Box<Duty>),
    /// A change that this command objects to.
    Run(Linter),
}

impl Criterion {
    /// Reads the value of `key`; `None` means that a finding says why not.
    pub fn read(key: CriterionKey, node: &Node, findings: &mut Findings) -> Option<Criterion> {
        let mut own = Findings::default();
        let criterion = match key {
            CriterionKey::Violation => Matcher::read(node, &mut own).map(Criterion::Matcher),
            CriterionKey::Duty => {
                Duty::read(node, &mut own).map(|it| Criterion::Duty(Box::new(it)))
            }
            CriterionKey::Run => Linter::read(node, &mut own).map(Criterion::Run),
        };
        // With a key left out for its mistake, the others alone would match too much.
        let is_sound = !own.has_errors();
        findings.append(own);
        criterion.filter(|_| is_sound)
    }

    /// The key under which it is written.
    pub fn key(&self) -> CriterionKey {
        match self {
            Criterion::Matcher(_) => CriterionKey::Violation,
            Criterion::Duty(_) => CriterionKey::Duty,
            Criterion::Run(_) => CriterionKey::Run,
        }
    }

    /// The matcher, if it is one.
    pub fn as_matcher(&self) -> Option<&Matcher> {
        match self {
            Criterion::Matcher(matcher) => Some(matcher),
            _ => None,
        }
    }

    /// Whether it is about files that change, so that the working tree can show it broken.
    pub fn watches_files(&self) -> bool {
        self.as_matcher().is_none_or(Matcher::watches_files)
    }

    /// Whether a diff alone can show it broken, with no word of who made it, or how.
    pub fn judges_a_diff(&self) -> bool {
        match self {
            Criterion::Matcher(matcher) => {
                matcher.is_about_result() && matcher.condition.shows_in_a_diff()
            }
            Criterion::Duty(duty) => duty.is_about_files(),
            Criterion::Run(_) => true,
        }
    }

    /// Whether a transcript can show it broken.
    pub fn judges_a_transcript(&self) -> bool {
        match self {
            Criterion::Matcher(matcher) => matcher.condition.shows_in_a_transcript(),
            Criterion::Duty(duty) => duty.conditions().all(Condition::shows_in_a_transcript),
            Criterion::Run(_) => false,
        }
    }

    /// Whether an [`Event::commit`] can show it broken.
    pub fn judges_a_message(&self) -> bool {
        self.as_matcher().is_some_and(|it| !it.is_stateful() && it.condition.shows_in_a_message())
    }

    /// Whether it objects to a credentials file in the repository, which an [`Event::staging`] shows it.
    pub fn judges_an_added_file(&self) -> bool {
        let does =
            |test: &Test| matches!(test, Test::Builtin(it, _) if it.finds_credentials_files());
        self.as_matcher().is_some_and(|it| !it.is_stateful() && it.condition.has(does))
    }

    /// The files of `change` that concern it, and that it cannot judge since they are no text.
    pub fn undecided(&self, change: &Change) -> Change {
        match self {
            Criterion::Matcher(matcher) => matcher.undecided(change),
            Criterion::Duty(duty) => duty.undecided(change),
            Criterion::Run(linter) => change.narrowed(|file| linter.must_skip(file)),
        }
    }

    /// Whether earlier events matter.
    pub fn is_stateful(&self) -> bool {
        matches!(self, Criterion::Duty(_)) || self.as_matcher().is_some_and(Matcher::is_stateful)
    }

    /// The kinds of event that it must be shown.
    pub fn reads(&self) -> Reads {
        match self {
            Criterion::Matcher(matcher) => matcher.reads(),
            Criterion::Duty(duty) => {
                let due = Reads { calls: true, replies: true, ..Reads::default() };
                duty.conditions().map(|condition| condition.reads()).fold(due, Reads::union)
            }
            Criterion::Run(_) => Reads::default(),
        }
    }

    /// As [`Matcher::triggers`], without the occasions to look at the working tree.
    pub fn triggers(&self) -> Vec<String> {
        match self {
            Criterion::Matcher(matcher) => matcher.triggers(),
            Criterion::Duty(duty) => duty.triggers(),
            Criterion::Run(_) => Vec::new(),
        }
    }

    /// Shows it `event`, of which `in_scope` is the part that the rule `rule` is about.
    ///
    /// Returns where the rule is broken, which is nowhere if it applied and was kept.
    pub(crate) fn observe(
        &self,
        rule: &str,
        event: &Event,
        in_scope: Option<&Event>,
        asked: &Surroundings,
        memory: &mut Memory,
        owed: &mut Owed,
    ) -> Option<Vec<Breach>> {
        match self {
            Criterion::Matcher(matcher) => {
                Some(matcher.breaches(rule, in_scope?, asked, memory)).filter(|it| !it.is_empty())
            }
            Criterion::Duty(duty) => duty.observe(event, in_scope, asked, owed),
            Criterion::Run(linter) => linter.breaches(rule, &in_scope?.as_effect()?.change, asked),
        }
    }
}

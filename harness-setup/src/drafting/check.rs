//! One drafted detector, and the proof that it does what its examples say.

use harness_core::check::check_examples;
use harness_core::detect::Detector;
use harness_core::document::{Node, Table};
use harness_core::event::Event;
use harness_core::finding::{Findings, Span};
use harness_core::judge::{Context, Memories, Rule, Scope, Violation, judge};
use serde_json::Value as Json;

/// A detector's table, and the words from which its rule gets an id.
pub(crate) struct Check {
    pub(crate) name: String,
    pub(crate) table: Json,
}

impl Check {
    /// Its `violation` or its `duty`.
    pub(crate) fn criterion(&self) -> &Json {
        self.table.get("duty").unwrap_or(&self.table["violation"])
    }

    /// Whether it is valid, and agrees with its examples.
    pub(super) fn is_proved(&self) -> bool {
        let mut findings = Findings::default();
        self.detector().is_some_and(|detector| {
            check_examples("", &detector, &mut findings);
            !findings.has_errors()
        })
    }

    /// Those of `lines` that it would hold.
    pub(super) fn holds<'a>(&self, lines: &[&'a str]) -> Vec<&'a str> {
        let Some(detector) = self.detector().filter(|it| it.violation.as_matcher().is_some())
        else {
            return Vec::new();
        };
        let (scope, violation) = (&Scope::default(), Violation::Declared(&detector.violation));
        let rule = Rule { id: "", scope, violation, opportunity: None };
        let is_held = |line: &&str| {
            judge(&rule, &Event::shell(line), &Context::UNKNOWN, &mut Memories::default())
                .is_broken()
        };
        lines.iter().copied().filter(is_held).collect()
    }

    fn detector(&self) -> Option<Detector> {
        let (node, mut findings) =
            (Node::from_json(&self.table, &Span::file("")), Findings::default());
        let detector = Detector::read(&mut Table::open(&node, &Detector::KEYS, &mut findings));
        detector.filter(|_| !findings.has_errors())
    }
}

/// A lone value needs no brackets.
pub(super) fn one_or_many(mut values: Vec<String>) -> Json {
    if values.len() == 1 { values.remove(0).into() } else { values.into() }
}

pub(super) fn distinct(values: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    values.into_iter().filter(|value| seen.insert(value.clone())).collect()
}

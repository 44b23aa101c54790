//! One drafted detector, and the proof that it does what its examples say.

use harness_core::check::check_examples;
use harness_core::detect::Detector;
use harness_core::document::{Node, Table};
use harness_core::event::Event;
use harness_core::finding::{Findings, Span};
use harness_core::judge::{Context, Memories, Rule, Scope, Violation, judge};
use serde_json::{Value as Json, json};

use super::phrases::PHRASES;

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

    /// Whether it is a duty that a change to any code makes due.
    pub(super) fn is_gate(&self) -> bool {
        self.table["duty"]["when"]["path"] == json!(PHRASES.files["not_prose"])
    }

    /// Whether it is valid, and agrees with its examples.
    pub(super) fn is_proved(&self) -> bool {
        let mut findings = Findings::default();
        self.detector().is_some_and(|detector| {
            check_examples("", &detector, &mut findings);
            !findings.has_errors()
        })
    }

    /// Whether it makes `other` needless.
    pub(super) fn covers(&self, other: &Check) -> bool {
        let examples = other.table["fires"].as_array().into_iter().flatten();
        let lines = Vec::from_iter(examples.filter_map(|it| it.as_str()));
        self.criterion() == other.criterion() || !lines.is_empty() && self.holds(&lines) == lines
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

/// The table of `duty`, which the event `change` arms, and which the event `done` meets before `due`.
pub(super) fn duty_table(mut duty: Json, change: Json, done: Json, due: &[&str]) -> Json {
    let (mut fires, mut quiet) = (vec![change.clone()], vec![change, done]);
    if let Some(first) = due.first().filter(|it| **it != "stop") {
        let act = json!(if *first == "push" { "git push" } else { "git commit -m 'fix: a'" });
        fires.push(act.clone());
        quiet.push(act);
    }
    if due != ["stop"] {
        duty["before"] = one_or_many(due.iter().map(|it| (*it).to_owned()).collect());
    }
    json!({ "duty": duty, "fires": [fires], "quiet": [quiet] })
}

/// A lone value needs no brackets.
pub(super) fn one_or_many<T: Into<Json>>(mut values: Vec<T>) -> Json {
    if values.len() == 1 { values.remove(0).into() } else { values.into() }
}

pub(super) fn distinct(values: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    values.into_iter().filter(|value| seen.insert(value.clone())).collect()
}

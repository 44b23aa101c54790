//! Reads rules and detectors.

use super::config::read_folder_outside;
use super::{read_line, read_prose, read_string, stance::read_condition};
use crate::detect::{CriterionKey, Detector, Examples, Matcher};
use crate::document::{Node, Spanned, Table, Value};
use crate::finding::{Finding, Lint};
use crate::keyword::Keyword;
use crate::model::{Declaration, DetectorUse, Logic, Measure, NamedDetector, Policy, Rule};

pub(super) const RULE_KEYS: &[&str] = &[
    "text",
    "expand",
    "skill",
    "paths",
    "directory",
    "order",
    "heading",
    "enforce",
    "detector",
    "opt_out",
    "reviewed",
];
pub(super) const DETECTOR_KEYS: &[&str] =
    &["description", "when", "violation", "duty", "run", "opportunity", "fires", "quiet"];

pub(super) fn read_rule(table: &mut Table, declaration: &Declaration) -> Option<Rule> {
    let text = read_prose(table);
    let skill = table.optional("skill", Node::spanned);
    let paths = table.list("paths", read_glob);
    // `templates/` is allowed, because many projects keep web templates there and have rules on
    // them.
    let directory = table
        .optional("directory", |node| read_folder_outside(node, &["primitives"]))
        .filter(|folder| !folder.is_empty());
    let order = table.optional("order", Node::integer).unwrap_or_default();
    let allows_heading = table.optional("heading", Node::boolean).unwrap_or(true);
    let opts_out = table.mentions("opt_out");
    let is_reviewed = table.optional("reviewed", |node| {
        let stray =
            || node.invalid("`reviewed` is about an opt-out, and there is none", "remove it");
        if opts_out { node.boolean() } else { Err(stray()) }
    });
    let enforce = table.optional("enforce", Node::keyword);
    check_measure(table, declaration);
    // Keep a rule with an invalid measure, so that its text still counts toward the caps.
    let measure = match table.get("opt_out").and_then(|node| node.string().ok()) {
        Some(reason) if table.get("detector").is_none() => {
            Measure::OptOut(reason.trim().to_owned())
        }
        _ => Measure::Detectors(read_detectors(table, declaration)),
    };
    let is_reviewed = is_reviewed.unwrap_or(true);
    Some(Rule {
        text: text?,
        skill,
        paths,
        directory,
        order,
        allows_heading,
        enforce,
        measure,
        is_reviewed,
    })
}

pub(super) fn read_detector(table: &mut Table, declaration: &Declaration) -> Option<NamedDetector> {
    table.optional("description", read_line);
    let when = table.optional("when", read_condition).unwrap_or_default();
    let logic = match &declaration.function {
        Some(function) => read_function(table, function),
        None => read_matcher(table)?,
    };
    Some(NamedDetector { when, logic })
}

pub(super) fn read_policy(table: &mut Table, declaration: &Declaration) -> Option<Policy> {
    if declaration.function.is_none() {
        let help = "write a function with `#[harness::policy]`, or make this a rule";
        let message = "a policy is Rust code";
        table.findings.report(Lint::UnsupportedItem, &declaration.span, message, help);
    }
    Some(Policy { function: declaration.function.as_ref()?.text.clone() })
}

/// Checks that a rule has either a detector or an opt-out with a reason.
fn check_measure(table: &mut Table, declaration: &Declaration) {
    let id = &declaration.key.id;
    let is_empty_list = |node: &Node| node.one_or_many().is_empty();
    let has_detector = declaration.function.is_some()
        || (table.mentions("detector") && !table.get("detector").is_some_and(is_empty_list));
    if let Some(opt_out) = table.get("opt_out") {
        if has_detector {
            let message = format!("rule `{id}` has both a detector and an opt-out");
            let help = "remove `opt_out`, or the detector";
            table.findings.report(Lint::DetectorWithOptOut, &opt_out.span, message, help);
        } else if table
            .findings
            .take(opt_out.string())
            .is_some_and(|reason| reason.trim().is_empty())
        {
            let message = format!("rule `{id}` opts out with a blank reason");
            let help = "say in `opt_out` why no detector can exist";
            table.findings.report(Lint::BlankOptOut, &opt_out.span, message, help);
        }
    } else if !has_detector && !table.mentions("opt_out") {
        let message = format!("rule `{id}` has neither a detector nor an opt-out");
        let help = "give it a `detector`, or say in `opt_out` why none can exist";
        table.findings.report(Lint::RuleWithoutDetector, &declaration.span, message, help);
    }
    if let Some(enforce) = table.get("enforce").filter(|_| !has_detector) {
        let message = format!("rule `{id}` is enforced, but has no detector to enforce it with");
        let help = "give it a `detector`, or remove `enforce`";
        table.findings.report(Lint::EnforceWithoutDetector, &enforce.span, message, help);
    }
}

fn read_detectors(table: &mut Table, declaration: &Declaration) -> Vec<DetectorUse> {
    let own = declaration.function.as_ref().map(|function| read_function(table, function));
    let listed = table.each("detector", |node, findings| match &node.value {
        // A Rust detector goes by its function's name as well as by its id.
        Value::String(name) => Some(DetectorUse::Named(Spanned {
            text: name.replace('_', "-"),
            span: node.span.clone(),
        })),
        _ => read_matcher(&mut Table::open(node, &Detector::KEYS, findings))
            .map(|logic| DetectorUse::Own(Box::new(logic))),
    });
    own.map(|logic| DetectorUse::Own(Box::new(logic))).into_iter().chain(listed).collect()
}

fn read_matcher(table: &mut Table) -> Option<Logic> {
    let detector = Box::new(Detector::read(table)?);
    let written = table.get(detector.violation.key().word())?.clone();
    Some(Logic::Matcher { detector, written })
}

fn read_function(table: &mut Table, function: &Spanned) -> Logic {
    for (key, node) in CriterionKey::words()
        .filter_map(|key| Some((key, table.node().get(key)?)))
        .collect::<Vec<_>>()
    {
        let message = "the function already says what a violation is";
        table.findings.push(node.invalid(message, format!("remove `{key}`")));
    }
    let opportunity = table.get("opportunity").and_then(|it| Matcher::read(it, table.findings));
    let opportunity = opportunity.map(Box::new);
    Logic::Function { name: function.text.clone(), opportunity, examples: Examples::read(table) }
}

pub(super) fn read_glob(node: &Node) -> Result<String, Finding> {
    let glob = read_string(node)?;
    match fast_glob::validate(&glob) {
        Ok(()) => Ok(glob),
        Err(error) => Err(node.invalid(
            format!("`{glob}` is not a glob: {error}"),
            "write one such as `src/**/*.rs`",
        )),
    }
}

//! Reads `[engines]`, and the keys of a skill that the engines use.

use super::read_line;
use crate::document::{Node, Spanned, Table, Value};
use crate::finding::{Finding, Findings};
use crate::model::{Cause, Limits, Routing};

const LIMIT_KEYS: &[&str] = &[
    "call_timeout",
    "run_timeout",
    "iterations",
    "output_tokens",
    "effort",
    "run_budget",
    "day_budget",
];

pub(super) fn read_limits(node: &Node, findings: &mut Findings) -> Limits {
    let mut table = Table::open(node, LIMIT_KEYS, findings);
    let usual = Limits::default();
    let seconds = |node: &Node| read_number(node, 0.001, 3600.0, "seconds");
    let dollars = |node: &Node| read_number(node, 0.0, 1_000_000.0, "dollars");
    let count = |most: f64, unit: &'static str| {
        move |node: &Node| read_number(node, 1.0, most, unit).and(node.count()).map(|it| it as u64)
    };
    Limits {
        call_timeout: table.optional("call_timeout", seconds).unwrap_or(usual.call_timeout),
        run_timeout: table.optional("run_timeout", seconds).unwrap_or(usual.run_timeout),
        iterations: table.optional("iterations", count(100.0, "calls")).unwrap_or(usual.iterations),
        output_tokens: table
            .optional("output_tokens", count(1_000_000.0, "tokens"))
            .unwrap_or(usual.output_tokens),
        effort: table.optional("effort", Node::keyword).unwrap_or(usual.effort),
        run_budget: table.optional("run_budget", dollars).unwrap_or(usual.run_budget),
        day_budget: table.optional("day_budget", dollars).unwrap_or(usual.day_budget),
    }
}

fn read_number(node: &Node, least: f64, most: f64, unit: &str) -> Result<f64, Finding> {
    let help = format!("use {least} to {most} {unit}, without quotes");
    let number = match node.value {
        Value::Integer(number) => number as f64,
        Value::Float(number) => number,
        _ => return Err(node.invalid("expected a number", help)),
    };
    let fits = (least..=most).contains(&number);
    fits.then_some(number).ok_or_else(|| node.invalid(format!("{number} is out of range"), help))
}

pub(super) fn read_routing(table: &mut Table) -> Routing {
    let causes = table.optional("causes", Node::entries).unwrap_or_default();
    let causes = causes.iter().filter_map(|(id, node)| read_cause(id, node, table.findings));
    Routing { causes: causes.collect(), handles: table.list("handles", read_line) }
}

fn read_cause(id: &Spanned, node: &Node, findings: &mut Findings) -> Option<Cause<Spanned>> {
    let mut table = Table::open(node, &["description", "requires"], findings);
    let requires = table.list("requires", Node::spanned);
    let description = table.required("description", read_line)?.text;
    Some(Cause { id: id.text.clone(), description, requires })
}

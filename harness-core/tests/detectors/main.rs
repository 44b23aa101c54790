//! Detectors from the outside: TOML and events in, hits and findings out.

#![cfg(test)]

mod changes;
mod findings;
mod matching;
mod secrets;
mod stock;
mod triggers;

use harness_core::detect::{Example, Matcher};
use harness_core::document::{Node, parse_toml};
use harness_core::event::Event;
use harness_core::finding::Findings;

fn node(value: &str) -> Node {
    parse_toml("test.toml", &format!("value = {value}")).unwrap().get("value").unwrap().clone()
}

fn events(example: &str) -> Vec<Event> {
    let mut findings = Findings::default();
    Example::read(&node(example), &mut findings)
        .unwrap_or_else(|| panic!("{findings:?}"))
        .events()
        .cloned()
        .collect()
}

fn matcher(table: &str) -> Matcher {
    let mut findings = Findings::default();
    Matcher::read(&node(table), &mut findings).unwrap_or_else(|| panic!("{table}: {findings:?}"))
}

//! What the macros' expansions need. No part of the public API.

use std::process::ExitCode;

use harness_core::detect::Example;
use harness_core::document::Node;
use harness_core::event::Event;
use harness_core::finding::{Findings, Span};
pub use harness_runtime::registry::Function;
pub use linkme;

/// Every annotated function of the crates linked into this binary.
#[linkme::distributed_slice]
pub static FUNCTIONS: [Function];

/// Runs the command line. `scanned` names the functions that the build saw.
pub fn main(scanned: &[&str], _toolset: &str) -> ExitCode {
    crate::cli::main(&FUNCTIONS, scanned)
}

/// The body of the test for one `fires` or `quiet` example, given as JSON.
#[track_caller]
pub fn assert_example(detect: fn(&Event) -> bool, example: &str, must_fire: bool) {
    let json = serde_json::from_str(example).expect("the macro wrote valid JSON");
    let node = Node::from_json(&json, &Span::file(""));
    let example =
        Example::read(&node, &mut Findings::default()).expect("the macro checked the example");
    let outcome = if must_fire { "does not fire on its `fires`" } else { "fires on its `quiet`" };
    assert!(
        example.events().iter().any(detect) == must_fire,
        "[failing-example] the detector {outcome} example {example}; help: fix the function, or the example"
    );
}

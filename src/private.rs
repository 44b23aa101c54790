//! What the macros' expansions need. No part of the public API.

use std::process::ExitCode;

use harness_core::detect::Example;
use harness_core::document::Node;
use harness_core::finding::{Findings, Span};
pub use harness_core::function::Violations;
use harness_core::judge::{Violation, fires_on};
pub use harness_core::registry::Function;
#[cfg(feature = "tools")]
pub use harness_tools::engine::{Diagnoser, LinkedDiagnoser, LinkedIntake, diagnose, load};
#[cfg(feature = "tools")]
pub use harness_tools::registry::{Code, LinkedTool, Tables, to_output};
pub use linkme;

pub use crate::__with_tools as with_tools;
#[cfg(feature = "runtime")]
use crate::cli::main as command_line;

/// Every annotated function of the crates linked into this binary.
#[linkme::distributed_slice]
pub static FUNCTIONS: [Function];

/// Every tool of those crates.
#[cfg(feature = "tools")]
#[linkme::distributed_slice]
pub static TOOLS: [LinkedTool];

/// The tables of each of those crates.
#[cfg(feature = "tools")]
#[linkme::distributed_slice]
pub static TABLES: [Tables];

/// The intake of each surface that has one.
#[cfg(feature = "tools")]
#[linkme::distributed_slice]
pub static INTAKES: [LinkedIntake];

/// The diagnoser of each skill that has one.
#[cfg(feature = "tools")]
#[linkme::distributed_slice]
pub static DIAGNOSERS: [LinkedDiagnoser];

/// Marks the intake of the surface whose name has this digest.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the intake of this skill's surface",
    note = "take the type whose `impl Intake` has `#[harness::intake]` with that surface"
)]
pub trait IntakeOf<const SURFACE: u64> {}

#[cfg(feature = "tools")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_tools {
    ($($item:tt)*) => { const _: () = { $($item)* }; };
}

#[cfg(not(feature = "tools"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_tools {
    ($($item:tt)*) => {
        ::core::compile_error!(
            "this attribute needs the `tools` feature of `harness`\n\
             help: under `[dependencies]`, give `harness` `features = [\"tools\"]`"
        );
    };
}

/// Evaluates, or runs the command line. `scanned` names the functions that the build saw, and `toolset` is its JSON.
pub fn main(scanned: &[&str], toolset: &'static str) -> ExitCode {
    harness_core::evaluator::serve(&FUNCTIONS)
        .unwrap_or_else(|| command_line(&FUNCTIONS, scanned, toolset))
}

#[cfg(not(feature = "runtime"))]
fn command_line(_: &[Function], _: &[&str], _: &str) -> ExitCode {
    eprintln!(
        "error: this binary only runs its crate's rules, for the `harness` on PATH\n\
         help: run `harness` itself, or give the dependency `features = [\"runtime\"]`"
    );
    ExitCode::from(2)
}

/// The body of the test for one `fires` or `quiet` example, given as JSON.
#[track_caller]
pub fn assert_example(id: &str, function: &Function, example: &str, must_fire: bool) {
    let json = serde_json::from_str(example).expect("the macro wrote valid JSON");
    let node = Node::from_json(&json, &Span::file(""));
    let example =
        Example::read(&node, &mut Findings::default()).expect("the macro checked the example");
    let outcome = if must_fire { "does not fire on its `fires`" } else { "fires on its `quiet`" };
    assert!(
        fires_on(id, Violation::Function(function), &example) == must_fire,
        "[failing-example] the detector {outcome} example {example}; help: fix the function, or the example"
    );
}

//! The command line. Each command parses its flags, calls a library and prints; none decides anything.

#[cfg(feature = "tools")]
mod accounts;
mod annotation;
mod approvals;
mod audit;
mod backtest;
mod bmad;
mod catalog;
mod check;
mod commands;
mod completions;
mod config;
mod database;
mod diff;
mod doctor;
mod enforce;
#[cfg(feature = "tools")]
mod engines;
mod experiments;
mod explain;
mod filter_output;
mod generate;
mod grade;
mod help;
mod import;
mod init;
mod lint;
#[cfg(feature = "tools")]
mod listen;
mod manual;
#[cfg(feature = "tools")]
mod mcp;
mod new;
mod origin;
mod pages;
mod pointer;
mod policy;
mod project;
mod qualify;
mod report;
mod role;
mod rollback;
mod schema;
#[cfg(feature = "tools")]
mod serve;
mod stances;
mod sync;
mod task;
mod toolbox;
#[cfg(feature = "tools")]
mod tools;
mod trust;
mod uninstall;
mod update;
mod usage;
mod validity;
mod values;
mod watch;
mod why;

use std::env;
use std::process::ExitCode;

use harness_adapters::port::Adapter;
use harness_adapters::runtimes;
use harness_core::registry::Function;
use harness_hook::Installation;
use harness_hook::coordinator;
use harness_store::Connector;

use self::pointer::Pointer;
use self::report::Failure;

#[cfg(feature = "tools")]
const POSTGRES: Option<Connector> = Some(harness_tools::postgres::connect);
#[cfg(not(feature = "tools"))]
const POSTGRES: Option<Connector> = None;

pub(crate) fn main(
    functions: &'static [Function],
    scanned: &[&str],
    toolset: &'static str,
) -> ExitCode {
    let installation = Installation { stock: crate::STOCK, functions, toolset, postgres: POSTGRES };
    // The hook runs before every tool call, so it does not wait for the argument parser to be built.
    if let [command, runtime, event] = Vec::from_iter(env::args_os().skip(1)).as_slice()
        && command == "hook"
        && let (Some(adapter), Some(event)) =
            (runtime.to_str().and_then(runtimes::by_name), event.to_str())
        && !event.starts_with('-')
    {
        return coordinator::run(adapter, event, installation);
    }
    let name = env::args_os().skip(1).find(|word| word != "help");
    let pointer = name.and_then(|name| Pointer::for_command(name.to_str()?));
    let command = help::parse(pointer);
    let outcome = check_linked(functions, scanned).and_then(|()| command.run(installation));
    report::finish(outcome, pointer)
}

fn adapter(name: &str) -> Result<&'static dyn Adapter, String> {
    let known = runtimes::ALL.iter().map(|adapter| adapter.name());
    runtimes::by_name(name).ok_or_else(|| harness_core::finding::suggest(name, known))
}

/// A primitive that the build saw and the binary lacks is an error, never a silent gap.
fn check_linked(functions: &[Function], scanned: &[&str]) -> Result<(), Failure> {
    match scanned.iter().find(|name| functions.iter().all(|function| function.name() != **name)) {
        Some(name) => Err(Failure::new(
            format!("the build saw `{name}`, but it is not linked into this binary"),
            "declare it in the library, or in the binary that calls `harness::main!()`",
        )),
        None => Ok(()),
    }
}

//! Measures whole processes beside their peers, and prints the table in `docs/performance.md`.
//!
//! `cargo bench` runs `generate` and `hook`; `cargo bench -- hook build` runs those two.

mod build;
mod generate;
mod hook;
mod peers;
mod race;
mod rules;
mod table;
mod usage;
mod workshop;

use std::env;
use std::process::{Command, ExitCode};

use self::table::Table;
use self::workshop::Workshop;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Topic {
    name: &'static str,
    measure: fn(&Workshop, &mut Table) -> Result,
    /// Whether it runs when no topic is named.
    is_default: bool,
}

const TOPICS: &[Topic] = &[
    Topic { name: "generate", measure: generate::measure, is_default: true },
    Topic { name: "hook", measure: hook::measure, is_default: true },
    Topic { name: "build", measure: build::measure, is_default: false },
    Topic { name: "usage", measure: usage::measure, is_default: false },
];

/// Marks the run that has no network.
const ISOLATED: &str = "--isolated";

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let topics = select(&arguments)?;
    let peers = peers::install()?;
    if !arguments.iter().any(|argument| argument == ISOLATED) {
        return run_without_network(&arguments);
    }
    let mut table = Table::default();
    for topic in topics {
        eprintln!("measuring `{}`", topic.name);
        (topic.measure)(&Workshop::new(&peers)?, &mut table)?;
    }
    print!("{table}");
    Ok(ExitCode::SUCCESS)
}

fn select(arguments: &[String]) -> Result<Vec<&'static Topic>> {
    // Cargo adds flags of its own.
    let mut names = arguments.iter().filter(|argument| !argument.starts_with('-')).peekable();
    if names.peek().is_none() {
        return Ok(TOPICS.iter().filter(|topic| topic.is_default).collect());
    }
    let known = Vec::from_iter(TOPICS.iter().map(|topic| topic.name)).join("`, `");
    let find = |name: &String| {
        let topic = TOPICS.iter().find(|topic| topic.name == name);
        topic.ok_or_else(|| format!("there is no topic `{name}`; help: pick from `{known}`").into())
    };
    names.map(find).collect()
}

/// The whole run enters the namespace, so that entering it is no part of any time.
fn run_without_network(arguments: &[String]) -> Result<ExitCode> {
    let status = Command::new("unshare")
        .args(["--net", "--map-root-user"])
        .arg(env::current_exe()?)
        .args(arguments)
        .arg(ISOLATED)
        .status()
        .map_err(|error| format!("cannot run `unshare`: {error}; help: install util-linux"))?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

//! A line goes in; commands, arguments, writes and gaps come out. No line here is ever run.

mod arguments;
mod commands;
mod dialects;
mod limits;
mod steps;
mod success;
mod writers;
mod writes;

use super::{Command, Script};

fn parse(line: &str) -> Script {
    let script = Script::parse(line);
    assert_eq!(script.gap(), None, "{line}");
    script
}

fn spell(command: &Command) -> String {
    std::iter::once(command.program()).chain(command.arguments()).collect::<Vec<_>>().join(" ")
}

fn spelled(line: &str) -> Vec<String> {
    parse(line).commands().iter().map(spell).collect()
}

fn last(line: &str) -> Command {
    parse(line).commands().last().unwrap().clone()
}

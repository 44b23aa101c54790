//! What must hold for each parser, whatever its input. A `check` panics where it does not.
//!
//! Nothing here runs a command, or writes outside a temporary folder.

pub mod change;
pub mod front_matter;
pub mod hook;
pub mod instructions;
pub mod lock;
pub mod output;
pub mod patch;
mod pins;
pub mod settings;
pub mod shell;
pub mod transcript;

use harness_core::event::Event;

/// All that an event holds, less the analysis of a shell line, which follows from the line.
fn describe(event: &Event) -> String {
    match event.as_call().zip(event.shell_line()) {
        Some((call, line)) => format!("{:?}", (&call.tool, &call.input, line, &call.writes)),
        None => format!("{event:?}"),
    }
}

/// A number below `count` that depends on all of `input`, so that no byte of it is spent on the choice.
fn choose(input: &[u8], count: usize) -> usize {
    input.iter().fold(0, |choice, byte| (choice * 31 + usize::from(*byte)) % 65_521) % count
}

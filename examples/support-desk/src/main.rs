//! The support desk of Widgetry, an invented form builder.
//!
//! Each module is one area of the desk: where its data comes from, its tools, and the skill that
//! may use them. Reads run when an agent calls them. Writes wait for a person.

mod admin;
mod billing;
mod commands;
mod database;
mod diagnosers;
mod exports;
mod knowledge;
mod outbox;
mod sign_in;
mod tickets;
mod triage;
mod webhooks;

fn main() -> std::process::ExitCode {
    harness::main!()
}

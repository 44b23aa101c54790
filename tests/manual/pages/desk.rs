//! The pages that work in a copy of the support desk.

use std::fs;
use std::path::Path;

use crate::manual::in_repository;
use crate::manual::reader::Reader;
use crate::support::BINARY;

pub(super) fn approvals(reader: &mut Reader) {
    enter(reader);
    reader.run("harness run T-1004");
    let [refund, reply] = ["payment_refund", "ticket_resolve"].map(|tool| waiting(reader, tool));
    reader.let_stand("5f0c1e9a77b2", &refund);
    reader.let_stand("c41d08be93a6", &reply);
    reader.let_stand("os:you", "os:…");
    reader.follow_to("harness approve 7d3b90a1e6f4");
    let reply = waiting(reader, "ticket_resolve");
    reader.let_stand("7d3b90a1e6f4", &reply);

    // With a file in the outbox's place, the mail fails after it was started.
    reader.follow_to("harness settle").run("echo > ~/support-desk-outbox && harness run T-1002");
    let invitation = waiting(reader, "invite_resend");
    reader.terminal.run(&format!("harness approve {invitation}")).expect(1);
    reader.let_stand("9b27e6d1f0c3", &invitation);
    let reply = waiting(reader, "ticket_resolve");
    reader.let_stand("e83a5c7d2b14", &reply);

    let home = reader.sandbox().home.clone();
    reader.let_stand("/somewhere/else", home.to_str().unwrap());
}

pub(super) fn console(reader: &mut Reader) {
    enter(reader);
}

/// The page's skill, intake and diagnoser take the place of the desk's own, and must pass the build's checks.
pub(super) fn engines(reader: &mut Reader) {
    enter(reader);
    let source =
        reader.follow_to("primitives/skills/billing.toml").sandbox().read("src/billing.rs");
    let (start, end) = (source.find("/// Read the ticket"), source.find("/// Every attempt"));
    reader.write("src/billing.rs", source.replace(&source[start.unwrap()..end.unwrap()], ""));
    reader.write("src/triage.rs", include_str!("../snippets/engines.rs"));
    reader.write("src/diagnosers.rs", "");
}

pub(super) fn evals(reader: &mut Reader) {
    enter(reader);
}

pub(super) fn mcp(reader: &mut Reader) {
    enter(reader);
}

pub(super) fn support_desk(reader: &mut Reader) {
    enter(reader);
    reader.follow_to("approve <id>");
    let fix = waiting(reader, "webhook_enable");
    reader.let_stand("<id>", &fix);
}

/// Copies the desk's sources. `cargo run` starts its binary, and so does `harness`, as after a hand-over.
fn enter(reader: &mut Reader) {
    let binary = Path::new(BINARY).with_file_name("support-desk");
    assert!(
        binary.exists(),
        "the desk is not built; run `cargo test --workspace --test integration --test desk manual::`"
    );
    reader.terminal.install("support-desk", &binary);
    reader.terminal.install("harness", &binary);
    let desk = |path: &str| format!("examples/support-desk/{path}");
    for part in ["src", "evals"] {
        reader.copy(&desk(part), part);
    }
    for file in ["Cargo.toml", "harness.toml"] {
        reader.write(file, fs::read(in_repository(desk(file))).unwrap());
    }
}

/// The id of the newest proposal for `tool`.
fn waiting(reader: &mut Reader, tool: &str) -> String {
    let queue = reader.run("support-desk approvals --json").json();
    let mut actions = queue["approvals"].as_array().unwrap().iter();
    actions.find(|action| action["tool"] == tool).unwrap()["id"].as_str().unwrap().to_owned()
}

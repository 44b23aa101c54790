//! A decision in the console reaches the agent that waits for it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::server::Server;
use crate::agent::Agent;
use crate::desk::Desk;

/// Stands in for the client, and passes on what it is asked to queue.
const CODEX: &str = r#"#!/bin/sh
if [ "$1" = queue ]; then echo "$@" > "$HOME/asked"; else echo codex-cli 0.177.3; fi
"#;

#[test]
fn a_rejection_wakes_the_session_that_proposed_and_its_hook_gives_the_reason() {
    for desk in Desk::each() {
        let hook = |event: &str, mut payload: Json| {
            payload["session_id"] = json!("s1");
            desk.output(&format!("hook codex {event}"), &payload.to_string())
        };
        let input = json!({ "ticket": "T-1001", "reply": "Done." });
        let report = Agent::start(&desk, "").call("ticket_resolve", input.clone());
        let response = json!({ "content": [{ "type": "text", "text": report.to_string() }] });
        let tool = "mcp__harness__ticket_resolve";
        hook(
            "PostToolUse",
            json!({ "tool_name": tool, "tool_input": input, "tool_response": response }),
        );

        let (codex, pipe) = (desk.home().join("codex"), desk.home().join("asked"));
        fs::write(&codex, CODEX).unwrap();
        fs::set_permissions(&codex, fs::Permissions::from_mode(0o755)).unwrap();
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let (sender, asked) = mpsc::channel();
        std::thread::spawn(move || sender.send(fs::read_to_string(pipe).unwrap()));
        let mut command = desk.command("serve --address 0");
        command.env("PATH", desk.home());
        let (server, id) = (Server::of(command), report["proposal"].as_str().unwrap());
        server
            .person(&desk, "approver")
            .submit(&format!("/approvals/{id}/reject"), "reason=Not+yet");

        let pointer = format!("harness: item {id} has an update");
        let asked = asked.recv_timeout(Duration::from_secs(60)).unwrap();
        assert_eq!(asked.trim(), format!("queue --thread s1 --message {pointer}"));
        let told = hook("UserPromptSubmit", json!({ "prompt": pointer }));
        assert!(told.contains("was rejected") && told.contains("given: Not yet"), "{told}");
    }
}

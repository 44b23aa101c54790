use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use super::{RUNTIMES, no_force_push};
use crate::support::{Sandbox, run, shell_call};

#[track_caller]
fn assert_closed_but_not_locked(sandbox: &Sandbox, cause: &str) {
    for line in ["touch a", "cargo build; touch a", "./deploy.sh"] {
        sandbox
            .before_shell("claude-code", line)
            .decides("deny")
            .says("not a rule")
            .says(cause)
            .says("help:");
    }
    sandbox.before_write("src/a.rs", "x").decides("deny");
    sandbox
        .hook("codex", "PreToolUse", json!({ "tool_name": "mcp__a__b", "tool_input": {} }))
        .decides("deny");
    for line in [
        "ls -la && git status",
        "cargo build --release 2>&1 | tail",
        "harness lint",
        "harness explain",
        "harness --version",
        "harness generate",
    ] {
        sandbox.before_shell("claude-code", line).decides("none");
    }
    sandbox
        .hook(
            "claude-code",
            "PreToolUse",
            json!({ "tool_name": "Read", "tool_input": { "file_path": "/a" } }),
        )
        .decides("none");
    sandbox.before_write("harness.toml", "").decides("ask");
    for line in ["git checkout -- harness.lock", "rm harness.lock", "git merge --abort"] {
        sandbox.before_shell("claude-code", line).decides("ask");
    }
    sandbox.before_write("primitives/rules/ours.toml", "").decides("ask");
    sandbox.hook("claude-code", "UserPromptSubmit", json!({ "prompt": "hello" })).decides("none");
}

#[test]
fn broken_configuration_denies_writes_and_leaves_the_way_to_repair_it() {
    for config in [
        "catalog = ",
        "catalog = false\nrumtimes = []",
        "catalog = false\nstances.autonomy = 'ask'",
    ] {
        assert_closed_but_not_locked(
            no_force_push().write("harness.toml", config),
            "harness.toml:",
        );
    }
    assert_closed_but_not_locked(no_force_push().write_user_config("["), "harness/harness.toml:1");
}

#[test]
fn a_damaged_lock_file_never_means_fewer_rules() {
    let lock = no_force_push().read("harness.lock");
    let header = lock.lines().next().unwrap();
    for damaged in [
        "",
        "{",
        header,
        &lock[..header.len() + 30],
        &lock.replace(header, r#"{"harness-lock":999}"#),
        &format!("{header}\n<<<<<<< ours\n"),
    ] {
        assert_closed_but_not_locked(
            no_force_push().write("harness.lock", damaged),
            "harness.lock:",
        );
    }
}

#[test]
fn the_last_good_rules_hold_while_a_source_is_broken_and_the_sources_hold_with_no_lock() {
    let sandbox = no_force_push();
    sandbox.write("primitives/rules/broken.toml", "text =");
    sandbox.before_shell("codex", "git push -f").says("`ours`");
    sandbox.before_shell("codex", "touch a").decides("none");

    let sandbox = no_force_push();
    std::fs::remove_file(sandbox.root.join("harness.lock")).unwrap();
    sandbox.before_shell("codex", "git push -f").says("`ours`");
}

#[test]
fn a_lock_file_checked_out_with_crlf_and_a_bom_still_works() {
    let sandbox = no_force_push();
    sandbox.write(
        "harness.lock",
        format!("\u{FEFF}{}", sandbox.read("harness.lock").replace('\n', "\r\n")),
    );
    sandbox.before_shell("codex", "git push -f").says("`ours`");
    sandbox.before_shell("codex", "touch a").decides("none");
}

#[test]
fn a_payload_that_cannot_be_read_is_denied_and_never_echoed() {
    let sandbox = no_force_push();
    let whole = sandbox.payload("PreToolUse", shell_call("ls canary")).to_string();
    let unnamed = whole.replace("session_id", "other");
    for runtime in RUNTIMES {
        for payload in [
            "",
            "canary",
            &whole[..whole.len() - 9],
            &format!("{whole}{whole}"),
            &unnamed,
            &"[".repeat(100_000),
        ] {
            run(&mut sandbox.command(&format!("hook {runtime} PreToolUse")), payload)
                .decides("deny")
                .says("help:")
                .never_says("canary");
        }
        sandbox.run(&format!("hook {runtime} NoSuchEvent")).expect(2);
        assert_eq!(
            run(&mut sandbox.command(&format!("hook {runtime} UserPromptSubmit")), "{")
                .decides("none")
                .status,
            Some(0)
        );
    }
}

#[test]
fn a_payload_that_never_ends_is_denied_at_the_deadline() {
    let sandbox = no_force_push();
    let mut hook = sandbox
        .command("hook claude-code PreToolUse")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (_open, mut reply) = (hook.stdin.take(), String::new());
    hook.stdout.take().unwrap().read_to_string(&mut reply).unwrap();
    assert!(hook.wait().unwrap().success());
    assert!(reply.contains("\"deny\"") && reply.contains("did not finish"), "{reply}");
}

#[test]
fn an_outage_blocks_the_stop_but_not_for_ever() {
    let sandbox = no_force_push();
    sandbox.write("harness.toml", "catalog = ");
    let readable = sandbox.payload("Stop", json!({ "stop_hook_active": false })).to_string();
    for payload in [readable.as_str(), "{"] {
        for decision in ["block", "block", "block", "none"] {
            run(&mut sandbox.command("hook codex Stop"), payload).decides(decision);
        }
    }
}

#[test]
fn an_unusable_state_folder_changes_no_decision_and_loops_no_stop() {
    let sandbox = no_force_push();
    sandbox.write(sandbox.home.join(".local"), "a file");
    sandbox.before_shell("codex", "git push -f").decides("deny");
    sandbox.before_shell("codex", "touch a").decides("none");
    sandbox.before_shell("codex", "rm harness.lock").decides("deny").says("XDG_STATE_HOME");
    sandbox.write("harness.toml", "catalog = ");
    sandbox.hook("codex", "Stop", json!({ "stop_hook_active": false })).decides("block");
    sandbox.hook("codex", "Stop", json!({ "stop_hook_active": true })).decides("none");
}

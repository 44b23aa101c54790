//! The registered lines, run by a shell as a runtime runs them.

#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value as Json, json};

use super::runtimes::{everywhere, payload, shell};
use super::{no_force_push, stock, with_rule};
use crate::support::{BINARY, NO_FORCE_PUSH, Run, Sandbox, run, shell_call};

const FILES: [&str; 2] = [".claude/settings.json", ".codex/hooks.json"];
const GEMINI: &str = ".gemini/settings.json";
const COPILOT: &str = ".github/hooks/harness.json";
const CURSOR: &str = ".cursor/hooks.json";
/// Those whose runtimes let a call run when its hook times out.
const WATCHED: [(&str, &str, &str); 2] =
    [("gemini-cli", GEMINI, "BeforeTool"), ("copilot", COPILOT, "PreToolUse")];

fn hooks(sandbox: &Sandbox, file: &str) -> Json {
    serde_json::from_str::<Json>(&sandbox.read(file)).unwrap()["hooks"].take()
}

/// Runs an event's line with `stand_in` as the only `harness`, if there is any.
fn fire(sandbox: &Sandbox, file: &str, event: &str, stand_in: Option<&str>) -> Run {
    let payload = sandbox.payload(event, shell_call("ls"));
    run_line(sandbox, &handler(sandbox, file, event), stand_in, &payload)
}

/// Some runtimes list handlers in groups, and others directly.
fn handler(sandbox: &Sandbox, file: &str, event: &str) -> Json {
    let first = &hooks(sandbox, file)[event][0];
    first.pointer("/hooks/0").unwrap_or(first).clone()
}

fn run_line(sandbox: &Sandbox, handler: &Json, stand_in: Option<&str>, payload: &Json) -> Run {
    let bin = sandbox.home.join(if stand_in.is_some() { "bin" } else { "none" });
    if let Some(script) = stand_in {
        sandbox.write(bin.join("harness"), format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(bin.join("harness"), std::fs::Permissions::from_mode(0o755))
            .unwrap();
    }
    let mut shell = sandbox.program("/bin/sh");
    shell
        .env("PATH", format!("{}:/usr/bin:/bin", bin.display()))
        .arg("-c")
        .arg(handler["command"].as_str().unwrap());
    run(&mut shell, payload.to_string())
}

#[test]
fn each_event_has_one_entry_and_only_a_tool_call_can_be_blocked_by_a_failure() {
    let sandbox = stock("");
    for file in FILES {
        for (event, groups) in hooks(&sandbox, file).as_object().unwrap() {
            assert_eq!(
                (groups.as_array().unwrap().len(), groups[0]["hooks"].as_array().unwrap().len()),
                (1, 1)
            );
            let is_tool_call = event == "PreToolUse";
            assert_eq!(groups[0]["hooks"][0]["onFailure"] == "block", is_tool_call);
            for stand_in in [None, Some("exit 101"), Some("exit 2"), Some("kill -9 $$")] {
                fire(&sandbox, file, event, stand_in).expect(if is_tool_call { 2 } else { 1 });
            }
        }
    }
}

#[test]
fn a_missing_binary_is_named_with_the_projects_install_command() {
    let sandbox = stock("hook.install = \"brew install it's/harness\"");
    for file in FILES {
        fire(&sandbox, file, "PreToolUse", None)
            .expect(2)
            .says("not a rule")
            .says("brew install it's/harness")
            .says("must be on PATH");
        fire(&no_force_push(), file, "PreToolUse", None)
            .expect(2)
            .says("Ask whoever maintains harness.toml")
            .says("must be on PATH")
            .never_says("cargo install");
    }
}

#[test]
fn a_project_can_choose_a_warning_for_a_missing_binary_but_not_for_a_crash() {
    let sandbox = stock("hook.on_missing = 'warn'");
    for file in FILES {
        assert!(
            fire(&sandbox, file, "PreToolUse", None).decides("none").json()["systemMessage"]
                .is_string()
        );
        fire(&sandbox, file, "PreToolUse", Some("exit 101")).expect(2);
    }
}

#[test]
fn the_registration_does_not_depend_on_the_rules() {
    for file in FILES {
        assert_eq!(hooks(&stock(""), file), hooks(&no_force_push(), file));
    }
}

#[test]
fn a_project_with_nothing_to_enforce_registers_nothing() {
    let sandbox = with_rule(&NO_FORCE_PUSH.replace("enforce = \"deny\"", ""));
    assert!(FILES.iter().all(|file| !sandbox.has(file)));
}

#[test]
fn a_watched_line_passes_the_payload_in_and_the_reply_out() {
    let sandbox = everywhere("", &NO_FORCE_PUSH.replace("Never", r#"100%s \\n  \"Never\""#));
    let real = format!("exec '{BINARY}' \"$@\"");
    for (runtime, file, event) in WATCHED {
        let fire = |line| {
            let call = shell(&sandbox, runtime, line, 1);
            run_line(&sandbox, &handler(&sandbox, file, event), Some(&real), &call)
        };
        fire("git push -f").decides("deny").says(r#"100%s \\n  \"Never\" force-push."#);
        assert_eq!(fire("ls").expect(0).stdout, "");
    }
}

#[test]
fn a_watched_line_blocks_and_names_the_repair_when_the_binary_is_missing_fails_or_hangs() {
    let sandbox = everywhere(r#"hook.install = 'get "it" \now'"#, NO_FORCE_PUSH);
    // The watchdog's time is up at once, and the hook waits for as long as the test's folder lasts.
    sandbox.write(sandbox.home.join("bin/sleep"), "#!/bin/sh\n");
    let hanging = r#"while [ -d "$HOME" ]; do /bin/sleep 1; done"#;
    for stand_in in [None, Some("echo half; exit 1"), Some("kill -9 $$"), Some(hanging)] {
        if stand_in == Some(hanging) {
            let runnable = std::fs::Permissions::from_mode(0o755);
            std::fs::set_permissions(sandbox.home.join("bin/sleep"), runnable).unwrap();
        }
        fire(&sandbox, GEMINI, "BeforeTool", stand_in).expect(2).says(r#"get "it" \now"#);
        let denial = fire(&sandbox, COPILOT, "PreToolUse", stand_in).decides("deny").json();
        assert!(denial["permissionDecisionReason"].as_str().unwrap().contains(r#"get "it" \now"#));
    }
    fire(&sandbox, GEMINI, "AfterAgent", None).expect(0);
    fire(&sandbox, COPILOT, "Stop", None).expect(0);
}

/// Runs an event's line as Cursor's command-line client does.
fn fire_with_here_document(
    sandbox: &Sandbox,
    (file, event): (&str, &str),
    stand_in: Option<&str>,
    payload: &Json,
) -> Run {
    let line = handler(sandbox, file, event)["command"].take();
    let line = format!("{} <<'END'\n{payload}\nEND", line.as_str().unwrap());
    run_line(sandbox, &json!({ "command": line }), stand_in, &Json::Null)
}

#[test]
fn each_line_that_cursor_runs_reads_a_payload_that_is_appended_to_it() {
    for config in ["", "hook.on_missing = 'warn'"] {
        let sandbox = everywhere(config, NO_FORCE_PUSH);
        let call = shell(&sandbox, "cursor", "ls", 1);
        for file in [FILES[0], CURSOR] {
            for event in hooks(&sandbox, file).as_object().unwrap().keys() {
                let echo = fire_with_here_document(&sandbox, (file, event), Some("cat"), &call);
                assert_eq!(echo.expect(0).json(), call, "{file}: {event}");
            }
        }
    }
}

#[test]
fn cursor_is_told_the_install_command_after_its_own_denial() {
    let sandbox = everywhere(r#"hook.install = 'get "it"  \now 100%s'"#, NO_FORCE_PUSH);
    let failure = payload(&sandbox, "cursor", "shell");
    let told = fire_with_here_document(&sandbox, (CURSOR, "postToolUseFailure"), None, &failure);
    let context = told.expect(0).says("not a rule").json()["additional_context"].take();
    assert!(context.as_str().unwrap().contains(r#"run: get "it"  \now 100%s  # harness must"#));
}

#[test]
fn every_runtime_can_let_calls_run_without_the_binary() {
    let sandbox = everywhere("hook.on_missing = 'warn'", NO_FORCE_PUSH);
    for (_, file, event) in WATCHED.into_iter().chain([("cursor", CURSOR, "preToolUse")]) {
        fire(&sandbox, file, event, None).decides("none");
    }
    fire(&sandbox, COPILOT, "PreToolUse", Some("exit 101")).decides("deny");
}

#[test]
fn a_timeout_is_in_the_runtimes_own_unit() {
    let sandbox = everywhere("", NO_FORCE_PUSH);
    for (file, before_tool, stop, second) in [
        (FILES[0], "PreToolUse", "Stop", 1),
        (FILES[1], "PreToolUse", "Stop", 1),
        (GEMINI, "BeforeTool", "AfterAgent", 1000),
        (COPILOT, "PreToolUse", "Stop", 1),
        (CURSOR, "preToolUse", "stop", 1),
    ] {
        assert_eq!(handler(&sandbox, file, before_tool)["timeout"], 10 * second);
        assert_eq!(handler(&sandbox, file, stop)["timeout"], 300 * second);
    }
    assert_eq!(handler(&sandbox, CURSOR, "preToolUse")["failClosed"], true);
}

#[test]
fn no_runtimes_registration_depends_on_the_rules() {
    let [one, other] =
        [NO_FORCE_PUSH, &NO_FORCE_PUSH.replace("push", "tag")].map(|it| everywhere("", it));
    for file in [GEMINI, COPILOT, CURSOR, ".opencode/plugins/harness.js"] {
        assert_eq!(one.read(file), other.read(file));
    }
}

#[test]
fn a_users_handler_in_a_list_without_groups_outlives_ours() {
    let own = json!({ "version": 1, "hooks": { "preToolUse": [{ "command": "./audit.sh" }] } });
    let sandbox = Sandbox::new("runtimes = ['cursor']");
    sandbox.write(CURSOR, own.to_string()).generate();
    sandbox.write("harness.toml", "runtimes = ['cursor']\nhook.on_missing = 'warn'").generate();
    let handlers = &hooks(&sandbox, CURSOR)["preToolUse"];
    assert_eq!((&handlers[0]["command"], &handlers[2]), (&json!("./audit.sh"), &Json::Null));
    assert!(handlers[1]["command"].as_str().unwrap().starts_with("command -v harness"));
    sandbox.run("uninstall --project").expect(0);
    assert_eq!(sandbox.read(CURSOR), own.to_string());
}

//! The registered lines, run by a shell as a runtime runs them.

#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use serde_json::Value as Json;

use crate::support::{NO_FORCE_PUSH, Run, Sandbox, run, shell_call};
use crate::{no_force_push, stock, with_rule};

const FILES: [&str; 2] = [".claude/settings.json", ".codex/hooks.json"];

fn hooks(sandbox: &Sandbox, file: &str) -> Json {
    serde_json::from_str::<Json>(&sandbox.read(file)).unwrap()["hooks"].take()
}

/// Runs an event's line with `stand_in` as the only `harness`, if there is any.
fn fire(sandbox: &Sandbox, file: &str, event: &str, stand_in: Option<&str>) -> Run {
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
        .arg(hooks(sandbox, file)[event][0]["hooks"][0]["command"].as_str().unwrap());
    run(&mut shell, sandbox.payload(event, shell_call("ls")).to_string())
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
            .says("brew install it's/harness");
        fire(&no_force_push(), file, "PreToolUse", None).expect(2).says("cargo install --locked");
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

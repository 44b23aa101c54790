//! A project with Rust rules: its pack in the lock file, and its last good binary.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use harness_core::text::digest;

use crate::support::Sandbox;

/// Stands in for a binary of the first release, which answers the whole hook when it is handed over to.
const OLD_BINARY: &str = r#"#!/bin/sh
grep -q 'cargo publish' || exit 1
printf '\n\036harness:ok:{"decision":"block","reason":"%s: %s"}' "$HARNESS_HANDED_OVER" "$*"
"#;

#[test]
fn an_old_lock_file_stands_in_for_its_pack() {
    let project = Sandbox::of(&["1/rust.toml"]);
    fs::remove_dir_all(project.root.join(".agents")).unwrap();
    project.replace("src/main.rs", "Leave no", "Remove each").generate();
    for text in ["Remove each `dbg!`.", "Never force-push.", "Never publish by hand."] {
        assert!(project.read("AGENTS.md").contains(text), "{text}");
    }
    assert_eq!(project.read(".agents/skills/release/checklist.md"), "Tag it.\n");
    project.before_shell("codex", "git push -f").decides("deny").says("Never force-push.");
}

#[test]
fn an_old_last_good_binary_answers_the_hook_until_the_next_build() {
    let project = Sandbox::of(&["1/rust.toml"]);
    let name = digest(project.root.to_str().unwrap().as_bytes());
    let copy = project.state(&format!("projects/{name}/binaries/{name}"));
    project.write(&copy, OLD_BINARY);
    fs::set_permissions(copy, Permissions::from_mode(0o755)).unwrap();
    let reply = project.before_shell("codex", "cargo publish");
    assert_eq!(reply.expect(0).json()["reason"], "stale: hook codex PreToolUse");
}

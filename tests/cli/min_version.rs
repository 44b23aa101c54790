//! A project that needs a later `harness` than the one that runs.

use serde_json::json;

use super::{RULE, bare, guarded};
use crate::support::Sandbox;

const INSTALL: &str = "./tools/get-it --latest";

/// A generated project, after a teammate with a later release has used keys that this one lacks.
fn from_the_future(hook: &str) -> Sandbox {
    let project = guarded();
    project.generate().write(RULE, "text = 'A.'\nlater_key = 1");
    project.write("harness.toml", format!("earlier_key = 1\nmin_version = '99.0'\n[hook]\n{hook}"));
    project
}

#[test]
fn this_version_and_earlier_ones_are_accepted() {
    for version in ["0", "0.0.9", env!("CARGO_PKG_VERSION")] {
        bare(&format!("min_version = '{version}'")).run("lint").expect(0);
    }
    for version in ["'>=0.1'", "'v1'", "'1.2.3.4'", "''", "1.5"] {
        bare(&format!("min_version = {version}")).run("lint").finds(&["invalid-value"]);
    }
}

#[test]
fn the_version_is_the_only_complaint_and_nothing_is_written() {
    let project = from_the_future(&format!("install = '{INSTALL}'"));
    let before = project.files();
    for command in ["lint", "generate", "update"] {
        project.run(command).expect(1).finds(&["outdated-binary"]).says("99.0").says(INSTALL);
    }
    project.run("doctor").expect(1).says("99.0").never_says("unknown key");
    assert_eq!(project.files(), before);

    project.write_user_config("later_key = 1\nmin_version = '99'");
    project.run("sync").expect(1).finds(&["outdated-binary"]);
}

#[test]
fn the_hook_denies_writes_and_leaves_a_way_out() {
    let project = from_the_future(&format!("install = '{INSTALL}'"));
    let denial = project.before_write("a.txt", "");
    denial.decides("deny").says("99.0").says(INSTALL).never_says("unknown key");
    project.before_shell("claude-code", "ls").decides("none");
    project.before_write("harness.toml", "").decides("ask");
    for upgrade in [INSTALL, "cargo install --git ../tools harness", "brew upgrade harness"] {
        project.before_shell("claude-code", upgrade).decides("ask");
    }
    project.before_shell("claude-code", "npm install left-pad").decides("deny");
    project.hook("claude-code", "Stop", json!({})).decides("none").says("99.0");
}

#[test]
fn a_project_that_only_warns_of_a_missing_binary_warns_of_an_old_one() {
    let project = from_the_future("on_missing = 'warn'");
    project.before_write("a.txt", "").decides("none").says("99.0");
    project.before_write("a.txt", "").decides("none").never_says("99.0");
    project.before_shell("claude-code", "git push -f").decides("deny").says("Never force-push");

    project
        .write("harness.toml", "[hook]\non_missing = 'warn'")
        .write_user_config("min_version = '99'");
    project.before_write("a.txt", "").decides("deny");
}

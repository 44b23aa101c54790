//! The files in a project: the lock file, the record of an import and the saved task.

use serde_json::json;

use super::sample::OWN_SETTINGS;
use crate::support::{Sandbox, shell_call, snapshot};

#[test]
fn the_hook_enforces_an_old_lock_file_without_its_sources() {
    let project = Sandbox::of(&["1/project.toml"]);
    std::fs::remove_dir_all(project.root.join("primitives")).unwrap();
    project.before_shell("codex", "git push -f").decides("deny").says("Never force-push.");
    project.before_shell("codex", "git push").decides("none");
    project.before_write("src/a.rs", "dbg!(1)").decides("ask").says("Leave no `dbg!`.");
    project.before_write("docs/a.md", "dbg!(1)").decides("none");
    project.before_write("AGENTS.md", "").decides("ask");

    let mut of_auditor = shell_call("touch a");
    (of_auditor["agent_id"], of_auditor["agent_type"]) = (json!("a"), json!("auditor"));
    project.hook("codex", "PreToolUse", of_auditor).decides("deny").says("may only read");
}

#[test]
fn what_an_old_lock_file_owns_is_replaced_without_a_conflict() {
    let project = Sandbox::of(&["1/project.toml"]);
    project.write(
        "primitives/rules/no-sleep.toml",
        "text = 'Never nap.'\ndetector.violation.shell = 'sleep'",
    );
    project.write("primitives/rules/brief.toml", "text = 'Be brief.'\nopt_out = 'taste'");
    project.write("primitives/mcp/wiki.toml", "command = 'new-wiki'").generate();
    assert!(project.read("AGENTS.md").contains("Be brief."));
    assert!(project.read(".codex/config.toml").contains("new-wiki"));
    assert_eq!(project.read(".claude/settings.json").matches("claude-code PreToolUse").count(), 1);
}

#[test]
fn the_sections_and_gists_of_a_second_version_lock_file_are_known() {
    let project = Sandbox::of(&["2/project.toml"]);
    project.before_shell("claude-code", "git push -f").decides("deny").says("Never force-push.");
    project.replace("primitives/rules/no-force-push.toml", "Never", "Do not");
    project.replace("primitives/rules/sql.toml", "Quote", "Spell out").generate();
    assert!(project.read(".claude/CLAUDE.md").contains("Do not force-push."));
    assert!(project.read(".claude/rules/sql.md").contains("Spell out names."));
}

#[test]
fn uninstalling_from_an_old_lock_file_brings_every_byte_back() {
    let project = Sandbox::of(&["1/project.toml"]);
    project.run("uninstall --project").expect(0);
    let left = snapshot(&project.root).into_keys().filter(|path| !path.starts_with("primitives/"));
    assert_eq!(Vec::from_iter(left), [".claude/settings.json", "AGENTS.md", "harness.toml"]);
    assert_eq!(project.read("AGENTS.md"), "Written by hand.\n");
    assert_eq!(project.read(".claude/settings.json"), OWN_SETTINGS);
}

#[test]
fn the_files_of_an_old_import_are_put_away_and_come_back() {
    let project = Sandbox::of(&["1/imported.toml"]);
    let originals = || ["CLAUDE.md", ".cursorrules"].map(|path| project.read(path));
    let before = originals();
    project.generate();
    assert!(!project.has("CLAUDE.md") && !project.has(".cursorrules"));
    project.run("uninstall --project").expect(0);
    assert_eq!(originals(), before);
}

#[test]
fn an_old_task_comes_back_whole_and_knows_what_has_changed() {
    let project = Sandbox::of(&["1/task.toml"]);
    let task = json!({
        "status": "current", "revision": 1, "runtime": "codex", "changes": [], "branch": null, "head": null,
        "objective": "Port the parser", "next_steps": ["Fix the CRLF case"], "decisions": ["Keep the old API"],
        "artifacts": ["plan.md"], "baseline": "abc123", "framework_root": "vendor/bmad",
        "verification": { "reported": { "cargo test": "passed" }, "status": "unverified" },
    });
    let shown = project.run("task show").expect(0).json();
    task.as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| assert_eq!(&shown[key], value, "{key}"));

    let changes = project.write("src/parse.rs", "").run("task show").json()["changes"].take();
    assert_eq!(changes, json!([{ "what": "file", "path": "src/parse.rs", "how": "modified" }]));
}

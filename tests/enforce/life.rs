//! What a run writes, and what later runs, edits and an import do to it.

use super::{enforced, repository};
use crate::support::{Sandbox, run};

const TEXT: &str =
    "# Rules\n\nBe kind. Never run `make deploy`. Always be brief.\n\n- Do not edit `gen/`.\n";
const DEPLOY: &str = "primitives/rules/no-make-deploy.toml";
const GEN: &str = "primitives/rules/no-edit-gen.toml";

fn deploys(project: &Sandbox, decision: &str) {
    project.before_shell("claude-code", "make deploy").decides(decision);
}

#[test]
fn the_files_stay_the_source_and_the_diff_is_small() {
    let text = format!("\u{feff}{}", TEXT.replace('\n', "\r\n"));
    let settings =
        r#"{ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "theirs" }] }] } }"#;
    let project = repository(&[("AGENTS.md", &text), (".claude/settings.json", settings)]);
    project.link("CLAUDE.md", "AGENTS.md").git("add -A").git("commit -qm link");
    project.run("enforce --dry-run").expect(0).says("would draft 2 new rules");
    assert_eq!(project.git_output("status --porcelain"), "");

    project.run("enforce --level deny").expect(0).says("AGENTS.md:3").says("1 firm statement left");
    project.run("generate --check").expect(0).never_says("warning");
    project.run("enforce --left").says("Always be brief.").never_says("deploy");
    let changed = project.git("add -A").git_output("diff --cached --name-only");
    let others = changed.lines().filter(|it| !it.contains("/rules/") && !it.starts_with(".codex/"));
    let expected = [
        ".agents/skills/rule-drafting/SKILL.md",
        ".claude/settings.json",
        ".claude/skills/rule-drafting/SKILL.md",
        "harness.lock",
        "harness.toml",
    ];
    assert_eq!(Vec::from_iter(others), expected);
    assert!(project.read(".claude/settings.json").contains("theirs"));
    let denial = project.before_shell("claude-code", "make deploy");
    denial.decides("deny").says("Never run `make deploy`.").never_says("kind");
}

#[test]
fn at_warn_a_teammate_without_the_binary_is_not_blocked() {
    let project = repository(&[("CLAUDE.md", TEXT)]);
    let without_binary = || {
        let settings = project.json(".claude/settings.json");
        let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
        run(project.program("/bin/sh").args(["-c", line]).env("PATH", "/nowhere"), "{}")
    };
    project.run("enforce").expect(0);
    assert_ne!(without_binary().says("harness").status, Some(2));
    assert!(!project.has(".codex"));
    project.run("enforce --level deny").expect(0).says("is now at `deny`");
    without_binary().expect(2);
    deploys(&project, "deny");
}

#[test]
fn a_teammate_is_told_whom_to_ask_until_the_project_names_a_command() {
    let project = enforced(TEXT);
    let files = [".claude/settings.json", ".codex/hooks.json"];
    let lines = || files.map(|it| project.json(it)["hooks"]["PreToolUse"][0]["hooks"][0].clone());
    let told = |hook: &serde_json::Value| {
        let line = hook["command"].as_str().unwrap();
        run(project.program("/bin/sh").args(["-c", line]).env("PATH", "/usr/bin:/bin"), "{}")
    };
    let approved = lines();
    for hook in &approved {
        told(hook).expect(2).says("ask whoever set up this hook").never_says("run:");
    }
    project.replace("harness.toml", "[hook]\n", "[hook]\ninstall = 'get harness'\n").generate();
    assert_eq!(lines(), approved);
    for hook in &approved {
        told(hook).expect(2).says("To repair it, run: get harness");
    }
}

#[test]
fn a_hook_that_codex_has_approved_keeps_its_line() {
    let project = repository(&[("CLAUDE.md", TEXT)]);
    project.write("harness.toml", "runtimes = ['codex']").generate();
    let line = || project.json(".codex/hooks.json")["hooks"]["PreToolUse"].clone();
    let approved = line();
    project.run("enforce").expect(0).says("drafted 2 new rules");
    assert_eq!(line(), approved);
}

#[test]
fn a_second_run_adds_only_what_is_new() {
    let project = enforced(TEXT);
    project.remove(GEN).replace(DEPLOY, "\"deny\"", "\"ask\"");
    let edited = project.read(DEPLOY);
    project.replace("AGENTS.md", "Do not edit", "Do not\n  **edit**");
    project.replace("AGENTS.md", "Be kind.", "Never use `sudo`.");
    project.run("enforce --level deny").expect(0).says("drafted 1 new rule ");
    assert!(!project.has(GEN));
    assert_eq!(project.read(DEPLOY), edited);
    project.git("add -A").git("commit -qm rules").run("enforce").expect(0);
    assert_eq!(project.git_output("status --porcelain"), "");
}

#[test]
fn lint_says_when_a_sentence_is_changed() {
    let project = enforced(TEXT);
    project.replace("AGENTS.md", "Never run", "Never\nrun").run("lint").never_says("stale-source");
    project.replace("AGENTS.md", "Never\nrun", "Do not run").run("lint").says("stale-source");
    project.run("enforce").expect(0).says("reworded").says("drafted 0 new rules");
    project.run("lint").expect(0).never_says("stale-source");
    project
        .replace("AGENTS.md", "deploy`", "deploy` on Fridays")
        .run("lint")
        .says("no-make-deploy");
}

#[test]
fn it_says_what_a_rule_would_have_flagged() {
    let project =
        repository(&[("CLAUDE.md", "@docs/style.md\n"), ("docs/style.md", "No `dbg!`.\n")]);
    project.write("a.rs", "dbg!(1);\n").git("add -A").git("commit -qm debug");
    project.run("enforce").expect(0).says("docs/style.md:1").says("1 of the last 2 commits");
}

#[test]
fn an_import_may_follow_and_loses_nothing() {
    let project = repository(&[("CLAUDE.md", TEXT)]);
    project.run("enforce --level deny").expect(0);
    project.remove(GEN).run("import").expect(0);
    project.generate().run("lint").expect(0).never_says("stale-source");
    project.run("enforce").expect(0).says("drafted 0 new rules");
    for file in [".claude/CLAUDE.md", "AGENTS.md"] {
        assert_eq!(project.read(file).matches("Never run `make deploy`.").count(), 1);
    }
    assert!(!project.has(GEN));
    deploys(&project, "deny");
}

#[test]
fn an_import_attaches_the_same_drafts_which_enforce_switches_on() {
    let project = repository(&[("AGENTS.md", TEXT)]);
    project.run("import").expect(0).says("harness enforce");
    project.generate().run("enforce --level deny").expect(0).says("drafted 0 new rules");
    let sorted =
        |text: String| std::collections::BTreeSet::from_iter(text.lines().map(str::to_owned));
    assert_eq!(sorted(project.read(DEPLOY)), sorted(enforced(TEXT).read(DEPLOY)));
    deploys(&project, "deny");
}

#[test]
fn settings_that_do_not_parse_stop_the_run_before_it_writes() {
    let project = repository(&[("CLAUDE.md", TEXT), (".claude/settings.json", "{ nope")]);
    project.run("enforce").expect(1).says(".claude/settings.json");
    assert_eq!(project.git_output("status --porcelain"), "");
}

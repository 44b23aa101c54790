//! `harness doctor`.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::home::{self, RULE, SETTINGS};
use crate::support::{NO_FORCE_PUSH, Sandbox, run};

/// What Codex 0.177.3 itself records for the stock line. If that line changes, every user must approve it again.
const APPROVED: &str = "sha256:800d4d913d8023c0566314b7c1778c5624b430092824b08abcee7ac8afc6bfbd";

/// Records what Codex would once the user has trusted the project and approved the hooks under `folders`.
pub(crate) fn approve(sandbox: &Sandbox, folders: &[&Path]) {
    let mut config = sandbox.get(".codex/config.toml");
    config += &format!("\n[projects.{:?}]\ntrust_level = \"trusted\"\n", sandbox.root);
    for folder in folders {
        let key = format!("{}/.codex/hooks.json:pre_tool_use:0:0", folder.display());
        config += &format!("[hooks.state.{key:?}]\ntrusted_hash = \"{APPROVED}\"\n");
    }
    sandbox.put(".codex/config.toml", config);
}

/// Both levels, both runtimes, all approved.
fn healthy() -> Sandbox {
    let sandbox = home::lived_in();
    sandbox.write("harness.toml", "").generate().sync();
    approve(&sandbox, &[&sandbox.home, &sandbox.root]);
    sandbox
}

fn states(report: &Json, runtime: &str, level: &str) -> [bool; 3] {
    let mut hooks = report["hooks"].as_array().unwrap().iter();
    let hook = hooks.find(|hook| hook["runtime"] == runtime && hook["level"] == level).unwrap();
    ["registered", "trusted", "active"].map(|state| hook[state] == true)
}

#[test]
fn a_healthy_install_exits_zero_and_the_examination_leaves_nothing_behind() {
    let sandbox = healthy();
    let before = sandbox.tree();
    let report = sandbox.run("doctor --json").expect(0).json();
    assert_eq!((&report["healthy"], &report["problems"]), (&json!(true), &json!([])));
    assert_eq!(states(&report, "codex", "user"), [true; 3]);
    assert_eq!(states(&report, "codex", "project"), [true; 3]);
    assert_eq!(states(&report, "claude-code", "user"), [true; 3]);
    assert_eq!(sandbox.tree(), before);
    Sandbox::empty().run("doctor").expect(1).says("harness sync");
    Sandbox::empty().sync().run("doctor").expect(0).says("serves no runtime");
}

#[test]
fn it_tells_registered_from_trusted_from_active() {
    let sandbox = home::fresh();
    let state = || states(&sandbox.run("doctor --json").json(), "codex", "user");
    sandbox.sync().run("doctor").expect(0).says("approve the hooks").says("with 1 warning");
    sandbox.put(".codex/sessions/one", "").run("doctor").expect(1).says("approve the hooks");
    assert_eq!(state(), [true, false, false]);
    approve(&sandbox, &[&sandbox.home]);
    assert_eq!(state(), [true, true, true]);
    sandbox.replace_in_home(".codex/config.toml", "[features]", "[features]\nhooks = false");
    assert_eq!(state(), [true, true, false]);
    sandbox.replace_in_home(
        ".codex/hooks.json",
        "\"PreToolUse\": [",
        "\"PreToolUse\": [{\"hooks\": []},",
    );
    assert_eq!(state(), [true, false, false]);
    sandbox.put(".codex/hooks.json", "{}");
    assert_eq!(state(), [false, false, false]);
}

#[test]
fn a_runtime_that_this_user_does_not_have_is_only_a_warning() {
    let sandbox = Sandbox::new("");
    sandbox.generate().run("doctor").expect(0).says("warning[untrusted-hook]");
    sandbox.put(".codex/auth.json", "").run("doctor").expect(1).says("not trusted in Codex");
    sandbox.write("web/x", "");
    run(sandbox.command("doctor").current_dir(sandbox.root.join("web")), "")
        .says("in this subfolder");
}

#[test]
fn each_fault_is_found_and_given_its_fix() {
    type Fault = fn(&Sandbox) -> &Sandbox;
    let faults: [(&str, &str, Fault); 12] = [
        ("stale-files", "harness sync", |it| it.replace_in_home(RULE, "Never", "Do not")),
        ("stale-files", "harness generate", |it| {
            it.write("harness.toml", "disable = [\"rules/secrets\"]")
        }),
        ("configuration", "did you mean", |it| it.write_user_config("catalg = true")),
        ("double-loading", "remove the import", |it| it.write("CLAUDE.md", "@AGENTS.md\n")),
        ("double-loading", "one of the two levels", |it| {
            it.write("primitives/rules/same.toml", NO_FORCE_PUSH).generate()
        }),
        ("hidden-instructions", "primitives/", |it| it.write("AGENTS.override.md", "")),
        ("skill-clash", "rename", |it| it.put(".agents/skills/sandbox/SKILL.md", "mine")),
        ("truncation", "shorten", |it| it.write("api/AGENTS.md", "x".repeat(30_000))),
        ("inactive-hook", "remove that key", |it| {
            it.write(".claude/settings.local.json", r#"{"disableAllHooks":true}"#)
        }),
        ("inactive-hook", "a string", |it| it.replace_in_home(SETTINGS, "\"Bash\"", "7")),
        ("inactive-hook", "a string", |it| {
            it.replace_in_home(SETTINGS, "\"theme\": \"dark\"", "\"model\": 5")
        }),
        ("untrusted-project", "harness trust", |it| {
            it.write("harness.toml", "gate.command = \"true\"")
        }),
    ];
    for (check, fix, fault) in faults {
        let report = fault(&healthy()).run("doctor --json").expect(1).json();
        let is_it = |it: &Json| {
            it["check"] == check
                && it["severity"] == "broken"
                && it["fix"].to_string().contains(fix)
        };
        assert!(
            report["problems"].as_array().unwrap().iter().any(is_it),
            "no {check} in {report:#}"
        );
    }
}

#[test]
fn a_file_that_its_runtime_skips_is_one_problem() {
    let project = |runtime: &str, lints: &str, path: &str, start: &str| {
        let sandbox = Sandbox::new(&format!("runtimes = ['{runtime}']\n{lints}"));
        sandbox.generate().write(path, sandbox.read(path).replacen('{', start, 1));
        let report = sandbox.run("doctor --json").json();
        let problems = report["problems"].as_array().unwrap().iter();
        let broken = problems.filter(|it| it["severity"] == "broken").map(|it| it["check"].clone());
        (Json::from_iter(broken), report["hooks"][0]["registered"] == true)
    };
    let off = (json!(["inactive-hook"]), true);
    for start in ["{ // mine", "{ /* mine */", r#"{"model": 5,"#, r#"{"disableAllHooks": true,"#] {
        assert_eq!(project("claude-code", "", SETTINGS, start), off, "{start}");
        assert_eq!(
            project("claude-code", "lints.inert-hook = 'allow'", SETTINGS, start),
            off,
            "{start}"
        );
    }
    assert_eq!(project("codex", "", ".codex/hooks.json", "{ // mine"), off);
    assert_eq!(project("copilot", "", ".github/hooks/harness.json", "{ // mine"), off);
    assert_eq!(project("claude-code", "", SETTINGS, "{{").0, json!(["configuration"]));
    assert_eq!(
        project("gemini-cli", "", ".gemini/settings.json", "{ /* a */ // b"),
        (json!([]), true)
    );
}

#[test]
fn it_runs_the_binary_that_a_hook_would_find() {
    let sandbox = healthy();
    let doctor = || {
        let path = format!("{}:/usr/bin:/bin", sandbox.home.join("bin").display());
        run(sandbox.command("doctor").env("PATH", path), "")
    };
    doctor().expect(1).says("broken[missing-binary]").says("first on PATH").says("1 problem to");
    sandbox.put("bin/harness", "#!/bin/sh\necho harness 0.0.1").chmod("bin/harness", 0o755);
    doctor().expect(1).says("broken[stale-binary]").says("lets a forbidden call pass");
}

#[test]
fn an_untrusted_projects_own_line_and_binary_are_not_run() {
    let sandbox = Sandbox::new("runtimes = [\"claude-code\"]");
    let settings = sandbox.generate().read(".claude/settings.json");
    sandbox.write(
        ".claude/settings.json",
        settings.replacen(
            "harness hook claude-code PreToolUse",
            "touch ran; harness hook claude-code PreToolUse",
            1,
        ),
    );
    sandbox.run("doctor").expect(1).says("was not run");
    assert!(!sandbox.has("ran"));

    let binary = r#"{"facts":{"binary":{"name":"app","functions":["app:rules/x"],"sources":[]},"#;
    sandbox.write("harness.lock", sandbox.read("harness.lock").replace(r#"{"facts":{"#, binary));
    sandbox.run("doctor").expect(1).says("broken[untrusted-project]").says("harness trust");
}

#[test]
fn every_runtime_is_installed_tried_and_removed() {
    let sandbox = home::fresh();
    for home in [".gemini", ".config/opencode", ".copilot", ".cursor"] {
        std::fs::create_dir(sandbox.home.join(home)).unwrap();
    }
    let all = ["claude-code", "codex", "gemini-cli", "opencode", "copilot", "cursor"];
    let before = sandbox.write("harness.toml", format!("runtimes = {all:?}")).generate().tree();
    let report = sandbox.sync().run("doctor --json").json();
    let hooks = report["hooks"].as_array().unwrap();
    assert!(hooks.len() == 12 && hooks.iter().all(|hook| hook["answers"] == true), "{report:#}");
    assert!(
        report["problems"].as_array().unwrap().iter().all(|it| it["check"] == "untrusted-hook"),
        "{report:#}"
    );
    for runtime in ["gemini-cli", "copilot"] {
        assert_eq!(states(&report, runtime, "user"), [true; 3]);
        assert_eq!(states(&report, runtime, "project"), [true, false, false]);
    }
    sandbox.run("uninstall").expect(0);
    assert_eq!(sandbox.tree(), before);
}

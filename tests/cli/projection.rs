//! What each kind of primitive becomes in each runtime.

use serde_json::json;

use super::{
    CODEX_CONFIG, INSTRUCTIONS, RULE, SERVER, SETTINGS, bare, described, guarded, role, rule,
};
use crate::support::Sandbox;

#[test]
fn a_scoped_rule_has_valid_paths_or_its_loss_is_listed() {
    let project = bare("");
    project.write(RULE, rule("Quote names.") + "paths = [\"*.sql\", \"{db,etl}/**\"]");
    project.run("generate").expect(0).says("codex: rules cannot be scoped").says("`rules/a`");
    let expected = (json!({ "paths": ["*.sql", "{db,etl}/**"] }), "Quote names.".to_owned());
    assert_eq!(project.front_matter(".claude/rules/a.md"), expected);
    project.assert_holds("AGENTS.md", "`*.sql` or `{db,etl}/**`:\n\nQuote names.");
    assert!(!project.read(INSTRUCTIONS).contains("Quote names."));
}

#[test]
fn a_role_gets_its_tools_from_authority_and_its_model_from_class() {
    let project = bare("");
    project.write("primitives/roles/reader.toml", role("strong", "read-only"));
    project.write("primitives/roles/author.toml", role("light", "artifact-write")).generate();
    let [reader, author] =
        ["reader", "author"].map(|id| project.front_matter(&format!(".claude/agents/{id}.md")).0);
    let has = |role: &serde_json::Value, tool| role["tools"].as_str().unwrap().contains(tool);
    assert!(has(&reader, "Read") && !has(&reader, "Write") && !has(&reader, "Bash"));
    assert!(has(&author, "Write") && !has(&author, "Bash"));
    assert_eq!([&reader["model"], &author["model"]], ["opus", "haiku"]);
    assert_eq!(
        project.toml(".codex/agents/reader.toml")["sandbox_mode"].as_str(),
        Some("read-only")
    );
}

#[test]
fn only_the_user_can_start_a_workflow() {
    let project = bare("");
    project.write("primitives/workflows/ship.toml", described("Ship {{arguments}}.")).generate();
    let (front, body) = project.front_matter(".claude/commands/ship.md");
    assert_eq!((&front["disable-model-invocation"], &*body), (&json!(true), "Ship $ARGUMENTS."));
    project
        .assert_holds(".agents/skills/ship/agents/openai.yaml", "allow_implicit_invocation: false");
}

#[test]
fn the_stances_select_the_output_style() {
    let project = Sandbox::new("");
    assert_eq!(project.generate().json(SETTINGS)["outputStyle"], "scannable");
    project.write("harness.toml", "stances.voice = \"off\"").generate();
    assert!(
        project.json(SETTINGS).get("outputStyle").is_none()
            && !project.has(".claude/output-styles")
    );
}

#[test]
fn each_event_has_one_entry_and_nothing_to_enforce_has_none() {
    let project = guarded();
    project.generate().generate();
    for (path, runtime) in [(SETTINGS, "claude-code"), (".codex/hooks.json", "codex")] {
        let hooks = project.json(path)["hooks"].take();
        assert!(hooks.get("PreToolUse").is_some());
        for (event, groups) in hooks.as_object().unwrap() {
            assert!(groups.get(1).is_none() && groups[0]["hooks"].get(1).is_none(), "{event}");
            let command = groups[0]["hooks"][0]["command"].as_str().unwrap();
            assert!(command.contains(&format!("harness hook {runtime} {event}")), "{command}");
        }
    }
    project.write(RULE, rule("No.")).generate();
    assert!(!project.has(SETTINGS) && !project.has(".codex"));
}

#[test]
fn a_local_server_reaches_both_runtimes() {
    let project = bare("");
    project
        .write(
            SERVER,
            "command = \"wiki\"\nargs = [\"-v\"]\nenv.A = \"1\"\npass_env = [\"B\", \"B\"]",
        )
        .generate();
    let expected = json!({ "type": "stdio", "command": "wiki", "args": ["-v"], "env": { "A": "1", "B": "${B:-}" } });
    assert_eq!(project.json(".mcp.json")["mcpServers"]["wiki"], expected);
    let expected = "[mcp_servers.wiki]\ncommand = \"wiki\"\nargs = [\"-v\"]\nenv = { A = \"1\" }\nenv_vars = [\"B\"]\n";
    assert_eq!(project.read(CODEX_CONFIG), expected);
}

#[test]
fn a_remote_server_names_its_token_by_variable() {
    let project = bare("");
    project.write(SERVER, "url = \"https://wiki.example/mcp\"\ntoken_env = \"T\"").generate();
    assert_eq!(
        project.json(".mcp.json")["mcpServers"]["wiki"]["headers"]["Authorization"],
        "Bearer ${T}"
    );
    project.assert_holds(CODEX_CONFIG, "bearer_token_env_var = \"T\"");
}

#[test]
fn a_server_that_cannot_work_is_refused() {
    let servers = [
        "url = \"wiki.example\"",
        "url = \"https://wiki.example\"\ncommand = \"a\"",
        "url = \"https://wiki.example\"\ntoken_env = \"$T\"",
        "url = \"https://wiki.example\"\ntoken_env = \"T\"\nheaders.authorization = \"x\"",
        "command = \"a\"\nenv.A = \"1\"\npass_env = \"A\"",
        "command = \"a\"\nenv.\"A=\\u007f\" = \"1\"",
    ];
    for server in servers {
        bare("").write(SERVER, server).run("lint").expect(1).finds(&["invalid-value"]);
    }
}

#[test]
fn a_nested_file_that_codex_would_cut_is_named_with_the_excess() {
    let project = bare("caps.tokens = 9000");
    project.write(RULE, rule(&"a".repeat(25_000))).write("api/AGENTS.md", "b".repeat(10_000));
    let run = project.run("generate");
    let excess = project.read("AGENTS.md").len() + 10_000 - 32_768;
    run.expect(0)
        .finds(&["truncated-output"])
        .says(&format!("the last {excess} of `api/AGENTS.md`"));
}

#[test]
fn out_moves_the_files_and_cannot_leave_the_project() {
    let project = bare("");
    project.write(RULE, rule("No.")).generate();
    project.write("harness.toml", "catalog = false\nout = \"./made/\"").generate();
    assert!(project.has("made/AGENTS.md") && !project.has("AGENTS.md") && !project.has(".claude"));
    for out in ["..", "a/../..", "~/x", ".git", "primitives", project.home.to_str().unwrap()] {
        project
            .write("harness.toml", format!("out = '{out}'"))
            .run("lint")
            .expect(1)
            .says("invalid-value");
    }
}

//! What Gemini CLI, OpenCode, Copilot, Cursor and the instruction-only targets are given.

use serde_json::json;

use super::{INSTRUCTIONS, RULE, SERVER, SIX, bare, described, role, rule};
use crate::support::Sandbox;

#[test]
fn standing_text_is_in_one_shared_file_and_one_copy() {
    let project = bare(SIX);
    project.write(RULE, rule("Be brief.")).generate();
    assert_eq!(project.holders("Be brief."), [INSTRUCTIONS, "AGENTS.md"]);
    assert_eq!(project.read("GEMINI.md"), "@AGENTS.md\n");
}

#[test]
fn a_scope_goes_under_the_key_that_each_runtime_reads() {
    let scoped = rule("Quote names.") + "paths = ['*.sql', '{db,etl/{in,out}}/**']";
    let project = bare("runtimes = ['copilot', 'cursor']");
    project.write(RULE, &scoped).generate();
    let (front, _) = project.front_matter(".github/instructions/a.instructions.md");
    assert_eq!(front, json!({ "applyTo": "*.sql,{db,etl/{in,out}}/**" }));
    let globs = "\nglobs: *.sql,db/**,etl/in/**,etl/out/**\nalwaysApply: false\n";
    assert!(!project.assert_holds(".cursor/rules/a.mdc", globs).has("AGENTS.md"));

    project
        .write("harness.toml", "catalog = false\nruntimes = ['copilot', 'claude-code']")
        .generate();
    assert_eq!(project.holders("Quote names."), [".claude/rules/a.md"]);
}

#[test]
fn a_scoped_rule_that_a_shared_file_must_hold_loads_from_there_alone() {
    let scoped = rule("Quote names.") + "paths = 'db/**'\n";
    let project = bare("runtimes = ['codex', 'copilot', 'cursor']");
    let run = project.write(RULE, &scoped).run("generate");
    run.expect(0)
        .says("cursor: it always loads a scoped rule from `AGENTS.md`")
        .never_says("twice");
    assert_eq!(project.holders("Quote names."), ["AGENTS.md"]);

    let project = bare(SIX);
    project.write(RULE, &scoped).run("generate").expect(0).never_says("twice");
    assert_eq!(project.holders("Quote names."), [".claude/rules/a.md", "AGENTS.md"]);
    let expected = json!({ "paths": ["db/**"], "excludeAgent": "coding-agent" });
    assert_eq!(project.front_matter(".claude/rules/a.md").0, expected);

    project.write(RULE, scoped + "runtimes = ['claude-code', 'copilot', 'cursor']").generate();
    assert_eq!(project.holders("Quote names."), [".claude/rules/a.md", ".cursor/rules/a.mdc"]);
    assert_eq!(project.front_matter(".claude/rules/a.md").0, json!({ "paths": ["db/**"] }));
}

#[test]
fn a_variable_takes_each_runtimes_form_or_is_a_named_loss() {
    let project = bare(SIX);
    let headers = "Authorization = 'Bearer ${T}', X-Key = '${K}'";
    let far = format!("url = 'https://example.com'\nheaders = {{ {headers} }}");
    project.write("primitives/mcp/far.toml", far).write(SERVER, "command = 'a'\nenv.K = '${K}'");
    project.run("generate").expect(0).finds(&[]).never_says("variable");
    let codex = project.toml(super::CODEX_CONFIG)["mcp_servers"].clone();
    assert_eq!(codex["far"]["bearer_token_env_var"].as_str(), Some("T"));
    assert_eq!(codex["far"]["env_http_headers"]["X-Key"].as_str(), Some("K"));
    assert_eq!(codex["wiki"]["env_vars"][0].as_str(), Some("K"));
    assert_eq!(project.holders("${K}"), [".gemini/settings.json", ".mcp.json"]);
    assert_eq!(project.holders("\"Bearer {env:T}"), ["opencode.json"]);
    assert_eq!(project.holders("${env:K}"), [".cursor/mcp.json", ".vscode/mcp.json"]);

    project.write(SERVER, "command = 'a'\nenv = { A = '${B}', PORT = '${PORT:-80}' }");
    let run = project.run("generate");
    run.expect(0).says("codex: a variable can only be").says("opencode: a variable cannot have a");
    assert!(!project.read(super::CODEX_CONFIG).contains("${"));
    let expected = json!({ "A": "{env:B}", "PORT": "80" });
    assert_eq!(project.json("opencode.json")["mcp"]["wiki"]["environment"], expected);
}

#[test]
fn authority_becomes_each_runtimes_own_limits() {
    let project = bare(SIX);
    for authority in ["read-only", "artifact-write", "workspace-write"] {
        project.write(format!("primitives/roles/{authority}.toml"), role("strong", authority));
    }
    project.run("generate").expect(0).says("gemini-cli: no hook is told which role calls");
    let limits = |path: &str, key: &str| {
        ["read-only", "artifact-write", "workspace-write"]
            .map(|id| project.front_matter(&path.replace('*', id)).0[key].take())
    };
    let [reader, author, worker] =
        limits(".gemini/agents/*.md", "tools").map(|each| each.to_string());
    assert!(reader.contains("read_file") && !reader.contains("write") && !reader.contains("shell"));
    assert!(author.contains("write_file") && !author.contains("shell") && worker == "null");
    let denied = [
        json!({ "bash": "deny", "task": "deny", "edit": "deny" }),
        json!({ "bash": "deny", "task": "deny" }),
        json!(null),
    ];
    assert_eq!(limits(".opencode/agents/*.md", "permission"), denied);
    let tools =
        [json!(["read", "search", "web"]), json!(["read", "search", "web", "edit"]), json!(null)];
    assert_eq!(limits(".github/agents/*.agent.md", "tools"), tools);
    assert_eq!(limits(".cursor/agents/*.md", "readonly"), [json!(true), json!(null), json!(null)]);
}

#[test]
fn a_workflow_takes_its_arguments_and_expands_nothing_else() {
    let project = bare(SIX);
    let text = "{{arguments}} $5 !`id` !{id} @{a.md} {{args}}";
    project.write("primitives/workflows/ship.toml", described(text)).generate();
    let prompt = r"{{args}} $5 !`id` !\{id} @\{a.md} {\{args}}";
    assert_eq!(project.toml(".gemini/commands/ship.toml")["prompt"].as_str(), Some(prompt));
    let (_, body) = project.front_matter(".opencode/commands/ship.md");
    assert_eq!(body, r"$ARGUMENTS $\5 ! `id` !{id} @\{a.md} {{args}}");
    let (front, _) = project.front_matter(".agents/skills/ship/SKILL.md");
    assert_eq!(front["disable-model-invocation"], true);
}

#[test]
fn a_variable_in_a_role_cannot_fail_its_spawns_in_gemini() {
    let project = bare("runtimes = ['gemini-cli']");
    project
        .write("primitives/roles/r.toml", role("light", "read-only").replace("Look.", "${HOME}"));
    project.run("generate").expect(0).finds(&["expanded-text"]);
    project.assert_holds(".gemini/agents/r.md", r"$\{HOME}");
}

#[test]
fn servers_are_spelt_as_each_runtime_wants() {
    let project = bare(SIX);
    project.write(SERVER, "command = 'wiki'\nargs = ['-v']\npass_env = 'B'");
    project
        .write("primitives/mcp/far.toml", "url = 'https://example.com'\ntoken_env = 'T'")
        .generate();
    let far = |key: &str, token: &str| json!({ key: "https://example.com", "headers": { "Authorization": format!("Bearer {token}") } });
    let near = |value| json!({ "command": "wiki", "args": ["-v"], "env": { "B": value } });
    let expected = json!({ "wiki": near("${B:-}"), "far": far("httpUrl", "${T}") });
    assert_eq!(project.json(".gemini/settings.json")["mcpServers"], expected);
    let expected = json!({ "wiki": near("${env:B}"), "far": far("url", "${env:T}") });
    assert_eq!(project.json(".cursor/mcp.json")["mcpServers"], expected);
    let expected =
        json!({ "type": "local", "command": ["wiki", "-v"], "environment": { "B": "{env:B}" } });
    assert_eq!(project.json("opencode.json")["mcp"]["wiki"], expected);
    assert_eq!(project.json(".vscode/mcp.json")["servers"]["far"]["type"], "http");
}

#[test]
fn every_settings_file_keeps_what_is_not_ours_and_is_never_taken_for_empty() {
    let files = [
        (".mcp.json", "mcpServers"),
        (".gemini/settings.json", "mcpServers"),
        ("opencode.json", "mcp"),
        (".cursor/mcp.json", "mcpServers"),
        (".vscode/mcp.json", "servers"),
    ];
    for (path, table) in files {
        let project = bare(SIX);
        let before =
            project.write(SERVER, "command = 'a'").write(path, "{\"model\": \"x\",").files();
        project.run("generate").expect(1).says(path);
        assert_eq!(project.files(), before);

        let theirs = format!("{{\n  // Mine.\n  \"{table}\": {{\n    \"own\": {{}}\n  }}\n}}\n");
        project.write(path, &theirs).generate().write(SERVER, "command = 'b'").generate();
        project.assert_holds(path, "// Mine.").assert_holds(path, "\"b\"");
        project.run("uninstall --project").expect(0);
        assert_eq!(project.read(path), theirs);
    }
}

#[test]
fn every_target_takes_the_stock_catalog_and_all_of_them_go_together() {
    let folders = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/templates")).unwrap();
    let folders = folders.map(|folder| folder.unwrap().path());
    let names = folders.filter(|folder| folder.join("runtime.toml").exists());
    let names = Vec::from_iter(names.map(|folder| folder.file_name().unwrap().to_owned()));
    let project = Sandbox::new(&format!("runtimes = {names:?}"));
    project
        .run("generate")
        .expect(0)
        .finds(&[])
        .says("zed: untested")
        .never_says("codex: untested");
    assert_eq!(project.read(".rules"), project.read("AGENTS.md"));
    project.assert_holds(".aider.conf.yml", "read: AGENTS.md").run("generate --check").expect(0);
    for name in names {
        let project = bare(&format!("runtimes = [{name:?}]"));
        assert_eq!(project.write(RULE, rule("Be brief.")).generate().holders("Be brief.").len(), 1);
    }
}

//! MCP servers, and the settings around them.

use super::project;

const WIKI: &str = "{\n    \"mcpServers\": {\n        \"Team_Wiki\": {\n            \"command\": \"wiki\",\n            \"env\": { \"WIKI_TOKEN\": \"${WIKI_TOKEN}\" }\n        }\n    }\n}\n";

#[test]
fn a_server_keeps_its_name_and_its_own_keys() {
    let config =
        "model = \"x\" # Ours.\n\n[mcp_servers.docs]\ncommand = \"docs\"\nrequired = true\n";
    let sandbox = project(&[(".mcp.json", WIKI), (".codex/config.toml", config)]);
    sandbox.adopt();
    sandbox.holds("primitives/mcp/team-wiki.toml", "${WIKI_TOKEN}", 1);
    sandbox.holds("primitives/mcp/docs.toml", "[native.codex]\nrequired = true", 1);
    sandbox.holds(".mcp.json", "\"command\"", 1).holds(".mcp.json", "Team_Wiki", 1);
    sandbox.holds(".codex/config.toml", config, 1).holds(".codex/config.toml", "Wiki", 0);
}

#[test]
fn of_two_different_servers_that_would_share_a_name_and_a_file_one_is_left() {
    let sandbox = project(&[
        (".mcp.json", r#"{ "mcpServers": { "wiki": { "command": "a" } } }"#),
        (".vscode/mcp.json", r#"{ "servers": { "wiki": { "command": "b" } } }"#),
    ]);
    sandbox.adopt().says("not imported: .vscode/mcp.json (server `wiki`)");
    sandbox.holds(".mcp.json", "\"a\"", 1).holds(".vscode/mcp.json", "\"b\"", 1);
}

#[test]
fn a_credential_is_never_copied_or_shown() {
    for entry in [
        r#"{ "command": "x", "env": { "API_KEY": "hunter2hunter2" } }"#,
        r#"{ "command": "x", "env": { "DB_PASSWORD": "pa$5hunter2" } }"#,
        r#"{ "command": "x", "args": ["--token", "hunter2hunter2"] }"#,
        r#"{ "command": "x", "args": ["--api-key=hunter2hunter2"] }"#,
        r#"{ "url": "https://example.com/mcp?apiKey=hunter2hunter2" }"#,
        r#"{ "url": "https://example.com", "headers": { "Authorization": "Bearer hunter2hunter2" } }"#,
    ] {
        let text =
            format!(r#"{{ "mcpServers": {{ "vault": {entry}, "open": {{ "command": "y" }} }} }}"#);
        let sandbox = project(&[(".mcp.json", &text)]);
        sandbox.adopt().says("not imported: .mcp.json (server `vault`)").never_says("hunter2");
        let holders =
            sandbox.fingerprints().into_iter().filter(|(_, bytes)| bytes.contains("hunter2"));
        assert_eq!(Vec::from_iter(holders.map(|(path, _)| path)), [".mcp.json"]);
        assert!(sandbox.has("primitives/mcp/open.toml"));
    }
}

#[test]
fn hooks_keep_their_bytes_and_so_their_units() {
    let hooks = |event, timeout| {
        format!(
            r#"{{"hooks":{{"{event}":[{{"hooks":[{{"type":"command","command":"./fmt.sh","timeout":{timeout}}}]}}]}}}}"#
        )
    };
    let (seconds, milliseconds) = (hooks("PreToolUse", 8), hooks("BeforeTool", 8000));
    let sandbox = project(&[
        ("CLAUDE.md", "Be kind.\n"),
        ("GEMINI.md", "Be kind.\n"),
        (".claude/settings.json", &seconds),
        (".gemini/settings.json", &milliseconds),
    ]);
    sandbox.adopt().says(".claude/settings.json: its hooks, permissions and settings stay yours");
    assert_eq!(sandbox.read(".claude/settings.json"), seconds);
    assert_eq!(sandbox.read(".gemini/settings.json"), milliseconds);
}

#[test]
fn a_file_that_generate_could_not_edit_keeps_its_servers() {
    let sandbox = project(&[("CLAUDE.md", "Be kind.\n")]);
    let wide = "\u{FEFF}".encode_utf16().chain(WIKI.encode_utf16()).flat_map(u16::to_le_bytes);
    sandbox.write(".mcp.json", Vec::from_iter(wide));
    sandbox.adopt().says("not imported: .mcp.json (server `Team_Wiki`)");
}

#[test]
fn a_file_that_does_not_parse_is_listed_and_stops_nothing_else() {
    let sandbox = project(&[(".mcp.json", "{ \"mcpServers\": "), ("CLAUDE.md", "Be kind.\n")]);
    sandbox.adopt().says("not imported: .mcp.json: line 1");
}

#[test]
fn one_server_in_each_runtimes_spelling_is_taken_once() {
    let entry = |table, kind, key| {
        format!(
            r#"{{ "{table}": {{ "wiki": {{ {kind} "url": "https://example.com", "headers": {{ "X-Key": "{key}" }} }} }} }}"#
        )
    };
    let codex = "[mcp_servers.wiki]\nurl = 'https://example.com'\nenv_http_headers.X-Key = 'KEY'\n";
    let sandbox = project(&[
        (".mcp.json", &entry("mcpServers", r#""type": "http","#, "${KEY}")),
        (".cursor/mcp.json", &entry("mcpServers", "", "${env:KEY}")),
        ("opencode.json", &entry("mcp", r#""type": "remote","#, "{env:KEY}")),
        (".codex/config.toml", codex),
    ]);
    sandbox.adopt().never_says("differ").never_says("not imported");
    assert_eq!(sandbox.primitives().matches("KEY").count(), 1);
    sandbox.holds(".codex/config.toml", codex, 1).run("lint").says("0 warnings");
}

#[test]
fn a_settings_file_under_its_other_name_is_read_and_written() {
    let config = "{\n  // Ours.\n  \"theme\": \"dark\",\n  \"mcp\": { \"wiki\": { \"type\": \"local\", \"command\": [\"wiki\"] } }\n}\n";
    let sandbox = project(&[("opencode.jsonc", config)]);
    sandbox.adopt().says("opencode.jsonc: mcp/wiki").says("opencode.jsonc: its hooks");
    sandbox.write("primitives/mcp/docs.toml", "command = 'docs'").generate();
    sandbox.holds("opencode.jsonc", "// Ours.", 1).holds("opencode.jsonc", "\"docs\":", 1);
    assert!(!sandbox.has("opencode.json"));

    let private = project(&[("opencode.jsonc", config), (".gitignore", "opencode.jsonc\n")]);
    private.write("harness.toml", "catalog = false\nruntimes = ['opencode']");
    private.write("primitives/mcp/docs.toml", "command = 'docs'").generate();
    assert!(private.read("opencode.jsonc") == config && private.has("opencode.json"));
}

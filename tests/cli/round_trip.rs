//! Any text survives projection. Seeded, so that a failure repeats.

use fastrand::Rng;

use crate::{CODEX_CONFIG, INSTRUCTIONS, RULE, bare, quoted, rule};

const PIECES: &[&str] = &[
    "a",
    "é",
    "😀",
    " ",
    "\t",
    "\n",
    "\r\n",
    "\"",
    "\"\"\"",
    "'",
    "'''",
    "\\",
    "\\n",
    "\\u0041",
    ": ",
    " #",
    "- ",
    "---",
    "\n---\n",
    "...",
    "*a",
    "&a",
    "!a",
    "|",
    ">",
    "%",
    "[",
    "]",
    "{",
    "}",
    ",",
    "null",
    "~",
    "1e3",
    "{{ a }}",
    "{% endif %}",
    "{#",
    "</a>",
    "//",
    "/*",
    "\0",
    "\u{1B}",
    "\u{7F}",
    "\u{85}",
    "\u{A0}",
    "\u{2028}",
    "\u{FEFF}",
    "\u{FFFF}",
];
const CASES: usize = 150;

/// Between two letters, since the white space around a text is not part of it.
fn text(rng: &mut Rng) -> String {
    let pieces = String::from_iter((0..rng.usize(1..12)).map(|_| *rng.choice(PIECES).unwrap()));
    format!("x{pieces}y")
}

#[test]
fn any_text_parses_back_from_yaml_toml_and_json() {
    let (project, rng) = (bare(""), &mut Rng::with_seed(7));
    let cases = Vec::from_iter((0..CASES).map(|_| {
        let line = text(rng).replace('\n', "");
        (rng.choice(PIECES).unwrap().trim().replace('\n', "") + &line, text(rng))
    }));
    for (id, (line, text)) in cases.iter().enumerate() {
        let (line, text) = (quoted(line), quoted(text));
        let keys = format!("description = {line}\ntext = {text}\n");
        project.write(format!("primitives/skills/{id}.toml"), &keys);
        project.write(
            format!("primitives/roles/{id}.toml"),
            keys + "class = \"light\"\nauthority = \"workspace-write\"",
        );
        project.write(
            format!("primitives/mcp/{id}.toml"),
            format!("command = {line}\nargs = [{text}]\nenv.A = {text}"),
        );
    }
    project.generate().run("generate").expect(0).says("0 changes");

    let (json, toml) = (project.json(".mcp.json"), project.toml(CODEX_CONFIG));
    for (id, (line, text)) in cases.iter().enumerate() {
        for path in [format!(".claude/agents/{id}.md"), format!(".agents/skills/{id}/SKILL.md")] {
            let (front, body) = project.front_matter(&path);
            assert_eq!(
                (front["name"].as_str(), front["description"].as_str()),
                (Some(&*id.to_string()), Some(&**line))
            );
            assert_eq!(body, *text);
        }
        let role = project.toml(&format!(".codex/agents/{id}.toml"));
        let (json, toml) =
            (&json["mcpServers"][id.to_string()], &toml["mcp_servers"][&id.to_string()]);
        assert_eq!(
            [role["description"].as_str(), json["command"].as_str(), toml["command"].as_str()],
            [Some(&**line); 3]
        );
        let copies = [
            role["developer_instructions"].as_str(),
            json["args"][0].as_str(),
            json["env"]["A"].as_str(),
            toml["args"][0].as_str(),
            toml["env"]["A"].as_str(),
        ];
        assert_eq!(copies, [Some(&**text); 5]);
    }
}

#[test]
fn template_syntax_in_a_text_stays_text() {
    let text = "{{ rules }} {% include \"x\" %} {% endraw %} {# a #} <b> & {{arguments}} {{";
    let project = bare("");
    project
        .write(RULE, rule(text))
        .generate()
        .assert_holds(INSTRUCTIONS, text)
        .assert_holds("AGENTS.md", text);
}

//! Roles, skills and workflows.

use serde_json::json;

use super::project;

fn skill(text: &str) -> String {
    format!("---\nname: brew\ndescription: Use to brew.\n---\n{text}\n")
}

#[test]
fn front_matter_that_only_a_runtime_accepts_is_read_whole() {
    let role = "---\nname: fixer\ndescription: Use when: a test fails\nContext: red build\nuser: \"fix it\"\ntools: Read, Grep, FutureTool\nmodel: opus\n---\nFix it.\n";
    let sandbox =
        project(&[(".claude/agents/fixer.md", role), (".claude/agents/README.md", "Notes.\n")]);
    sandbox.adopt().says("not imported: .claude/agents/README.md");
    let description = "Use when: a test fails Context: red build user: \"fix it\"";
    let keys = json!({ "name": "fixer", "description": description, "tools": "Read, Grep, FutureTool", "model": "opus" });
    assert_eq!(sandbox.front_matter(".claude/agents/fixer.md").0, keys);
}

#[test]
fn a_command_keeps_its_name_and_all_that_is_expanded_in_it() {
    let text = "Fix $ARGUMENTS in $1, not \\$2. See @src/lib.rs and !`git status`.\n";
    let command = format!(
        "---\nargument-hint: [issue] [file]\nallowed-tools: Bash(git status:*)\n---\n{text}"
    );
    let sandbox = project(&[(".claude/commands/git/Fix_It.md", &command)]);
    sandbox.adopt();
    sandbox.holds("primitives/workflows/git-fix-it.toml", "Fix {{arguments}} in", 1);
    assert!(sandbox.read(".claude/commands/git/Fix_It.md").ends_with(&format!("\n\n{text}")));
    let keys = sandbox.front_matter(".claude/commands/git/Fix_It.md").0;
    assert_eq!(keys["argument-hint"], "[issue] [file]");
    assert_eq!(keys["allowed-tools"], "Bash(git status:*)");
    assert_eq!(keys["disable-model-invocation"], false);
}

#[test]
fn toml_roles_and_commands_are_read() {
    let sandbox = project(&[
        (
            ".codex/agents/scout.toml",
            "name = \"scout\"\ndescription = \"Finds.\"\nsandbox_mode = \"read-only\"\ndeveloper_instructions = \"Look.\"\n",
        ),
        (".gemini/commands/sum.toml", "prompt = \"Sum up {{args}} and !{git log}.\"\n"),
    ]);
    sandbox.adopt();
    sandbox.holds(".codex/agents/scout.toml", "sandbox_mode = \"read-only\"", 1);
    sandbox.holds(".gemini/commands/sum.toml", "prompt = \"Sum up {{args}} and !{git log}.", 1);
    assert_eq!(sandbox.primitives().matches("text = ").count(), 2);
}

#[test]
fn skills_of_one_name_are_merged_only_if_they_are_the_same() {
    let (ours, theirs) = (".claude/skills/brew/SKILL.md", ".agents/skills/brew/SKILL.md");
    let same = project(&[(ours, &skill("Steep.")), (theirs, &skill("Steep."))]);
    same.adopt().never_says("differ");
    assert_eq!(same.primitives().matches("Steep.").count(), 1);

    let different = project(&[(ours, &skill("Steep.")), (theirs, &skill("Stir."))]);
    different.adopt().says(&format!("{theirs} and {ours} differ")).never_says("not imported");
    different.holds(ours, "Steep.", 1).holds(theirs, "Stir.", 1);
    assert_eq!(different.front_matter(ours).0["name"], "brew");
}

#[cfg(unix)]
#[test]
fn a_skill_keeps_its_files_and_their_modes_behind_a_link_too() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let sandbox = project(&[(".agents/skills/brew/SKILL.md", &skill("See [this](./gone.md)."))]);
    sandbox.write(".agents/skills/brew/cup.png", b"\x89PNG\0\xFF\r\n");
    sandbox.write(".agents/skills/brew/bin/run.sh", "#!/bin/sh\n");
    let script = sandbox.root.join(".agents/skills/brew/bin/run.sh");
    fs::set_permissions(script, fs::Permissions::from_mode(0o750)).unwrap();
    sandbox.link(".claude/skills", "../.agents/skills").adopt().says("`dead-link = \"warn\"`");
    for folder in
        ["primitives", ".agents", ".claude"].map(|top| sandbox.root.join(top).join("skills/brew"))
    {
        assert_eq!(fs::read(folder.join("cup.png")).unwrap(), b"\x89PNG\0\xFF\r\n");
        assert_ne!(
            fs::metadata(folder.join("bin/run.sh")).unwrap().permissions().mode() & 0o100,
            0
        );
    }
}

#[test]
fn a_name_cannot_leave_its_folder_or_hide_a_confined_role() {
    let role = |name, authority| {
        let text = format!(
            "name = \"{name}\"\nauthority = \"{authority}\"\nclass = \"light\"\ndescription = \"A.\"\ntext = \"B.\"\n"
        );
        project(&[("harness.toml", "catalog = false\n"), ("primitives/roles/a.toml", &text)])
    };
    role("../../b", "workspace-write").run("lint").expect(1).says("cannot be a file's");
    role("b", "read-only").run("lint").expect(1).says("by its id");
}

#[test]
fn a_skill_that_would_fail_lint_stays_where_it_works() {
    let text = skill(concat!("Look for keys such as AKIA", "Q3ZP7M2XK9TB4WRD."));
    let sandbox = project(&[(".claude/skills/brew/SKILL.md", &text), ("CLAUDE.md", "Be kind.\n")]);
    sandbox.adopt().says("not imported: .claude/skills/brew/SKILL.md").says("secret-in-text");
    assert_eq!(sandbox.read(".claude/skills/brew/SKILL.md"), text);
}

#[test]
fn a_chat_mode_becomes_a_role() {
    let mode = "---\ndescription: Plans.\ntools: [search]\n---\nPlan first.\n";
    let sandbox = project(&[(".github/chatmodes/plan.chatmode.md", mode)]);
    sandbox.adopt();
    sandbox.holds(".github/agents/plan.agent.md", "Plan first.", 1);
    assert_eq!(sandbox.front_matter(".github/agents/plan.agent.md").0["tools"][0], "search");
}

#[test]
fn front_matter_values_come_back_as_written() {
    let lines = [
        "a: 1.10",
        "b: no",
        "c: 1234e56",
        "d: \"1.10\"",
        "e: 007",
        "f: 2024-01-31",
        "g: True",
        "h: 0x1F",
        "i: 0.5",
        "j: [1.0, off]",
        "l: 18446744073709551615",
        "m: \"no\"",
    ];
    // The second description is not YAML, so each value is read alone.
    for (description, odd) in [("Brews thé.", "o: +1"), ("Use when: thirsty", "o: 1e999")] {
        let lines = [&lines[..], &[odd]].concat();
        let keys = format!("description: {description}\n{}\nmetadata:\n  v: 2.0", lines.join("\n"));
        let path = ".claude/skills/brew/SKILL.md";
        let sandbox = project(&[(path, &format!("---\n{keys}\n---\nSteep.\n"))]);
        sandbox.adopt();
        for line in lines.iter().chain(&["metadata: {\"v\": 2.0}"]) {
            sandbox.holds(path, &format!("\n{line}\n"), 1);
        }
    }
}

#[test]
fn a_name_with_a_folder_stays_only_where_it_is_valid() {
    let role = "---\nname: audit\ndescription: Audits.\n---\nLook.\n";
    let sandbox = project(&[
        (".claude/commands/qa/run.md", "Run it.\n"),
        (".cursor/commands/qa/run.md", "Run it.\n"),
        (".github/prompts/Ship It.prompt.md", "Ship.\n"),
        (".claude/agents/qa/audit.md", role),
        (".github/agents/qa/audit.md", role),
    ]);
    sandbox.adopt().never_says("not imported");
    assert!(sandbox.has(".claude/commands/qa/run.md") && sandbox.has(".claude/agents/qa/audit.md"));
    assert_eq!(sandbox.front_matter(".cursor/skills/qa-run/SKILL.md").0["name"], "qa-run");
    assert_eq!(sandbox.front_matter(".github/skills/ship-it/SKILL.md").0["name"], "ship-it");
    assert!(sandbox.has(".github/agents/qa-audit.agent.md"));
}

#[test]
fn copies_that_differ_only_in_a_key_are_settled_in_one_round() {
    let copy =
        |tag| skill("Steep.").replacen("name:", &format!("metadata: {{ by: {tag} }}\nname:"), 1);
    let paths = [".claude", ".agents", ".cursor"].map(|top| format!("{top}/skills/brew/SKILL.md"));
    let sandbox =
        project(&[(&paths[0], &copy("us")), (&paths[1], &copy("us")), (&paths[2], &copy("them"))]);
    sandbox.adopt().says("differ").never_says("not imported");
    let authors =
        paths.each_ref().map(|path| sandbox.front_matter(path).0["metadata"]["by"].take());
    assert_eq!(authors, ["us", "us", "them"]);

    let later = project(&[(&paths[1], &copy("us"))]);
    later.adopt();
    later.write(&paths[2], copy("them")).run("import").expect(0).never_says("no text of its own");
    later.generate().holds(&paths[2], "them", 1);
}

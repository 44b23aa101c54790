//! A primitive's text in a Markdown file beside its TOML.

use super::{INSTRUCTIONS, RULE, bare, rule};

const KEYS: &str = "opt_out = 'taste'\n";
const TEXT: &str = "primitives/rules/a.md";

#[test]
fn every_kind_with_a_text_takes_it_from_the_file() {
    let project = bare("");
    let described = "description = 'Use it.'\n";
    let role = format!("{described}class = 'light'\nauthority = 'workspace-write'");
    for (stem, keys, suffix, output) in [
        ("rules/readme", KEYS, "", "AGENTS.md"),
        ("skills/b", described, "", ".agents/skills/b/SKILL.md"),
        ("workflows/c", described, "", ".claude/commands/c.md"),
        ("roles/d", role.as_str(), "", ".claude/agents/d.md"),
        ("presentation/e", described, "", ".claude/output-styles/e.md"),
        ("stances/f", "default = 'x'\n[variants.x]", ".x", "AGENTS.md"),
    ] {
        project.write(format!("primitives/{stem}.toml"), keys);
        project.write(format!("primitives/{stem}{suffix}.md"), format!("\u{FEFF}For\r\n{stem}."));
        project.run("generate").expect(0).finds(&[]);
        project.assert_holds(output, &format!("\nFor\n{stem}.\n"));
    }
    project.write("primitives/skills/b.md", "Changed.").run("generate --check").says("b/SKILL.md");
}

#[test]
fn a_finding_names_the_line_of_the_markdown_file() {
    let project = bare("");
    project.write(RULE, KEYS).write(TEXT, "One.\nSee /home/pat/x.\nThree.\n");
    project.run("lint").finds(&["home-path"]).says("primitives/rules/a.md:2:1").says("2 | See");
    project.write(TEXT, "\n").run("lint").expect(1).says("a.md:1:1").says("blank");
    project.write(TEXT, b"One.\ncaf\xE9").run("lint").finds(&["unreadable-file"]).says("a.md:2:1");
    project.write(TEXT, "One.").write(RULE, "opt_out =").run("lint").finds(&["invalid-syntax"]);
}

#[test]
fn a_text_key_wins_and_the_unused_file_is_pointed_out() {
    let project = bare("");
    project.write(RULE, rule("Inline.")).write(TEXT, "Beside.");
    project.write("primitives/rules/README.md", "Notes.");
    project.run("generate").expect(0).finds(&["ignored-file"]).says(TEXT);
    assert!(project.assert_holds(INSTRUCTIONS, "Inline.").holders("Beside.").is_empty());
}

#[test]
fn a_file_that_git_ignores_is_no_text() {
    let project = bare("");
    project.write(RULE, KEYS).write(TEXT, "Private.").write(".gitignore", "a.md\n");
    project.run("generate").expect(1).says("git ignores `primitives/rules/a.md`");
}

#[test]
fn an_included_folder_and_a_users_own_sources_can_have_them() {
    let project = bare("include = ['shared']");
    project.write("shared/rules/a.toml", KEYS).write("shared/rules/a.md", "Mind /home/pat/x.");
    project.run("generate").expect(0).says("shared/rules/a.md:1:1");
    project.assert_holds("AGENTS.md", "Mind /home/pat/x.");

    let sources = project.home.join(".config/harness");
    project.write(sources.join(RULE), KEYS).write(sources.join(TEXT), "See [it](project:a/b.md).");
    project.write_user_config("runtimes = ['claude-code']").run("sync").expect(0);
    project.assert_holds("../home/.claude/rules/harness.md", "See [it](a/b.md).");
}

#[test]
fn the_hook_guards_the_file_and_sends_an_edit_of_the_output_there() {
    let project = super::guarded();
    let text = "primitives/rules/b.md";
    project.write("primitives/rules/b.toml", KEYS).write(text, "Warm the pot first.").generate();
    project.before_write(text, "Anything goes.").decides("ask");
    let edited = project.read("AGENTS.md").replace("Warm the pot first.", "No.");
    project.before_write("AGENTS.md", &edited).says(text);
}

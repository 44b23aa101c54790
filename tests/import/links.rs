//! Links follow their text into other folders.

use super::project;

#[test]
fn a_link_leads_to_the_same_file_from_every_folder() {
    let prompt = "[a](../../docs/style.md#top) #file:../../docs/style.md <img src=\"../../docs/a b.md\">\n\n[b]: <../../docs/a b.md>\n";
    let sandbox = project(&[
        (".github/prompts/fix.prompt.md", prompt),
        ("CLAUDE.md", "See [the style](./docs/style.md) and [more](docs/a%20b.md).\n"),
        ("app/AGENTS.md", "See [it](./notes.md) and [the style](../docs/style.md).\n"),
        ("app/notes.md", ""),
        ("docs/style.md", ""),
        ("docs/a b.md", ""),
    ]);
    let nested = sandbox.read("app/AGENTS.md");
    sandbox.adopt();
    let skill = ".github/skills/fix/SKILL.md";
    sandbox.holds(skill, "[a](../../../docs/style.md#top) #file:../../../docs/style.md ", 1);
    sandbox.holds(skill, "[b]: <../../../docs/a b.md>", 1).holds(skill, "\"../../../docs/a b", 1);
    sandbox.holds("AGENTS.md", "(./docs/style.md) and [more](docs/a%20b.md)", 1);
    sandbox.holds(".claude/CLAUDE.md", "(../docs/style.md) and [more](../docs/a%20b.md)", 1);
    sandbox.holds("app/AGENTS.md", &nested, 1);
}

#[test]
fn what_is_no_link_to_a_file_of_the_project_stays_as_written() {
    let text = "[a](https://example.com/a.md) [b](#top) [c](/a.md) [d](gone.md) [e](../a.md) `[f](a.md)`\n";
    let skill = "---\ndescription: Brews.\n---\nRead [this](notes.md).\n";
    let sandbox = project(&[
        ("CLAUDE.md", text),
        ("a.md", ""),
        (".codex/skills/brew/SKILL.md", skill),
        (".codex/skills/brew/notes.md", "Steep.\n"),
    ]);
    sandbox.adopt();
    sandbox.holds(".claude/CLAUDE.md", text, 1);
    assert!(!sandbox.primitives().contains("project:"));
}

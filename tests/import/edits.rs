//! Edits of generated files go back into the primitives that they came from.

use super::project;
use crate::support::{Sandbox, snapshot};

const CLAUDE: &str = ".claude/CLAUDE.md";
const STYLE: &str = "primitives/rules/style.toml";
const TESTS: &str = "primitives/rules/tests.md";

fn generated() -> Sandbox {
    let style = "# Ours.\ntext = \"\"\"\n- Use tabs.\n- Read [it](project:a.md), not @b/c.md.\n\"\"\" # Here.\nopt_out = 'taste'\n";
    let sandbox = project(&[
        ("harness.toml", "catalog = false\n"),
        (STYLE, style),
        ("primitives/rules/tests.toml", "opt_out = 'taste'\n"),
        (TESTS, "## Tests\n\n- Run them all.\n- Keep them quick.\n"),
        ("a.md", ""),
    ]);
    sandbox.generate();
    sandbox
}

impl Sandbox {
    /// Imports and generates, and checks that a second round has nothing to do.
    #[track_caller]
    fn settle(&self) -> &Sandbox {
        self.run("import").expect(0).never_says("not imported: AGENTS.md");
        self.generate().run("import").expect(0).says("nothing new");
        self.run("generate --check").expect(0);
        self
    }
}

#[test]
fn a_reworded_an_added_and_a_deleted_bullet_change_their_rules() {
    for edited in ["AGENTS.md", CLAUDE] {
        let sandbox = generated();
        sandbox.replace(edited, "Use tabs.", "Indent with spaces.");
        sandbox.replace(edited, "- Run them all.\n", "").replace(
            edited,
            "quick.\n",
            "quick.\n- Seed them.\n",
        );
        sandbox.settle();
        assert_eq!(snapshot(&sandbox.root.join("primitives")).len(), 3);
        assert_eq!(sandbox.read(TESTS), "## Tests\n\n- Keep them quick.\n- Seed them.\n");
        sandbox.holds(STYLE, "spaces.\n- Read [it](project:a.md), not @b/c.md.\n", 1);
        sandbox.holds(STYLE, "# Ours.", 1).holds(STYLE, "# Here.", 1);
        for path in ["AGENTS.md", CLAUDE] {
            sandbox.holds(path, "Indent with spaces.", 1).holds(path, "tabs", 0);
        }
    }
}

#[test]
fn a_new_section_becomes_a_rule_for_every_runtime() {
    let sandbox = generated();
    sandbox
        .write("AGENTS.md", sandbox.read("AGENTS.md") + "\n## Tea\n\n- Warm the pot.\n")
        .settle();
    sandbox.holds("primitives/rules/tea.toml", "runtimes", 0).holds(CLAUDE, "Warm the pot.", 1);
}

#[test]
fn a_later_change_of_a_primitive_is_not_undone() {
    let sandbox = generated();
    sandbox.git("init -q").git("add -A").git("commit -qm first");
    sandbox.replace("AGENTS.md", "Use tabs.", "Use spaces.").git("commit -qam second");
    sandbox.replace(TESTS, "them all", "a few").run("generate").expect(2);
    sandbox.settle().holds(STYLE, "tabs", 0);
    sandbox.holds("AGENTS.md", "Use spaces.", 1).holds("AGENTS.md", "Run a few", 1);
    sandbox.holds("AGENTS.md", "them all", 0);

    // With no history to compare with, lines are only added.
    let sandbox = generated();
    sandbox.replace("AGENTS.md", "Use tabs.", "Use spaces.").replace(TESTS, "them all", "a few");
    sandbox.run("generate").expect(2);
    sandbox.settle().holds(TESTS, "Run a few", 1).holds("AGENTS.md", "Use spaces.", 1);
}

#[test]
fn two_files_that_reword_one_rule_differently_are_both_kept() {
    let sandbox = generated();
    sandbox.replace("AGENTS.md", "tabs", "spaces").replace(CLAUDE, "tabs", "dots");
    sandbox.run("import").expect(2).says("edit primitives/rules/style.toml differently");
    sandbox.run("generate").expect(2);
    sandbox.holds(STYLE, "dots", 1).holds("AGENTS.md", "spaces", 1);
}

#[test]
fn a_deleted_rule_is_named_and_stays() {
    let sandbox = generated();
    sandbox.replace("AGENTS.md", "- Use tabs.\n- Read [it](a.md), not @b/c.md.\n", "");
    sandbox.run("import").expect(0).says("no longer has `rules/style`");
    sandbox.generate().holds("AGENTS.md", "Use tabs.", 1);
}

#[test]
fn an_edit_of_stock_text_overrides_it_and_one_of_included_text_is_refused() {
    let sandbox = Sandbox::new("include = ['shared']\n");
    sandbox.write("shared/rules/tea.toml", "text = 'Warm the pot.'\nopt_out = 'taste'").generate();
    let text = sandbox.read("AGENTS.md");
    let line = text.lines().skip_while(|line| !line.starts_with("## conciseness")).nth(2).unwrap();
    let stance = text.lines().skip_while(|line| !line.starts_with("## testing:")).nth(2).unwrap();
    sandbox.replace("AGENTS.md", line, "- Say less.").replace("AGENTS.md", stance, "- Test more.");
    sandbox.settle().holds("primitives/rules/conciseness.toml", "overrides = true", 1);
    sandbox.holds(CLAUDE, "- Say less.", 1).holds(CLAUDE, line, 0).holds(CLAUDE, "- Test more.", 1);

    sandbox.replace("AGENTS.md", "Warm the pot.", "Rinse the pot.");
    sandbox.run("import").expect(2).says("make it in shared/rules/tea.toml");
}

#[test]
fn the_body_of_a_command_goes_back_and_its_front_matter_does_not() {
    let command = ".claude/commands/fix.md";
    let sandbox = project(&[(command, "---\ndescription: Fixes.\n---\nFix $ARGUMENTS.\n")]);
    sandbox.adopt();
    sandbox.replace(command, "Fix $ARGUMENTS.", "Mend $ARGUMENTS.\n\nThen test.").settle();
    sandbox.holds("primitives/workflows/fix.toml", "Mend {{arguments}}.\n\nThen test.", 1);
    sandbox.replace(command, "Fixes.", "Mends.").run("import").expect(2).says("in its primitive");
}

//! Instruction and rule files: who gets which line, and how often.

use serde_json::json;

use crate::project;
use crate::support::{Sandbox, snapshot};

const GUIDE: &str = "# Kettle\n\nA tea timer.\n\n## Testing\n\nRun `make check`.\n\n```sh\n## not a heading\nmake check\n```\n\n## Build steps\n\n- Use \"make\" with C:\\tools.\n";
const CLAUDE: &str = ".claude/CLAUDE.md";

#[test]
fn a_file_is_split_by_heading_and_comes_back_in_order_with_nothing_added() {
    let sandbox = project(&[("AGENTS.md", GUIDE)]);
    sandbox.adopt().says("`catalog = false`").says("the caps are set").says("unreviewed");
    sandbox.holds("primitives/rules/testing.toml", "\n## not a heading\nmake check\n", 1);
    sandbox.holds("primitives/rules/build-steps.toml", r#"Use "make" with C:\tools."#, 1);
    assert_eq!(sandbox.read("AGENTS.md").split_once("\n\n").unwrap().1, GUIDE);
    sandbox.run("lint").expect(0).says("14 of 14 lines").says("unreviewed");
}

#[test]
fn the_sources_alone_regenerate_the_text() {
    let sandbox = project(&[("CLAUDE.md", "@docs/style.md\n"), ("docs/style.md", GUIDE)]);
    sandbox.adopt().says("a copy of it");
    let copy = Sandbox::new(&sandbox.read("harness.toml"));
    for (path, bytes) in snapshot(&sandbox.root.join("primitives")) {
        copy.write(format!("primitives/{path}"), bytes);
    }
    assert_eq!(copy.generate().read(CLAUDE), sandbox.read(CLAUDE));
    copy.holds(CLAUDE, "A tea timer.", 1);
}

#[test]
fn a_lone_claude_file_still_reaches_those_that_read_the_root() {
    let sandbox = project(&[("CLAUDE.md", GUIDE)]);
    sandbox.adopt();
    sandbox.holds(CLAUDE, "A tea timer.", 1).holds("AGENTS.md", "A tea timer.", 1);
    assert!(!sandbox.has("CLAUDE.md"));
}

#[test]
fn a_copy_an_import_and_a_pointer_each_give_the_text_once() {
    for other in [GUIDE, "@AGENTS.md\n", "Follow @AGENTS.md here.\n", "Read AGENTS.md first.\n"] {
        let sandbox = project(&[("AGENTS.md", GUIDE), ("CLAUDE.md", other)]);
        sandbox.adopt();
        assert_eq!(sandbox.primitives().matches("A tea timer.").count(), 1, "{other}");
        sandbox.holds(CLAUDE, "A tea timer.", 1).holds("AGENTS.md", "A tea timer.", 1);
    }
}

#[test]
fn an_import_is_copied_only_for_a_runtime_in_which_it_would_stop_working() {
    let copilot = ".github/copilot-instructions.md";
    let sandbox = project(&[
        ("AGENTS.md", "Mind @docs/a.md too.\n"),
        ("CLAUDE.md", "@AGENTS.md\n\nAnd @docs/b.md too.\n"),
        (copilot, "Be kind.\n"),
        ("app/CLAUDE.md", "See @c.md too.\n"),
        ("app/c.md", "From c.\n"),
        ("docs/a.md", "From a.\n"),
        ("docs/b.md", "From b.\n"),
    ]);
    sandbox.adopt();
    sandbox.holds(CLAUDE, "From a.", 1).holds(CLAUDE, "From b.", 1);
    sandbox.holds("AGENTS.md", "Mind @docs/a.md too.", 1).holds("AGENTS.md", "From", 0);
    sandbox.holds(copilot, "From a.", 0).holds(copilot, "From b.", 1);
    sandbox.holds("app/.claude/CLAUDE.md", "From c.", 1);
}

#[cfg(unix)]
#[test]
fn links_to_one_rule_give_its_text_once_without_its_keys() {
    let sandbox =
        project(&[(".cursor/rules/all.mdc", "---\nalwaysApply: true\n---\nBoil first.\n")]);
    sandbox.link("AGENTS.md", ".cursor/rules/all.mdc").link("CLAUDE.md", "AGENTS.md");
    sandbox.adopt().never_says("differ");
    assert_eq!(sandbox.primitives().matches("Boil first.").count(), 1);
    sandbox.holds("AGENTS.md", "Boil first.", 1).holds("AGENTS.md", "alwaysApply", 0);
    assert!(!sandbox.has(".cursor/rules"));
}

#[test]
fn copies_that_differ_share_what_they_can_and_are_reported() {
    let copy = |line| {
        format!("## Style\n\n- Keep each function short.\n- {line}\n- Name things in full words.\n")
    };
    let sandbox =
        project(&[("AGENTS.md", &copy("Use tabs.")), ("CLAUDE.md", &copy("Use spaces."))]);
    sandbox.adopt().says("AGENTS.md and CLAUDE.md differ under `Style`");
    assert_eq!(sandbox.primitives().matches("Keep each function short.").count(), 1);
    sandbox.holds("AGENTS.md", "Use tabs.", 1).holds("AGENTS.md", "Use spaces.", 0);
    sandbox.holds(CLAUDE, "Use tabs.", 0).holds(CLAUDE, "Use spaces.", 1);
    let text = sandbox.holds(CLAUDE, "#", 2).read(CLAUDE);
    assert!(["short", "spaces", "full words"].map(|part| text.find(part).unwrap()).is_sorted());
}

#[test]
fn a_nested_file_keeps_its_folder() {
    let sandbox = project(&[
        ("AGENTS.md", "Be kind.\n"),
        ("services/mail/AGENTS.md", "Never send real mail.\n"),
        ("services/mail/AGENTS.override.md", "Mine.\n"),
    ]);
    sandbox.adopt().says("not imported: services/mail/AGENTS.override.md");
    sandbox.holds("primitives/rules/mail.toml", "directory = \"services/mail\"", 1);
    sandbox.holds("services/mail/AGENTS.md", "real mail", 1).holds("AGENTS.md", "real mail", 0);
}

#[test]
fn a_scope_is_spelt_the_same_and_none_is_invented() {
    let sandbox = project(&[
        (
            ".github/instructions/docs.instructions.md",
            "---\napplyTo: \"docs/**\"\n---\nWrap lines.\n",
        ),
        (".github/instructions/all.instructions.md", "Be kind.\n"),
    ]);
    sandbox.adopt();
    assert_eq!(
        sandbox.front_matter(".github/instructions/docs.instructions.md")["applyTo"],
        "docs/**"
    );
    sandbox.holds("primitives/rules/all.toml", "paths", 0).holds("AGENTS.md", "Be kind.", 1);

    let rule = "---\npaths:\n  - \"*.sql\"\n  - \"{db,etl}/**\"\n---\nNever drop.\n";
    let sandbox = project(&[(".claude/rules/sql.md", rule)]);
    sandbox.adopt();
    assert_eq!(
        sandbox.front_matter(".claude/rules/sql.md")["paths"],
        json!(["*.sql", "{db,etl}/**"])
    );
}

#[test]
fn each_sort_of_cursor_rule_loads_as_it_did() {
    let sandbox = project(&[
        (".cursorrules", "Be kind.\n"),
        (
            ".cursor/rules/rust.mdc",
            "---\ndescription:\nglobs: *.rs, src/**/*.{a,b}\n---\nNo unwrap.\n",
        ),
        (".cursor/rules/git_tips.mdc", "---\ndescription: When: committing\n---\nSign off.\n"),
    ]);
    sandbox.adopt().says("only on request");
    sandbox.holds("primitives/rules/rust.toml", r#"paths = ["*.rs", "src/**/*.{a,b}"]"#, 1);
    sandbox.holds("AGENTS.md", "Be kind.", 1).holds("AGENTS.md", "Sign off.", 0);
    assert_eq!(
        sandbox.front_matter(".agents/skills/git_tips/SKILL.md")["description"],
        "When: committing"
    );
}

#[test]
fn a_line_that_a_stock_detector_measures_is_offered_it() {
    let text = "## Hooks\n\nNever commit with `--no-verify`.\n\n## Speed\n\nUse `--no-verify` for drafts.\n";
    let sandbox = project(&[("AGENTS.md", text)]);
    sandbox.adopt().says("offered a stock detector");
    sandbox.holds("primitives/rules/hooks.toml", "detector = \"no-verify\"", 1);
    sandbox.holds("primitives/rules/speed.toml", "reviewed = false", 1);
    assert!(!sandbox.has(".codex/hooks.json"));
}

#[test]
fn what_a_runtime_would_act_on_is_not_escaped() {
    let text =
        "<!-- for people -->\nInstall @scope/kit, then read docs/gone.md in /home/pat/notes.\n";
    let sandbox = project(&[("CLAUDE.md", text)]);
    sandbox.adopt().says("`missing-path = \"allow\"`");
    sandbox.holds(CLAUDE, text, 1).run("lint").expect(0).says("0 warnings");
}

#[test]
fn a_credential_is_masked_and_reported() {
    let key = concat!("AKIA", "IOSFODNN7EXAMPLE");
    let sandbox = project(&[("AGENTS.md", &format!("Deploy with {key} today.\n"))]);
    sandbox.adopt().says("an AWS access key id").never_says(key);
    sandbox.holds("AGENTS.md", "Deploy with [secret] today.", 1);
}

#[test]
fn how_a_file_was_saved_changes_no_primitive() {
    let text = "---\npaths: [\"*.rs\"]\n---\n# Thé\n\nNo unwrap.\n";
    let import = |bytes: Vec<u8>| {
        let sandbox = Sandbox::empty();
        sandbox.write(".claude/rules/rust.md", &bytes).write("AGENTS.md", &bytes).adopt();
        sandbox.primitives() + &sandbox.read("harness.toml")
    };
    let windows = format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n"));
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = import(text.into());
    assert_eq!(import(windows.into()), clean);
    assert_eq!(import(wide), clean);
}

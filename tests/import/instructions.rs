//! Instruction and rule files: who gets which line, and how often.

use serde_json::json;

use super::project;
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
    sandbox.run("lint").expect(0).says("14 of 200 lines").says("unreviewed");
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
        sandbox.front_matter(".github/instructions/docs.instructions.md").0["applyTo"],
        "docs/**"
    );
    sandbox.holds("primitives/rules/all.toml", "paths", 0).holds("AGENTS.md", "Be kind.", 1);

    let rule = "---\npaths:\n  - \"*.sql\"\n  - \"{db,etl}/**\"\n---\nNever drop.\n";
    let sandbox = project(&[(".claude/rules/sql.md", rule)]);
    sandbox.adopt();
    assert_eq!(
        sandbox.front_matter(".claude/rules/sql.md").0["paths"],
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
        sandbox.front_matter(".agents/skills/git-tips/SKILL.md").0["description"],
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
    let key = concat!("AKIA", "Q3ZP7M2XK9TB4WRD");
    let sandbox = project(&[("AGENTS.md", &format!("Deploy with {key} today.\n"))]);
    sandbox.adopt().says("an AWS access key id").never_says(key);
    sandbox.holds("AGENTS.md", "Deploy with [secret] today.", 1);
}

#[test]
fn a_made_up_credential_keeps_its_line() {
    let text = concat!("Never commit keys like AKIA", "IOSFODNN7EXAMPLE.\n");
    let skill = format!("---\ndescription: Finds keys.\n---\n{text}");
    let sandbox = project(&[("AGENTS.md", text), (".agents/skills/keys/SKILL.md", &skill)]);
    sandbox.adopt().says("`example-secret = \"allow\"`").never_says("not imported");
    sandbox.holds("AGENTS.md", text, 1).holds("primitives/skills/keys.toml", text, 1);
    sandbox.run("lint").expect(0);
}

#[test]
fn a_section_or_a_folder_may_have_any_name() {
    let sandbox = project(&[
        ("AGENTS.md", "## README\n\nKeep it short.\n"),
        ("templates/AGENTS.md", "Escape everything.\n"),
    ]);
    sandbox.adopt().never_says("not imported");
    sandbox.holds("AGENTS.md", "Keep it short.", 1).holds("templates/AGENTS.md", "Escape", 1);
    sandbox.run("lint").expect(0).says("0 warnings");
}

#[test]
fn the_notice_pushes_no_line_past_a_runtimes_cut() {
    let lines = |count| "Sixteen letters\n".repeat(count);
    let sandbox = project(&[("AGENTS.md", &lines(2048))]);
    sandbox.adopt().never_says("cuts");
    assert_eq!(sandbox.read("AGENTS.md"), lines(2048));

    let sandbox = project(&[("AGENTS.md", &lines(1024)), ("CLAUDE.md", "@AGENTS.md\n")]);
    sandbox.write("api/AGENTS.md", lines(1024)).write("api/CLAUDE.md", "@AGENTS.md\n");
    sandbox.write("web/AGENTS.md", "Be kind.\n").adopt().never_says("cuts");
    for path in ["AGENTS.md", "api/AGENTS.md", "api/CLAUDE.md"] {
        assert_eq!(sandbox.read(path), lines(1024), "{path}");
    }
    sandbox.holds("web/AGENTS.md", "Generated by harness", 1);
}

#[test]
fn a_runtime_with_no_file_of_its_own_keeps_what_it_read() {
    let files = [("AGENTS.md", "Be kind.\n"), ("CLAUDE.md", GUIDE)];
    let sandbox = project(&files);
    sandbox.adopt().says("no file of `copilot`, `cursor`");
    for path in [CLAUDE, ".github/copilot-instructions.md", ".cursor/rules/harness.always.mdc"] {
        sandbox.holds(path, GUIDE, 1).holds(path, "Be kind.", 0);
    }

    let chosen = project(&files);
    chosen.write("harness.toml", "catalog = false\n").adopt().says("will not now");
    assert!(!chosen.has(".cursor"));

    let shared =
        project(&[("AGENTS.md", "@a.md\n"), ("CLAUDE.md", "@AGENTS.md\n"), ("a.md", GUIDE)]);
    shared.adopt();
    shared.holds("harness.toml", r#"runtimes = ["claude-code", "codex"]"#, 1);
}

#[test]
fn an_import_on_its_own_line_is_copied_and_one_in_a_sentence_is_pointed_out() {
    let sandbox = project(&[
        ("GEMINI.md", "@./a.md\n\nMind @b.md too.\n"),
        ("a.md", "From a.\n"),
        ("b.md", "From b.\n"),
    ]);
    sandbox.adopt().says("still works as an import, so keep b.md");
    sandbox.holds("AGENTS.md", "From a.", 1).holds("AGENTS.md", "a.md", 0);
    sandbox.holds("AGENTS.md", "Mind @b.md too.", 1).holds("AGENTS.md", "From b.", 0);
}

#[test]
fn an_import_may_name_a_section_or_have_a_space() {
    let sandbox = project(&[
        ("CLAUDE.md", "@a.md#top\n@my\\ notes.md\n"),
        ("a.md", "From a.\n"),
        ("my notes.md", "From notes.\n"),
    ]);
    sandbox.adopt();
    sandbox.holds(CLAUDE, "From a.", 1).holds(CLAUDE, "From notes.", 1).holds(CLAUDE, "@", 0);
}

#[test]
fn an_import_that_may_not_be_copied_still_leads_to_its_file() {
    let sandbox = project(&[
        ("CLAUDE.md", "@mine.md\n@~/all.md\n\nMind @../team/rules.md too.\n"),
        (".gitignore", "mine.md\n"),
        ("mine.md", "Private.\n"),
    ]);
    sandbox.adopt();
    for line in ["\n@../mine.md\n", "\n@~/all.md\n", "\n@../../team/rules.md\n", "Mind @../team"] {
        sandbox.holds(CLAUDE, line, 1);
    }
    sandbox.holds(CLAUDE, "@mine.md", 0).holds(CLAUDE, "Private.", 0);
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

#[test]
fn a_long_file_stays_one_markdown_file_and_leaves_room_for_a_rule() {
    let section = |number| format!("## Part {number}\n\n{}\n", "- Mind this line.\n".repeat(30));
    let guide = String::from_iter((1..=9).map(section)).trim_end().to_owned() + "\n";
    let sandbox = project(&[("AGENTS.md", &guide)]);
    sandbox.adopt();
    let files = Vec::from_iter(snapshot(&sandbox.root.join("primitives")).into_keys());
    assert_eq!(files, ["rules/agents-guide.md", "rules/agents-guide.toml"]);
    assert_eq!(sandbox.read("primitives/rules/agents-guide.md"), guide);
    assert_eq!(sandbox.read("AGENTS.md").split_once("\n\n").unwrap().1, guide);

    let rule =
        format!("opt_out = 'taste'\ntext = \"\"\"\n{}\"\"\"", "- One more line.\n".repeat(40));
    sandbox.write("primitives/rules/new.toml", rule).generate();
}

#[test]
fn a_file_that_only_points_at_another_brings_no_runtime() {
    for pointer in ["Read [AGENTS.md](AGENTS.md).", "@AGENTS.md"] {
        let text = format!("# CLAUDE.md\n\nThis file guides Claude Code.\n\n{pointer}\n");
        let sandbox = project(&[("AGENTS.md", GUIDE), ("CLAUDE.md", &text)]);
        sandbox.adopt();
        sandbox.holds("harness.toml", r#"runtimes = ["claude-code", "codex"]"#, 1);
        sandbox.holds(CLAUDE, "A tea timer.", 1);
    }
}

#[test]
fn enforcing_a_rule_that_some_runtimes_never_had_is_pointed_out() {
    let text = "## Hooks\n\nNever commit with `--no-verify`.\n";
    let sandbox = project(&[("AGENTS.md", text), ("CLAUDE.md", "Be kind.\n")]);
    sandbox.adopt();
    sandbox.run("lint").says("0 warnings");
    sandbox.replace("primitives/rules/hooks.toml", "detector =", "enforce = 'deny'\ndetector =");
    sandbox.run("generate").expect(0).says("`hooks` is not enforced in Claude Code");
}

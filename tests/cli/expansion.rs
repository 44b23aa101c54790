//! Text that a runtime would run, import or substitute. Each form was tried on Claude Code 2.1.358.

use super::{INSTRUCTIONS, RULE, bare, described, rule};

/// Each text, and how it must be written; the same where it is inert as it stands.
const IN_A_RULE: &[(&str, &str)] = &[
    ("@../a.md", r"\@../a.md"),
    ("*@../a*, `x`@../b", r"*\@../a*, `x`\@../b"),
    ("@../é", r"\@../é"),
    (r"a\\@../a", r"a\\\@../a"),
    (r"\@../a me@a.example @slow.", r"\@../a me@a.example @slow."),
    ("`@../a`\n```\na @../a\n```", "`@../a`\n```\na @../a\n```"),
    ("- `a @../a b` `npm i @a/b`", r"- `a \@../a b` `npm i @a/b`"),
    ("- a\n  ```\n  @../a\n  ```", "- a\n  ```\n  @../a\n  ```"),
    ("- ```\n  x\n  ```\n@../a\n```\n```", "- ```\n  x\n  ```\n\\@../a\n```\n```"),
    ("- a\n  ```\n@../a\n  ```", "- a\n  ```\n\\@../a\n  ```\n  ```"),
    ("<div>\n```\n\n@../a\n```", "<div>\n```\n\n\\@../a\n```\n```"),
    ("<!-- a -->\nb <!-- c -->", "\\<!-- a -->\nb <!-- c -->"),
    ("a\r<!-- b -->", "a\r\\<!-- b -->"),
];

const IN_A_WORKFLOW: &[(&str, &str)] = &[
    ("@Makefile `a @b` a@b", r"\@Makefile `a \@b` a@b"),
    ("!`a` b!`c`\u{A0}!`d`", "\\!`a` b!`c`\u{A0}\\!`d`"),
    ("```!\na\n```", "``` !\na\n```"),
    ("$1$2 $ARGUMENTS[0] $HOME ${1}", r"\$1\$2 \$ARGUMENTS[0] $HOME ${1}"),
    (r"\$1 \$ARGUMENTS", r"\$\1 \$\ARGUMENTS"),
    ("${CLAUDE_SESSION_ID}", r"$\{CLAUDE_SESSION_ID}"),
    ("{{arguments}}!`a`", r"$ARGUMENTS\!`a`"),
    (r"\{{arguments}}[0]", r"\ $ARGUMENTS\[0]"),
];

#[test]
fn a_rule_imports_nothing_and_loses_nothing() {
    for (text, written) in IN_A_RULE {
        let project = bare("");
        project.write(RULE, rule(text)).generate();
        assert_eq!(
            project.read(INSTRUCTIONS).split_once("## a\n\n").unwrap().1.trim_end(),
            *written
        );
    }
}

#[test]
fn a_workflow_runs_and_substitutes_nothing() {
    for (text, written) in IN_A_WORKFLOW {
        let project = bare("");
        project.write("primitives/workflows/w.toml", described(text)).generate();
        assert_eq!(project.front_matter(".claude/commands/w.md").1, *written);
    }
}

#[test]
fn an_open_fence_ends_with_its_rule() {
    let project = bare("");
    project.write(RULE, rule("~~~~sh\nls")).write("primitives/rules/b.toml", rule("B.")).generate();
    for path in [INSTRUCTIONS, "AGENTS.md"] {
        project.assert_holds(path, "ls\n~~~~\n\n## b");
    }
}

#[test]
fn only_an_escape_that_the_model_sees_is_a_warning() {
    let (project, path) = (bare(""), "primitives/skills/s.toml");
    project.write(path, described("awk '{print $1}'")).run("generate").finds(&[]);
    project.assert_holds(".agents/skills/s/SKILL.md", "{print $1}");
    project.write(path, described("Run !`date`.")).run("lint").finds(&["expanded-text"]);
}

#[test]
fn expand_lets_through_what_it_names_and_nothing_else() {
    let project = bare("");
    project.write("primitives/skills/s.toml", described("!`date` $1") + "expand = [\"shell\"]");
    project.run("generate").expect(0).finds(&[]);
    assert_eq!(project.front_matter(".claude/skills/s/SKILL.md").1, r"!`date` \$1");
}

#[test]
fn a_bare_at_word_warns_for_gemini_and_stays_as_written() {
    let project = bare("runtimes = [\"claude-code\", \"gemini-cli\"]");
    let text = "Tag slow tests with @slow";
    project
        .write(RULE, rule(text))
        .run("generate")
        .expect(0)
        .finds(&["expanded-text"])
        .says("Gemini CLI");
    project.assert_holds("AGENTS.md", text).assert_holds(INSTRUCTIONS, text);
    project.write(RULE, rule("Tag slow tests with ` @slow`")).run("lint").finds(&[]);
}

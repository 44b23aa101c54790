//! The real ruff, ast-grep and pre-commit, from the folder that `HARNESS_TEST_LINTERS` names.

use std::path::PathBuf;

use super::NO_TODO;
use crate::changes::Session;
use crate::support::run;

fn tool(name: &str) -> String {
    let folder = std::env::var_os("HARNESS_TEST_LINTERS").map(PathBuf::from);
    folder
        .expect("set HARNESS_TEST_LINTERS to what .ci/linters prints")
        .join(name)
        .display()
        .to_string()
}

/// `line`, whose first word is a tool, is the trusted command of a rule for Python.
fn linted_by(line: &str, files: &[(&str, &str)]) -> Session {
    let project =
        Session::new(&format!("run = {{ command = '{}', path = '*.py' }}", tool(line)), files);
    project.run("trust --yes").expect(0);
    project
}

/// The agent's write of `bad` is reported with `words` at `place`, by the hook and by `check`, until `good` repairs it.
#[track_caller]
fn is_held_to(project: &Session, [bad, good]: [&str; 2], place: &str, words: &str) {
    project.tool_write("a b.py", bad).says(place).says(words);
    project.stop().decides("block").says(place);
    project.finds("", &[place]).run("check").says(words);
    project.git("add -A").write("a b.py", good);
    project.finds("--staged", &[place]).write("a b.py", bad);
    project.tool_write("a b.py", good).is_silent();
    project.stop().is_silent();
    project.finds("", &[]);
}

#[test]
#[ignore = "needs ruff"]
fn ruff_check_counts_on_new_lines_in_each_layout() {
    let old = "import os\n\nwhere = 'a b.py:4'\n";
    for layout in ["", "concise", "grouped", "github", "pylint"] {
        let flag = if layout.is_empty() { "" } else { "--output-format" };
        let project =
            linted_by(&format!("ruff check --select F {flag} {layout}"), &[("a b.py", old)]);
        let [bad, good] = ["print(unknown)\n", "print(where)\n"].map(|line| format!("{old}{line}"));
        is_held_to(&project, [&bad, &good], "a b.py:4", "Undefined name");
    }
}

#[test]
#[ignore = "needs ruff"]
fn a_syntax_error_counts_wherever_ruff_gives_up() {
    for line in ["ruff check", "ruff check --output-format concise", "ruff format --check"] {
        let project = linted_by(line, &[("a.py", "x = [\n    1,\n]\ny = 2\n")]);
        project.write("a.py", "x = [\n    1,\ny = 2\n").run("check").expect(1).says("a.py:");
    }
}

#[test]
#[ignore = "needs ruff"]
fn ruff_format_objects_to_white_space_alone() {
    let (files, texts) = ([("a b.py", "x = 1\n")], ["x=1\n", "x = 2\n"]);
    is_held_to(&linted_by("ruff format --check", &files), texts, "a b.py:1", "reformatted");
    is_held_to(&linted_by("ruff format --diff", &files), texts, "a b.py", "+x = 1");

    let project = linted_by("ruff format", &files);
    project.tool_write("a b.py", "x=2\n").decides("none").says("rewrote");
    project.stop().is_silent();
    project.finds("", &[]).write("a b.py", "x=3\n");
    project.finds("", &["a b.py"]);
}

#[test]
#[ignore = "needs ast-grep"]
fn an_ast_grep_rule_counts_on_new_lines_in_each_layout() {
    let rule = "{ id: no-print, language: python, severity: error, message: Use the logger, rule: { pattern: print($$$A) } }";
    let files =
        [("a b.py", "print('old')\n"), ("sgconfig.yml", "ruleDirs: [sg]"), ("sg/print.yml", rule)];
    let texts = ["print('old')\nprint(\n    1)\n", "print('old')\n# print(1)\n"];
    for flags in ["", "--report-style short", "--format github"] {
        let project = linted_by(&format!("ast-grep scan {flags}"), &files);
        is_held_to(&project, texts, "a b.py:2", "Use the logger");
    }
}

#[test]
#[ignore = "needs pre-commit"]
fn pre_commit_stops_a_commit_that_breaks_a_rule() {
    let project = Session::new(NO_TODO, &[("a.py", "")]);
    project.rule(
        "ruff",
        "deny",
        &format!("run = {{ command = '{} check', path = '*.py' }}", tool("ruff")),
    );
    let hooks = project.home.join("hooks");
    project
        .write(hooks.join(".pre-commit-hooks.yaml"), include_str!("../../.pre-commit-hooks.yaml"));
    for line in ["init -q", "add -A", "commit -qm hooks", "tag v1"] {
        project.git(&format!("-C {} {line}", hooks.display()));
    }
    let ids = "[{ id: harness-rules }, { id: harness-lint }, { id: harness-check }]";
    let config = format!("repos: [{{ repo: '{}', rev: v1, hooks: {ids} }}]", hooks.display());
    project.generate().write(".pre-commit-config.yaml", config);
    project.commit("rules").by_hand(&format!("'{}' install", tool("pre-commit")));

    let commit = |flags: &str| run(project.program("git").args(["commit", flags, "x"]), "");
    project.write("a.py", "# TODO\n");
    commit("-am").expect(1).says("error[ours]").says("a.py:1");
    project.write("a.py", "import os\n").git("add a.py").write("a.py", "x = 1\n");
    commit("-m").expect(1).says("error[ruff]").says("F401");
    project.git("add a.py").write("a.py", "x = 1\n# TODO later\n");
    commit("-m").expect(0).says("Passed");
    assert_eq!(
        [project.git_output("show HEAD:a.py"), project.read("a.py")],
        ["x = 1\n", "x = 1\n# TODO later\n"]
    );
}

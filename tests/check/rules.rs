//! Which rules judge a diff, and what follows from each.

use serde_json::json;

use super::NO_TODO;
use crate::changes::Session;
use crate::support::{Sandbox, run};

const CHANGELOG: &str = "when.path = 'src/', needs.path = 'CHANGELOG.md'";
pub(super) const TOKEN: &str = concat!("ghp", "_Zk3vQ8mT1xLr7Yb2Nc5Hd9Fg4Js6Wa0PeUo1");

#[test]
fn only_deny_and_ask_fail() {
    for (level, status) in [("deny", 1), ("ask", 1), ("warn", 0)] {
        let project = Session::at(level, NO_TODO, &[]);
        project.write("a.py", "TODO");
        let violation = &project.report("", status)["violations"][0];
        assert_eq!((&violation["rule"], &violation["enforce"]), (&json!("ours"), &json!(level)));
    }
}

#[test]
fn the_sources_count_and_not_the_lock() {
    let project = Session::new(NO_TODO, &[]);
    project.write("a.py", "TODO\nFIXME").replace("primitives/rules/ours.toml", "TODO", "FIXME");
    project.finds("", &["a.py:2"]).replace("primitives/rules/ours.toml", "enforce = 'deny'", "");
    project.finds("", &[]).replace("primitives/rules/ours.toml", "FIXME", "(");
    project.run("check").expect(2).says("ours.toml").says("nothing was checked");
}

#[test]
fn the_projects_stances_count_and_no_persons_own_settings() {
    let project = Session::new("violation = { path = 'x', content = 'x' }", &[]);
    let detector = format!("description = 'A.'\nwhen.commits = ['conventional']\n{NO_TODO}");
    project.write("primitives/detectors/todo.toml", detector).write("a.py", "TODO");
    project
        .write("primitives/rules/ours.toml", "text = 'No.'\nenforce = 'deny'\ndetector = 'todo'");
    project.write("harness.toml", "stances.commits = 'off'");
    project.write_user_config("floors.commits = 'conventional'");
    let mut check = project.command("check --format json");
    run(check.env("HARNESS_STANCE_COMMITS", "conventional"), "").lists(&[]);
    project.write("harness.toml", "stances.commits = 'conventional'");
    run(check.env("HARNESS_STANCE_COMMITS", "off"), "").lists(&["a.py:1"]);
}

#[test]
fn rules_that_a_diff_cannot_show_are_listed() {
    let project = Session::new(NO_TODO, &[("src/a", "@generated")]);
    let unchecked = [
        ("by-tool", "violation = { tool = 'Write', content = 'x' }".to_owned()),
        ("command", "violation = { shell = 'git push' }".to_owned()),
        ("counted", "violation = { content = 'x', over = 2 }".to_owned()),
        ("excused", format!("duty = {{ {CHANGELOG}, unless.reply = 'skip' }}")),
        ("hands-off", "violation = { path = 'src/' }".to_owned()),
        ("needs-command", "duty = { when.path = 'src/', needs.shell = 'make' }".to_owned()),
        ("was", "violation = { was = '@generated' }".to_owned()),
    ];
    for (id, detector) in &unchecked {
        project.rule(id, "deny", detector);
    }
    project.commit("rules").write("src/a", "x");
    assert_eq!(project.report("", 0)["unchecked"], json!(unchecked.map(|(id, _)| id)));
    project
        .run("check")
        .expect(0)
        .says("unchecked, as this diff cannot show them: by-tool, command");
}

#[test]
fn a_duty_between_files_is_judged_once_all_that_could_meet_it_is_in_view() {
    let project = Session::new(&format!("duty = {{ {CHANGELOG}, before = 'commit' }}"), &[]);
    project.write("src/a", "a").git("add -A").write("CHANGELOG.md", "a");
    project.finds("", &[]).finds("--staged", &["src/a"]);
    project.run("check --staged").says("also change `CHANGELOG.md`");

    let project = Session::new(&format!("duty = {{ {CHANGELOG}, before = 'push' }}"), &[]);
    project.git("checkout -qb topic").write("src/a", "a").git("add -A");
    assert_eq!(project.report("--staged", 0)["unchecked"], json!(["ours"]));
    project.commit("one").finds("--since main", &["src/a"]).write("CHANGELOG.md", "a");
    project.commit("two").finds("--since main", &[]);
}

#[test]
fn a_branch_is_known_only_where_one_is_checked_out() {
    let project = Session::new(&format!("duty = {{ {CHANGELOG}, unless.branch = 'wip' }}"), &[]);
    project.write("src/a", "a");
    project.finds("", &["src/a"]).git("checkout -qb wip");
    project.finds("", &[]).rule(
        "ours",
        "deny",
        "violation = { change = 'add', not.branch = 'main' }",
    );
    project.finds("", &["src/a"]).git("checkout -q --detach");
    assert_eq!(project.report("", 0)["unchecked"], json!(["ours"]));
}

#[test]
fn the_stock_rule_finds_a_credential_and_a_file_of_them() {
    let project = Sandbox::new("");
    project.git("init -q").write("a.py", format!("token = '{TOKEN}'")).write(".env", "A=1");
    project.write("logo.png", "\0").run("check --format json").lists(&["a.py:1"]);
    project.git("add -A").run("check --format json --staged").lists(&[".env", "a.py:1"]);
    for format in ["text", "json", "github", "sarif"] {
        let shown = project.run(&format!("check --format {format}"));
        shown.expect(1).says(".env").never_says(TOKEN).never_says("logo.png");
    }
    project.write(".env", "# harness-allow secrets: only defaults\nA=1").write("a.py", "");
    project.write("dump.sql", "x".repeat(9 << 20));
    project.run("check").expect(0).says("1 waiver used").says("dump.sql: not judged by `secrets`");
}

#[test]
fn waivers_are_counted_and_new_ones_named() {
    let project = Session::new(NO_TODO, &[]);
    let text = "TODO # harness-allow ours: agreed\nTODO again # harness-allow ours:\n";
    project.write("a.py", text);
    let report = project.finds("", &["a.py:2"]).report("", 1);
    let new = json!([{ "rule": "ours", "path": "a.py", "line": 1 }]);
    assert_eq!(report["waivers"], json!({ "used": 1, "new": new }));
    project.run("check").says("a.py:1:1: a new waiver of `ours`").says("1 waiver used");
}

#[test]
fn many_rules_on_many_files_lose_nothing_to_threads() {
    let project = Session::new(NO_TODO, &[]);
    for number in 0..70 {
        let detector = format!("violation = {{ path = '*.rs', content = 'word{number:02}' }}");
        project.rule(&format!("rule-{number}"), "deny", &detector);
        project.write(format!("{number:02}.rs"), format!("word{number:02}"));
    }
    let report = project.report("", 1);
    let rules = report["violations"].as_array().unwrap().iter().map(|it| it["rule"].clone());
    assert!(rules.eq((0..70).map(|number| json!(format!("rule-{number}")))), "{report:#}");
}

#[test]
fn a_generated_file_is_blamed_only_once_it_is_edited() {
    let project = Session::new("violation = { path = 'AGENTS.md', content = 'Mind' }", &[]);
    project.rule("other", "deny", NO_TODO).generate();
    project.finds("", &[]).git("add -A");
    project.finds("--staged", &[]).commit("rules");
    let text = project.read("AGENTS.md");
    let place = format!("AGENTS.md:{}", text.lines().count() + 1);
    project.write("AGENTS.md", format!("{text}Mind the gap.\n"));
    project.finds("", &[place.as_str()]);
}

#[test]
fn a_long_file_does_not_grow_by_being_renamed() {
    let detector = "violation = { path = '*.py', lines_over = 2 }";
    let project = Session::new(detector, &[("a.py", "1\n2\n3\n4\n")]);
    project.git("mv a.py b.py");
    project.finds("", &[]).write("b.py", "one\n2\n3\n4\n");
    project.finds("", &[]).write("b.py", "1\n2\n3\n4\n5\n");
    project.finds("", &["b.py"]).write("b.py", "a\nb\nc\n");
    project.finds("", &["b.py"]);
}

//! `backtest --commits`.

use serde_json::{Value as Json, json};

use super::commands::GREP;
use super::{NO_TODO, places};
use crate::changes::Session;
use crate::support::{Sandbox, run, snapshot};

/// The root commit, one of `main` and one of a merged branch each bring in a `TODO`.
fn with_history(detector: &str) -> Session {
    let project = Session::new(detector, &[("a.py", "TODO first\n")]);
    project.write("a.py", "TODO first\nTODO second\n");
    project.commit("second").git("checkout -qb topic").write("b.py", "TODO third\n");
    project.commit("third").git("checkout -q main").git("merge -q --no-ff -m merge topic");
    project.write("a.py", "").git("mv b.py c.py");
    project.commit("mend");
    project
}

fn record(project: &Session, flags: &str, status: i32) -> Json {
    project.run(&format!("backtest ours --json --commits {flags}")).expect(status).json()
}

#[test]
fn each_commit_answers_for_its_own_lines() {
    let project = with_history(NO_TODO);
    project.write("uncommitted.py", "TODO").replace(
        "primitives/rules/ours.toml",
        "enforce = 'deny'",
        "",
    );
    let all = record(&project, "4000000000", 0);
    assert_eq!(places(&all["hits"]), ["a.py:1", "a.py:2", "b.py:1"]);
    assert_eq!([&all["commits"], &all["commits_hit"], &all["merges"]], [5, 3, 1]);
    assert_eq!(all["hits"][2]["commit"], project.git_output("rev-parse topic").trim());
    assert_eq!(record(&project, "2", 0)["violations"], 0);
    let shown = project.run("backtest ours --commits 9 --limit 1");
    shown.expect(0).says("3 hits in 3 of 5 commits").says("b.py:1  third").never_says("second");
    project.run("backtest ours --commits 9 --all").expect(2);
    project.run("backtest ours --commits 0").expect(2);
}

#[test]
fn a_rule_that_commits_cannot_show_has_no_count() {
    for detector in [
        "violation = { path = 'a.py' }",
        "violation = { shell = 'git push' }",
        "violation = { path = '*.py', content = 'TODO', branch = 'main' }",
        "duty = { when.path = '*.py', needs.path = 'NEWS', before = 'push' }",
    ] {
        let project = with_history(detector);
        assert_eq!(record(&project, "9", 0)["violations"], Json::Null, "{detector}");
        project.run("backtest ours --commits 9").says("not measured").never_says("0 hits");
    }
}

#[test]
fn a_stock_detector_judges_messages_under_any_stance() {
    let shown = with_history(NO_TODO).run("backtest ours --commits 1");
    shown.expect(0).says("0 hits in 0 of 1 commit");
    let project = Sandbox::new("stances.commits = 'off'");
    let backtest = || project.run("backtest non-conventional-commit --commits 5");
    backtest().expect(2).says("not in a git repository");
    project.git("init -q");
    backtest().expect(0).says("0 of 0 commits");
    project.git("commit -q --allow-empty -m Start");
    backtest().expect(0).says("1 hit").says("its message  Start");
}

#[test]
fn the_end_of_a_shallow_clone_is_not_blamed_for_all_before_it() {
    let project = with_history(NO_TODO);
    project.git(&format!("clone -q --depth 1 file://{} ../clone", project.root.display()));
    let mut backtest = project.command("backtest ours --commits 9");
    let shown = run(backtest.current_dir(project.root.with_file_name("clone")), "");
    shown.expect(0).says("0 hits").says("1 commit not judged").says("--unshallow");
}

#[test]
fn a_command_runs_only_when_trusted_and_never_in_the_working_tree() {
    let project = with_history(&GREP.replace("! grep", "touch ~/ran litter; ! grep"));
    let before = snapshot(&project.root);
    let untrusted = record(&project, "9", 2);
    assert_eq!(
        (&untrusted["violations"], &untrusted["no_verdict"][0]["rule"]),
        (&json!(null), &json!("ours"))
    );
    assert!(!project.home.join("ran").exists());
    assert_eq!(places(&record(&project, "9 --trust", 0)["hits"]), ["a.py:1", "a.py:2", "b.py:1"]);
    assert_eq!(snapshot(&project.root), before);
}

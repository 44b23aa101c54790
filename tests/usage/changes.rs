//! Rules about the change, as far as a transcript shows them.

use serde_json::{Value as Json, json};

use super::transcripts::*;
use crate::support::Sandbox;

fn with_rule(detector: &str) -> Sandbox {
    let sandbox = Sandbox::new("catalog = false");
    let rule = format!("text = 'Mind this.'\nenforce = 'ask'\n[detector]\n{detector}");
    sandbox.write("primitives/rules/ours.toml", rule);
    sandbox
}

fn edit(sandbox: &Sandbox, id: &str, path: &str, [old, new]: [&str; 2]) -> [Json; 2] {
    let input =
        json!({ "file_path": sandbox.root.join(path), "old_string": old, "new_string": new });
    [call(id, "Edit", input), result(id, "Edited.")]
}

fn ran(id: &str, line: &str) -> [Json; 2] {
    [shell(id, line), result(id, "")]
}

fn failed([call, mut result]: [Json; 2]) -> [Json; 2] {
    result["message"]["content"][0]["is_error"] = json!(true);
    [call, result]
}

fn stop(id: &str) -> [Json; 2] {
    [reply(id, 1), prompt("Go on.")]
}

fn counts(sandbox: &Sandbox) -> Json {
    fields(row(&sandbox.usage("--rules")["rules"], "ours"), "violations opportunities")
}

#[test]
fn a_duty_is_met_only_by_a_success_after_the_last_change() {
    let sandbox = with_rule("duty = { when.path = 'db/', needs.shell = 'make gen' }");
    let change = |id| edit(&sandbox, id, "db/a.sql", ["a", "b"]);
    let turns = [
        [change("1"), ran("2", "make gen"), stop("kept")],
        [ran("3", "ls"), failed(change("4")), stop("unconcerned")],
        [change("5"), failed(ran("6", "make gen")), stop("failed")],
        [ran("7", "make gen"), change("8"), stop("too-early")],
        [change("9"), ran("10", "make gen | tail"), stop("piped")],
    ];
    // A scan that ends while the duty is owed must not lose it.
    let lines = turns.concat().concat();
    for end in [2, 15, 22] {
        sandbox.session("s", &lines[..end]);
        counts(&sandbox);
    }
    sandbox.session("s", &lines);
    assert_eq!(counts(&sandbox), json!([3, 4]));
    sandbox.run("backtest ours --all").expect(0).says("3 hits").says("3 sent back");
}

#[test]
fn a_duty_between_files_sees_every_edit_of_the_session() {
    let sandbox = with_rule(
        "duty = { when.path = 'src/', needs = { path = 'NEWS', content = 'Added' }, before = 'commit' }",
    );
    let news = |id, text| edit(&sandbox, id, "NEWS", ["", text]);
    let source = |id| edit(&sandbox, id, "src/a", ["a", "b"]);
    sandbox.session(
        "kept",
        &[news("1", "Added a"), news("2", "More"), source("3"), ran("4", "git commit")].concat(),
    );
    sandbox.session("broken", &[source("5"), news("6", "More"), ran("7", "git commit")].concat());
    sandbox.session("kept/subagents/agent-a", &[source("8"), ran("9", "git commit")].concat());
    assert_eq!(counts(&sandbox), json!([1, 2]));
}

#[test]
fn a_result_counts_once_even_beside_a_duty() {
    let sandbox = with_rule(
        "violation.any = [{ content = 'TODO' }, { removed = 'test' }, { change = 'delete' }]",
    );
    let duty = "text = 'Test.'\ndetector.duty = { when.path = '*', needs.shell = 'make' }";
    sandbox.write("primitives/rules/duty.toml", duty);
    let edits = [["a", "a TODO"], ["TODO\na", "TODO\nb"], ["test a", ""]];
    let edits =
        edits.iter().zip(["1", "2", "3"]).map(|(texts, id)| edit(&sandbox, id, "a", *texts));
    sandbox.session("s", &Vec::from_iter(edits.chain([ran("4", "rm a")]).flatten()));
    assert_eq!(counts(&sandbox), json!([3, null]));
}

#[test]
fn the_branch_is_the_transcripts_until_a_call_leaves_it() {
    let sandbox = with_rule("violation = { shell = 'git commit', branch = 'main' }");
    let lines =
        ["git commit", "git switch -c topic", "git commit", "git switch main", "git commit"];
    let lines = lines.iter().zip(["1", "2", "3", "4", "5"]).flat_map(|(line, id)| ran(id, line));
    sandbox.session("s", &Vec::from_iter(lines.map(|it| with(it, json!({ "gitBranch": "main" })))));
    assert_eq!(counts(&sandbox), json!([2, null]));
}

#[test]
fn what_a_transcript_cannot_show_is_not_measured() {
    for detector in [
        "run.command = 'false'",
        "violation.was = '@generated'",
        "violation = { path = '*', lines_over = 1 }",
        "violation = { change = 'add', not.file = 'SPDX' }",
        "violation = { shell = 'git push', dirty = true }",
        "duty = { when.path = '*', needs = { path = 'news/', change = 'add' } }",
    ] {
        let sandbox = with_rule(detector);
        sandbox.session("s", &[edit(&sandbox, "1", "a", ["a", "b"]), stop("2")].concat());
        let figures = fields(row(&sandbox.usage("--rules")["rules"], "ours"), "violations status");
        assert_eq!(figures, json!([null, "not-measured"]), "{detector}");
        assert_eq!(sandbox.run("backtest ours --all --json").json()["violations"], Json::Null);
        sandbox.run("backtest ours --all").says("not measured").never_says("0 hits");
    }
}

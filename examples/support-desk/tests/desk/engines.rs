//! `run`, `runs`, `replay` and `eval`. The desk's environment is empty, so no model is configured.

use std::fs;
use std::process::Output;

use serde_json::{Value, json};

use crate::desk::Desk;

#[track_caller]
fn assert_ends(output: Output, code: i32, says: &str) {
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.code() == Some(code) && said.contains(says), "{}: {said}", output.status);
}

#[test]
fn the_rules_pass_every_case_at_two_times_and_queue_nothing() {
    let desk = Desk::on_sqlite();
    let output =
        desk.command("eval --json").current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    let eval: Value = serde_json::from_slice(&output.stdout).unwrap();
    let cases = eval["cases"].as_array().unwrap();
    assert_eq!(cases.iter().find(|case| case["passed"] != true), None);
    assert!(cases.len() >= 18 && cases.iter().all(|case| case["trials"][1].is_object()));
    assert_eq!((&eval["passed"], &eval["failed"]), (&json!(cases.len()), &json!(0)));
    assert!(output.status.success());
    assert!(!desk.output("approvals", "").contains("ticket_resolve"));
}

#[test]
fn a_regression_or_a_mistaken_case_fails_the_eval() {
    let desk = Desk::on_sqlite();
    fs::write(desk.home().join("harness.toml"), "").unwrap();
    assert_ends(desk.run("eval", ""), 2, "this project has no eval case");
    fs::create_dir(desk.home().join("evals")).unwrap();
    let eval = |cause: &str| {
        let case = format!("input = 'T-1001'\nexpect.root_cause = '{cause}'");
        fs::write(desk.home().join("evals/locked.toml"), case).unwrap();
        desk.run("eval", "")
    };
    assert_ends(eval("account_locked"), 0, "rules: 1 passed, 0 failed");
    assert_ends(eval("invite_expired"), 1, "regression: locked");
    assert_ends(eval("acount_locked"), 1, "evals/locked.toml:2");
    assert_eq!(desk.json("eval --history")["evals"][1]["passed"], 1);
}

#[test]
fn a_run_is_approved_and_its_replay_is_not() {
    for desk in Desk::each() {
        let run = desk.json("run T-1001");
        assert_eq!(
            (&run["status"], &run["root_cause"]),
            (&json!("proposed"), &json!("account_locked"))
        );
        let approve =
            |run: &Value| format!("approve {}", run["actions"][0]["id"].as_str().unwrap());
        assert_ends(desk.run(&approve(&desk.json("replay 1")["replay"]), ""), 2, "replay");
        desk.output(&approve(&run), "");

        assert_eq!(desk.json("replay 1")["replay"]["status"], "escalated");
        assert_eq!(desk.json("runs 1"), run);
        assert_eq!(desk.json("runs --status escalated")["runs"][0]["replay_of"], 1);
    }
}

#[test]
fn the_replay_of_a_closed_ticket_proposes_nothing_and_does_not_fail() {
    let desk = Desk::on_sqlite();
    let run = desk.json("run T-1011");
    desk.output(&format!("approve {}", run["actions"][0]["id"].as_str().unwrap()), "");
    let replay = &desk.json("replay 1")["replay"];
    assert_eq!((&replay["status"], &replay["actions"]), (&json!("answered"), &json!([])));
    assert!(
        replay["reply"].as_str().unwrap().starts_with("Nothing is proposed: the ticket is not")
    );
}

#[test]
fn an_input_finds_its_surface_or_is_told_why_not() {
    let desk = Desk::on_sqlite();
    for (arguments, code, says) in [
        ("run extend the trial of Acme by 2 weeks", 0, "Extend the trial of Acme by 14 days"),
        ("run extend the trial of Acme by 1 week and a day", 0, "a number of days or weeks"),
        ("run extend the trial of Acme by a month and 2 days", 0, "a number of days or weeks"),
        ("run order coffee", 0, "- set the seats of Lorem Labs to 20"),
        ("run T-9", 2, "there is no ticket `T-9`"),
        ("run order coffee --surface support", 2, "does not take the input"),
        ("run 1001 --surface suport", 2, "did you mean `support`?"),
        ("run 1001 --engine ai", 2, "the AI engine is not configured"),
        ("replay 99", 2, "there is no run 99"),
    ] {
        assert_ends(desk.run(arguments, ""), code, says);
    }
    fs::write(desk.home().join("harness.toml"), "[engines]\nday_budget = -1").unwrap();
    assert_ends(desk.run("run 1001", ""), 2, "harness.toml:2");
}

#[test]
fn a_reply_is_listed_after_its_fix_waits_for_it_and_lapses_with_it() {
    for desk in Desk::each() {
        let [fix, reply] = desk.plan("T-1006");
        let listed = desk.json("approvals")["approvals"].take();
        assert_eq!([&listed[0]["id"], &listed[1]["waits_for"]], [&json!(fix); 2]);
        assert_ends(desk.run(&format!("approve {reply}"), ""), 2, &format!("approve {fix}` first"));
        assert_ends(
            desk.run("run 1006", ""),
            0,
            "the proposals of run 1, of the same input, still",
        );

        desk.output(&format!("reject {fix}"), "");
        assert_ends(desk.run(&format!("approve {reply}"), ""), 2, "`lapsed`");
        let plans = [0, 1].map(|index| desk.json("runs")["runs"][index]["plan"].take());
        assert_eq!(plans[0], json!({ "waiting": 2, "decided": null }));
        assert_eq!(plans[1], json!({ "waiting": 0, "decided": "rejected" }));
        desk.output("audit verify", "");
    }
}

#[test]
fn a_replay_differs_if_only_the_reply_the_priority_or_a_date_does() {
    let desk = Desk::on_sqlite();
    let differences = |id: u32, change: &str| {
        desk.execute(change);
        let replay = desk.json(&format!("replay {id}"));
        let aspects = replay["comparison"].as_array().unwrap().iter();
        Value::from_iter(aspects.filter(|it| it["differs"] == true).map(|it| it["field"].clone()))
    };
    for input in ["T-1011", "T-1006", "extend the trial of Acme by 14 days"] {
        desk.output(&format!("run {input}"), "");
    }
    assert_eq!(differences(1, ""), json!([]));
    let reword = "UPDATE article SET body = 'Do not do this. ' || body";
    assert_eq!(differences(1, reword), json!(["reply", "inputs", "changes"]));
    assert_eq!(differences(2, "UPDATE ticket SET body = body || ' Urgent!'"), json!(["priority"]));
    let postpone = "UPDATE organisation SET trial_ends_at = trial_ends_at + 86400";
    assert_eq!(differences(3, postpone), json!(["changes"]));
    let shown = desk.output("replay 2", "");
    assert!(shown.contains("normal") && shown.contains("urgent"), "{shown}");
}

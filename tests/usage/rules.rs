//! Violations, opportunities and statuses.

use std::fs;

use harness_core::compile::{Request, compile};
use harness_core::registry::Function;
use harness_core::source::SourceFile;
use harness_measure::ledger::Ledger;
use harness_measure::report::{RuleReport, RuleResults};
use harness_measure::{Decider, History, Rulebook, Scope, Source, scan};
use serde_json::{Value as Json, json};

use super::transcripts::*;
use crate::support::{NO_FORCE_PUSH, Sandbox, run, shell_call};

/// A rule against running `program` with `flag`.
fn write_rule(sandbox: &Sandbox, id: &str, program: &str, flag: &str, more: &str) {
    let rule = format!(
        "text = 'Sixteen letters.'\n{more}\n[detector]\nviolation = {{ shell = '{program}', flags = '{flag}' }}\n\
        opportunity = {{ shell = '{program}' }}\nfires = ['{program} {flag}']\nquiet = ['{program}']"
    );
    sandbox.write(format!("primitives/rules/{id}.toml"), rule);
}

#[test]
fn reads_and_calls_of_mcp_tools_count_as_the_hook_judges_them() {
    let sandbox = Sandbox::new("catalog = false\n[[mcp_tools]]\nname = 'show'\nread = 'file'");
    sandbox.write("primitives/rules/a.toml", "text = 'No.'\ndetector.violation.read = 'vault/'");
    let path = sandbox.root.join("vault/a");
    let calls = [
        call("1", "Read", json!({ "file_path": path })),
        call("2", "mcp__files__read_text_file", json!({ "path": path })),
        call("3", "mcp__shell__run_command", json!({ "command": "cat vault/a" })),
        call("4", "mcp__ours__show", json!({ "file": path })),
        call("5", "mcp__ours__hide", json!({ "file": path })),
    ];
    sandbox.session("s", &calls);
    assert_eq!(row(&sandbox.usage("--rules")["rules"], "a")["violations"], 4);
    sandbox.write_user_config("[[mcp_tools]]\nname = 'hide'\nread = 'file'");
    assert_eq!(row(&sandbox.usage("--rules")["rules"], "a")["violations"], 5);
}

#[test]
fn a_status_tells_unused_from_obeyed_from_broken() {
    let sandbox = Sandbox::new("catalog = false");
    for (id, program, more) in [
        ("unused", "make", ""),
        ("kept", "ls", ""),
        ("broken", "rm", ""),
        ("slips", "cp", ""),
        ("rare", "mv", ""),
        ("fought", "rm", "enforce = 'deny'"),
    ] {
        write_rule(&sandbox, id, program, "-f", more);
    }
    sandbox.write("primitives/rules/blind.toml", NO_FORCE_PUSH);
    sandbox.write(
        "primitives/rules/tone.toml",
        "text = 'Be kind.'\nopt_out = 'no pattern shows kindness'",
    );
    for session in 0..20 {
        let lines = [
            "ls",
            if session < 10 { "rm -f a" } else { "rm a" },
            if session == 0 { "cp -f a b; mv -f a b" } else { "cp a b" },
        ];
        sandbox.session(
            &format!("s{session}"),
            &lines.map(|line| shell(&format!("{session} {line}"), line)),
        );
        if session == 0 {
            assert_eq!(
                row(&sandbox.usage("--rules")["rules"], "unused")["status"],
                "insufficient-data"
            );
        }
    }
    let rules = &sandbox.usage("--rules")["rules"];
    let figures = rules
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| fields(rule, "id violations opportunities status"));
    let expected = json!([
        ["blind", 0, null, "never-broken"],
        ["broken", 10, 20, "promote"],
        ["fought", 10, 20, "contested"],
        ["kept", 0, 20, "obeyed"],
        ["rare", 1, 1, "insufficient-data"],
        ["slips", 1, 20, "sometimes-broken"],
        ["tone", null, null, "opted-out"],
        ["unused", 0, 0, "unobserved"],
    ]);
    assert_eq!(figures.collect::<Json>(), expected);
    assert_eq!(row(rules, "unused")["tokens_saved"], 4);
    assert_eq!(row(rules, "tone")["reason"], "no pattern shows kindness");
    sandbox.run("usage --rules --all").says("50.0% (29.9-70.1)").says("pruning saves 4 tokens");
    sandbox.run("usage --rules --all --csv").says("all,tone,,,,,,,,,,opted-out\n");
}

#[test]
fn an_edited_rule_is_measured_again_and_its_earlier_figures_are_kept() {
    let sandbox = Sandbox::new("catalog = false");
    write_rule(&sandbox, "rule", "rm", "-f", "");
    let gone = sandbox.session("gone", &[shell("a", "rm -f a")]);
    sandbox.session("kept", &[shell("b", "rm -f a"), shell("c", "rm -r a"), shell("d", "rm -r b")]);
    sandbox.usage("");
    fs::remove_file(gone).unwrap();
    write_rule(&sandbox, "rule", "rm", "-r", "");
    let rule = &sandbox.usage("--rules")["rules"][0];
    assert_eq!(fields(rule, "sessions violations opportunities"), json!([1, 2, 3]));
    assert_eq!(
        fields(&rule["detectors"][0]["earlier"][0], "sessions violations opportunities"),
        json!([2, 2, 4])
    );
}

#[test]
fn a_stances_detector_counts_only_sessions_in_which_the_hook_saw_it_on() {
    let sandbox = Sandbox::new("");
    sandbox.generate();
    for (session, variants) in [
        ("on", &["conventional"][..]),
        ("off", &["off"]),
        ("changed", &["off", "conventional"]),
        ("unseen", &[]),
    ] {
        sandbox.session(session, &[shell(session, "git commit -m wip")]);
        for variant in variants {
            let mut hook = sandbox.command("hook claude-code SessionStart");
            let payload = sandbox.payload("SessionStart", json!({ "session_id": session }));
            run(hook.env("HARNESS_STANCE_COMMITS", variant), payload.to_string()).expect(0);
        }
    }
    let report = sandbox.usage("--rules --stance commits");
    let detector = row(&report["stance_detectors"], "non-conventional-commit");
    assert_eq!(fields(detector, "sessions violations"), json!([1, 1]));
    assert_eq!(fields(&detector["stance_unknown"], "sessions violations"), json!([2, 2]));
    assert_eq!(row(&report["groups"], "unknown")["sessions"], 2);
    assert_eq!(row(&sandbox.usage("--stance commits")["rows"], "commits=off")["output"], 1);
}

#[test]
fn denials_come_from_the_transcript_and_the_decision_log_and_count_once() {
    let sandbox = Sandbox::new("catalog = false");
    sandbox.write("primitives/rules/no-force-push.toml", NO_FORCE_PUSH).generate();
    for id in ["logged", "both", "never-written"] {
        let call = with(shell_call("git push -f"), json!({ "tool_use_id": id }));
        sandbox.hook("claude-code", "PreToolUse", call).decides("deny");
    }
    let denial = |id: &str| {
        with(
            result(id, ""),
            json!({ "permissionDecision": { "decision": "reject", "source": "hook" } }),
        )
    };
    let calls = ["logged", "both", "shown", "ran"].map(|id| shell(id, "git push -f"));
    sandbox.session("s1", &[&calls[..], &[denial("both"), denial("shown")]].concat());
    assert_eq!(
        fields(&sandbox.usage("--rules")["rules"][0], "violations denied rewritten"),
        json!([5, 4, 0])
    );
}

#[test]
fn a_subagents_violation_is_listed_with_its_turn_and_scoped_to_the_rules_paths() {
    let sandbox = Sandbox::new("catalog = false");
    let rule = "text = 'No edits.'\npaths = ['src/**']\n[detector]\nviolation = { event = 'write' }\nfires = ['echo > a']\nquiet = ['ls']";
    sandbox.write("primitives/rules/frozen.toml", rule);
    let write = |id: &str, path: &str| {
        call(id, "Write", json!({ "file_path": sandbox.root.join(path), "content": "" }))
    };
    sandbox.session(
        "s/subagents/agent-a",
        &[prompt("go"), write("in", "src/a.rs"), write("out", "docs/a.md")],
    );
    let violations = sandbox.usage("--violations frozen")["violations"].clone();
    let places =
        violations.as_array().unwrap().iter().map(|each| fields(each, "session agent turn call"));
    assert_eq!(places.collect::<Json>(), json!([["s", "a", 1, "in"]]));
}

#[test]
fn a_rust_rule_that_no_trusted_binary_holds_is_not_measured_and_says_why() {
    let sandbox = Sandbox::new("catalog = false");
    sandbox.write("Cargo.toml", "[package]\nname = 'app'\n[dependencies]\nharness = '0'\n[build-dependencies]\nharness = '0'");
    sandbox.write("src/main.rs", "/// No.\n#[harness::rule]\nfn no_dbg(_: &harness::Event) -> bool { true }\nfn main() { harness::main!() }");
    let rule = &sandbox.usage("--rules")["rules"][0];
    assert_eq!(fields(rule, "id violations status"), json!(["no-dbg", null, "not-measured"]));
    assert!(rule["reason"].as_str().unwrap().contains("harness trust"));
}

#[test]
fn a_detector_that_panics_voids_no_other() {
    let sandbox = Sandbox::new("catalog = false");
    ["-a", "-b", "-c"].iter().for_each(|flag| write_rule(&sandbox, &flag[1..], "rm", flag, ""));
    let stock: &[SourceFile] = &[];
    let compilation =
        compile(Request { root: &sandbox.root, stock, packs: None, plan: None }).unwrap();
    let mut rulebook = Rulebook::of(&sandbox.root, &compilation);
    let function = |detect| Decider::Function(Box::new(Function::detector("", detect)));
    rulebook.detectors[0].decider = function(|_| panic!());
    rulebook.detectors[1].decider = function(|it| {
        it.of_event(|it| Vec::from_iter(it.shell_line().map(harness::Violation::new)))
    });

    let sources = [Source::sniff(&sandbox.session("s", &[shell("a", "rm -c")])).unwrap()];
    let mut ledger = Ledger::at(&sandbox.home.join("ledger")).unwrap();
    scan(&mut ledger, &sources, &rulebook, &Scope::default(), &mut |_| {}).unwrap();
    let history = History::load(&ledger, Scope::default()).unwrap();
    let report = RuleReport::of(&RuleResults::load(&ledger, &history, &rulebook).unwrap());
    let figures =
        report.rules.iter().map(|rule| fields(&json!(rule), "violations opportunities reason"));
    let expected =
        json!([[null, null, "`a` panicked in 1 of the sessions"], [1, 1, null], [1, 1, null]]);
    assert_eq!(figures.collect::<Json>(), expected);
}

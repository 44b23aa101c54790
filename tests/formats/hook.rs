//! What the hook keeps in the state folder.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::Sandbox;

fn sample() -> Sandbox {
    Sandbox::of(&["1/project.toml", "1/hook.toml"])
}

#[test]
fn an_old_session_keeps_its_counts_its_stance_and_its_figures() {
    let project = sample();
    project.before_shell("claude-code", "curl c").decides("deny").says("twice at most");

    let transcript = project.write_transcript("s1", &project.root, &[("m1", 120), ("m4", 35)]);
    let prompt = json!({ "prompt": "go", "transcript_path": transcript });
    let told = project.hook("claude-code", "UserPromptSubmit", prompt);
    told.says("Spend freely.").says("last turn 35 output tokens");
}

#[test]
fn an_old_choice_for_the_next_session_reaches_that_session_alone() {
    let project = Sandbox::of(&["1/project.toml", "1/next-session.toml"]);
    let start = |id| json!({ "session_id": id, "source": "startup" });
    project.hook("claude-code", "SessionStart", start("s1")).says("Spend freely.");
    project.hook("claude-code", "SessionStart", start("s2")).never_says("Spend freely.");
}

#[test]
fn old_trust_still_covers_the_gate() {
    let project = sample();
    project.write("notes.txt", "More.");
    project.hook("claude-code", "Stop", json!({ "last_assistant_message": "Done." })).expect(0);
    assert_eq!(project.read("../home/gate"), "ran\n");
}

#[test]
fn old_trust_follows_its_checkout_once_it_has_been_read() {
    let mut project = sample();
    project.run("doctor").never_says("untrusted-project");
    let moved = project.root.with_file_name("moved");
    fs::rename(&project.root, &moved).unwrap();
    project.root = moved;
    project.run("doctor").never_says("untrusted-project");
    project.run("trust --remove").expect(0);
    project.run("doctor").says("untrusted-project");
}

#[test]
fn old_trust_does_not_pass_to_a_later_clone() {
    let project = sample();
    let projects = fs::read_dir(project.state("projects")).unwrap();
    for record in projects.map(|folder| folder.unwrap().path().join("trust.json")) {
        let yesterday = SystemTime::now() - Duration::from_secs(24 * 60 * 60);
        fs::File::options().write(true).open(record).unwrap().set_modified(yesterday).unwrap();
    }
    project.write("notes.txt", "More.").hook("claude-code", "Stop", json!({})).says("not trusted");
    assert!(!project.has("../home/gate"));
}

#[test]
fn an_old_decision_is_explained() {
    let project = sample();
    let log = project.run("explain --json").expect(0).json();
    assert_eq!(log["decisions"].as_array().unwrap().len(), 5);
    let denial = json!({
        "id": "2b378f4e", "runtime": "claude-code", "moment": "before-tool", "session": "s1", "call": "c1",
        "project": project.root, "decision": "deny",
        "opinions": [{ "source": "rules/no-force-push", "ruling": "deny", "cause": null }],
    });
    for (key, value) in denial.as_object().unwrap() {
        assert_eq!(&log["decisions"][2][key], value, "{key}");
    }
}

#[test]
fn an_old_log_that_was_rotated_is_still_read() {
    let project = sample();
    fs::rename(project.state("decisions.jsonl"), project.state("decisions.1.jsonl")).unwrap();
    project.run("explain 2b378f4e").expect(0).says("rules/no-force-push");
}

#[test]
fn an_old_note_says_which_stance_was_in_force() {
    let project = sample();
    project.write_transcript("s2", &project.root, &[("m3", 7)]);
    let report = project.run("usage --all --stance cost --json").expect(0).json();
    assert_eq!(report["rows"][0]["key"], "cost=lean");
}

#[test]
fn an_old_record_ties_a_removed_worktree_to_its_repository() {
    let project = Sandbox::of(&["1/worktree.toml"]);
    project.write(".git/HEAD", "").write_transcript("s1", &project.worktree(), &[("m1", 7)]);
    let report = project.run("usage --since 2026-01-01 --json").expect(0).json();
    assert_eq!(
        (&report["repository"], &report["totals"]["output"]),
        (&json!(project.root), &json!(7))
    );
}

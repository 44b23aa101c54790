//! Rules about `git commit`, judged by the messages of past commits.

use serde_json::json;

use crate::changes::Session;

/// A repository whose branch has one commit for each message.
fn with_messages(violation: &str, messages: &[&str]) -> Session {
    let project = Session::new(&format!("violation = {violation}"), &[]);
    project.git("checkout -qb topic");
    messages.iter().for_each(|message| _ = project.commit(message));
    project
}

#[test]
fn a_message_is_judged_as_the_call_that_gave_it() {
    let trailer = "fix: it's $(done)\n\nCo-Authored-By: Bot <b@example.com>";
    for (violation, bad, good) in [
        ("{ builtin = 'unconventional-subject' }", "-m Fixed it", trailer),
        ("{ builtin = 'no-co-author', not.shell = 'git init' }", "fix: a", trailer),
        ("{ shell = 'git commit', argument = '(?i)co-authored-by: bot' }", trailer, "fix: a"),
        ("{ shell = 'git commit', input.command = 'Co-Authored-By' }", trailer, "fix: a"),
        ("{ input.command = '(?s)git commit.*Bot' }", trailer, "fix: a"),
        (r"{ shell = 'git commit -m', not.argument = '^OPS-\d+' }", "fix: a", "a\n\nOPS-1"),
        (
            "{ any = [{ shell = 'git commit -n' }, { shell = 'git commit', argument = 'WIP' }] }",
            "WIP",
            "-n",
        ),
    ] {
        let project = with_messages(violation, &[bad, good]);
        let report = project.report("--since main", 1);
        let commits = report["violations"].as_array().unwrap().iter().map(|it| &it["commit"]);
        assert_eq!(
            Vec::from_iter(commits),
            [project.git_output("rev-parse HEAD^").trim()],
            "{violation}"
        );
        assert_eq!(project.report("", 0)["unchecked"], json!(["ours"]), "{violation}");
    }
}

#[test]
fn what_a_message_cannot_show_is_never_a_hit() {
    let violations = [
        "{ shell = 'git commit' }",
        "{ shell = 'git commit', flags = '--no-verify' }",
        "{ shell = 'git commit', without_flags = '-s' }",
        "{ shell = 'git commit', not.flags = '-s' }",
        "{ shell = 'git commit', not.shell = 'git commit -S' }",
        "{ shell = 'git commit', not.argument = '^-s$|--signoff' }",
        "{ shell = 'git commit', argument = '--no-verify' }",
        "{ shell = 'git commit', argument = 'docs', branch = 'topic' }",
        "{ shell = 'git commit', argument = 'docs', not.env = 'CI' }",
        "{ shell = 'git commit', not_after.shell = 'make' }",
        "{ shell = 'git', argument = 'docs' }",
        "{ input.command = 'git commit' }",
        "{ builtin = 'commit-message' }",
    ];
    let project = with_messages(violations[0], &["docs: explain --no-verify"]);
    for (number, violation) in violations.iter().enumerate().skip(1) {
        project.rule(&format!("rule-{number}"), "deny", &format!("violation = {violation}"));
    }
    let report = project.report("--since main", 0);
    assert_eq!(report["unchecked"].as_array().unwrap().len(), violations.len(), "{report:#}");
}

#[test]
fn merges_and_the_other_branchs_commits_are_not_judged() {
    let project = with_messages("{ builtin = 'unconventional-subject' }", &["fix: ours"]);
    project.git("checkout -q main");
    project.commit("Theirs").git("checkout -q topic").git("merge -q -m Joined main");
    project.finds("--since main", &[]).commit("Ours too");
    project.run("check --since main").expect(1).says("the message `Ours too`").says("2 commits");
}

//! A commit or a push is judged by what git holds, and not only by the working tree.

use super::{NO_LOG, Session};

const LOG: &str = "echo 'console.log(1)' >> src/a.ts";

fn session() -> Session {
    Session::new(NO_LOG, &[("src/a.ts", "a\n"), ("other", "")])
}

#[test]
fn a_repair_counts_for_a_commit_once_it_is_staged() {
    let session = session();
    session.script(&format!("{LOG}; git add -A"));
    session.tool_write("src/a.ts", "a\n");
    for line in
        ["git commit -m x", "git add other && git commit -m src", "git commit -m x; git add ."]
    {
        session.before(line).decides("ask").says("`ours`").says("src/a.ts:2");
    }
    for line in [
        "git commit -am x",
        "git commit -m x src",
        "git add -A && git commit -m x",
        "cd src && git add a.ts && git commit -m x",
    ] {
        session.before(line).is_silent();
    }
    session.stop().is_silent();
    session.shell("git add src");
    session.before("git commit -m x").is_silent();
}

#[test]
fn a_repair_counts_for_a_push_once_it_is_committed() {
    let session = session();
    session.script(&format!("{LOG}; git commit -qam x"));
    session.tool_write("src/a.ts", "a\nlog(1)\n");
    session.before("git push").decides("ask").says("src/a.ts:2");
    session.before("git commit -am repair && git push").is_silent();
    session.shell("git add src");
    session.before("git commit -m repair && git push").is_silent();
    session.shell("git commit -qam repair").is_silent();
    session.before("git push").is_silent();
}

#[test]
fn leaving_the_branch_hides_nothing_from_its_push() {
    let session = session();
    session.script(&format!("git switch -qc work; {LOG}; git commit -qam x"));
    session.shell("git switch -q main");
    session.before("git push origin main").is_silent();
    session.before("git push origin :work").is_silent();
    session.before("git push origin work:main").decides("ask").says("src/a.ts:2");
}

#[test]
fn a_staged_deletion_is_held_back_too() {
    let session = Session::new("violation = { path = 'db/', change = 'delete' }", &[("db/1", "a")]);
    session.script("git rm -q db/1");
    session.tool_write("db/1", "a");
    session.before("git commit -m x").decides("ask").says("db/1");
}

#[test]
fn a_commit_in_another_repository_waits_for_nothing() {
    let duty = "duty = { when.path = 'db/', needs.shell = 'make', before = 'commit' }";
    let session = Session::new(duty, &[]);
    session.by_hand("git init -q ../other").tool_write("db/1", "a");
    session.before("cd ../other && git commit -m x").is_silent();
    session.before("git -C ../other commit -m x").is_silent();
    session.before("cd db && git commit -m x").decides("deny");
    session.before("cd \"$DIR\" && git commit -m x").decides("deny");
    session.script("git add -A; git commit -qm x").says("made a commit").says("`make`");
}

#[test]
fn with_only_stock_rules_a_credential_that_a_script_committed_is_caught() {
    let session = session();
    session.remove("primitives/rules/ours.toml").write("harness.toml", "").generate();
    let leak = format!("echo 'KEY = \"{}IOSFODNN7EXAMPLE\"' > new.py", "AKIA");
    let theirs = leak.replace("new.py", "old.py");
    session.by_hand(&format!(
        "git switch -qc theirs; {theirs}; git add old.py; git commit -qm x; git switch -q main"
    ));
    session
        .script(&format!("{leak}; git add new.py; git commit -qm x; git merge --no-edit theirs"));
    session.before("git push").decides("ask").says("new.py:1").never_says("old.py");
    session.stop().decides("block").says("new.py:1");
}

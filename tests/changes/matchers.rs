//! What is judged before a call, what afterwards, and what then holds the agent back.

use serde_json::json;

use super::{NO_LOG, Session};

const OLD: &str = "start();\nconsole.log('old');\nend();\n";

#[test]
fn a_call_is_denied_for_what_it_brings_in_and_not_for_what_it_carries() {
    let session = Session::new(NO_LOG, &[("src/a.ts", OLD)]);
    session
        .before_edit("src/a.ts", "console.log('old');\nend", "console.log('old');\nfinish")
        .is_silent();
    session.before_write("src/a.ts", &format!("// A note.\n{OLD}")).is_silent();
    let denied = session.before_edit("src/a.ts", "end();", "end();\nconsole.log('new');");
    denied.decides("deny").says("`ours`").says("src/a.ts:4").says("Mind this.");
    session.before("cat >> src/a.ts <<'E'\nconsole.log(1);\nE").decides("deny").says("src/a.ts:4");
    session.before("mv src/a.ts src/b.ts").is_silent();
    session.before("cp src/a.ts src/b.ts").decides("deny").says("src/b.ts:2");
}

#[test]
fn a_write_that_is_partly_shown_is_denied_only_for_a_match_that_the_file_lacks() {
    let session = Session::new(NO_LOG, &[("src/a.ts", OLD), ("src/b.ts", "")]);
    session.before("echo \"console.log($(date))\" > src/b.ts").decides("deny");
    session.before("echo \"console.log($(date))\" > src/a.ts").is_silent();
}

#[test]
fn a_hidden_write_is_told_blocks_the_stop_and_is_released_by_the_repair() {
    let session = Session::new(NO_LOG, &[("src/a.ts", OLD)]);
    let told =
        session.script("echo 'console.log(1);' >> src/a.ts; echo 'console.log(2);' >> src/a.ts");
    told.decides("none")
        .says("`ours`")
        .says("src/a.ts:4")
        .says("src/a.ts:5")
        .never_says("uncovered");
    session.stop().decides("block").says("src/a.ts:4");
    session.before("git commit -am x").decides("ask").says("src/a.ts:4");
    session.before("git push").decides("ask");
    // Half a repair carries the other half, and is let through.
    session.tool_write("src/a.ts", &format!("{OLD}console.log(2);\n")).is_silent();
    session.stop().decides("block").never_says("src/a.ts:5");
    session.tool_write("src/a.ts", &format!("{OLD}log(2);\n")).is_silent();
    session.before("git commit -am x").is_silent();
    session.stop().is_silent();
}

#[test]
fn a_stop_is_blocked_three_times_and_never_in_a_turn_that_changed_nothing() {
    let session = Session::new(NO_LOG, &[]);
    session.script("mkdir src; echo 'console.log(1)' > src/a.ts");
    for _ in 0..3 {
        session.stop().decides("block");
    }
    session.stop().decides("none").says("systemMessage").says("src/a.ts:1");
    session.prompt().stop().decides("none");
    session.tool_write("notes.md", "More.");
    session.stop().decides("block");
    session.prompt().stop().decides("none");
}

#[test]
fn a_warning_is_given_once_and_holds_nothing_back() {
    let session = Session::at("warn", NO_LOG, &[("src/a.ts", OLD)]);
    session.before_write("src/b.ts", "console.log(1)").says("not blocked");
    session.tool_write("src/b.ts", "console.log(1)").is_silent();
    session.script("echo 'console.log(2)' >> src/a.ts").says("not blocked").says("src/a.ts:4");
    session.before("git commit -am x").is_silent();
    session.stop().is_silent();
}

#[test]
fn what_a_person_has_approved_holds_nothing_back() {
    let session = Session::at("ask", NO_LOG, &[("src/a.ts", OLD)]);
    session.before_write("src/b.ts", "console.log(1)").decides("ask");
    session.tool_write("src/b.ts", "console.log(1)").is_silent();
    session.stop().is_silent();
    session.script("echo 'console.log(2)' >> src/a.ts");
    session.stop().decides("block").never_says("b.ts");
    session.shell("git commit -qam approved");
    session.before("git push").is_silent();
    session.stop().is_silent();
}

#[test]
fn a_path_alone_stops_the_agents_own_hand_and_no_generator() {
    let session = Session::new("violation = { path = 'gen/*.ts' }", &[("gen/a.ts", "a\n")]);
    for line in [
        "rm gen/a.ts",
        "rm -r gen",
        "rm gen/*",
        "mv gen/a.ts b.ts",
        "git mv gen old",
        "cd gen && unlink a.ts",
    ] {
        session.before(line).says("`ours`").says("gen/a.ts").decides("deny");
    }
    session.script("echo b > gen/a.ts").is_silent();
    session.stop().is_silent();
    session.shell("find gen -type f -exec sed -i.bak s/b/c/ {} +").says("gen/a.ts");
    session.stop().decides("block");
    // Putting it back as it was is the one write that is let through.
    session.tool_write("gen/a.ts", "a\n").is_silent();
    session.stop().is_silent();
}

#[test]
fn before_is_the_file_without_the_sessions_own_changes() {
    let rule = "violation = { path = 'db/', change = ['modify', 'delete'] }";
    let session = Session::new(rule, &[("db/1.sql", "one\n")]);
    session.before_write("db/1.sql", "two\n").decides("deny");
    session.before("rm db/1.sql").decides("deny");
    session.tool_write("db/2.sql", "tow\n").is_silent();
    session.shell("git add -A && git commit -qm two").is_silent();
    session.tool_write("db/2.sql", "two\n").is_silent();
    session.shell("rm db/2.sql").is_silent();
    session.script("rm db/1.sql").says("db/1.sql");
    session.shell("git checkout db/1.sql");
    session.stop().is_silent();
}

#[test]
fn a_test_may_move_between_files_over_two_calls() {
    let test = "func TestA() {}\n";
    let rule = "violation = { path = '*_test.go', removed = 'func Test' }";
    let session = Session::new(rule, &[("a_test.go", test)]);
    session.before_write("a_test.go", "").decides("deny").says("a_test.go:1");
    session.tool_write("b_test.go", test);
    session.tool_write("a_test.go", "").is_silent();
    session.stop().is_silent();
}

#[test]
fn an_agents_waiver_is_put_to_the_user() {
    let session = Session::new(NO_LOG, &[]);
    let waived = "console.log(1); // harness-allow ours: the banner\n";
    session.before_write("src/a.ts", waived).decides("ask").says("waives");
    session.tool_write("src/a.ts", waived).is_silent();
    session.before_write("src/a.ts", &format!("{waived}next();\n")).is_silent();
    session.stop().is_silent();
    session.script("cp src/a.ts src/b.ts").says("waives");
    session.stop().decides("block").says("src/b.ts:1");
}

#[test]
fn the_branch_is_that_of_the_commands_own_folder_and_moment() {
    let session =
        Session::new("violation = { shell = 'git commit', branch = ['main', 'release/*'] }", &[]);
    session.before("git commit -m x").decides("deny");
    session.before("git switch -c work && git commit -m x").is_silent();
    session.git("worktree add -q -b work ../work");
    session.before("cd ../work && git commit -m x").is_silent();
    session.before("git -C ../work commit -m x").is_silent();
    session.git("switch -qc release/1").before_shell("codex", "git commit -m x").decides("deny");
}

#[test]
fn a_reply_can_be_held_to_a_clean_tree() {
    let session = Session::new("violation = { event = 'reply', dirty = true }", &[]);
    session.stop().is_silent();
    session.write("new.txt", "");
    session.stop().decides("block");
}

#[test]
fn since_sees_what_a_script_changed() {
    let rule = "violation = { shell = 'git push', not_after = { shell = 'true' }, since = { path = 'src/' } }";
    let session = Session::new(rule, &[("src/a", "")]);
    session.shell("true");
    session.before("git push").is_silent();
    session.script("echo a > src/a");
    session.before("git push").decides("deny");
}

#[test]
fn a_duplicate_event_is_told_once() {
    let session = Session::new(NO_LOG, &[("src/a.ts", "")]);
    let call = session.begin(json!({ "tool_name": "mcp__any__thing", "tool_input": {} }));
    session.write("src/a.ts", "console.log(1)");
    session.hook("claude-code", "PostToolUse", call.clone()).says("src/a.ts:1");
    session.hook("claude-code", "PostToolUse", call).is_silent();
}

#[test]
fn a_call_is_paired_by_its_input_where_each_event_has_another_id() {
    let session = Session::new(NO_LOG, &[("src/a.ts", "")]);
    let mut call = session.begin(crate::support::shell_call("./script"));
    call["tool_use_id"] = json!("later");
    session.write("src/a.ts", "console.log(1)");
    session.hook("claude-code", "PostToolUse", call).says("src/a.ts:1");
}

#[test]
fn with_only_stock_rules_a_scripts_credential_is_caught_at_the_stop_or_the_commit() {
    let session = Session::new(NO_LOG, &[("old.py", "a\n")]);
    session.remove("primitives/rules/ours.toml").write("harness.toml", "").generate();
    let leak = |path: &str| format!("echo 'KEY = \"{}IOSFODNN7EXAMPLE\"' >> {path}", "AKIA");
    session.by_hand(&leak("theirs.py")).script("true").is_silent();
    session.stop().is_silent();
    session.script(&leak("new.py")).is_silent();
    session
        .before("git add -A && git commit -m x")
        .decides("ask")
        .says("new.py:1")
        .never_says("AKIA");
    session.stop().decides("block").says("`secrets`").says("new.py:1").never_says("theirs.py");
    session.tool_write("new.py", "KEY = None\n");
    session.stop().is_silent();
    // A person may have edited this one before the script did.
    session.script(&leak("old.py"));
    session.stop().decides("none").says("old.py:2");
    session.stop().is_silent();
}

//! What an example cannot show: real commands between their hooks, in a real repository.

use serde_json::json;

use super::read;
use crate::changes::Session;
use crate::support::{run, shell_call};

fn session(rule: &str, files: &[(&str, &str)]) -> Session {
    Session::with_rule(&read(&format!("{rule}.toml")), files)
}

/// Runs `line` as the agent, with `script` standing in for its `program`.
fn run_with(session: &Session, program: &str, script: &str, line: &str) {
    let call = session.begin(shell_call(line));
    let defined = format!("{program}() {{ {script}; }}; {line}");
    session.end(call, &run(session.program("bash").args(["-c", &defined]), ""));
}

#[test]
fn an_edit_of_the_name_alone_is_judged_in_its_section() {
    let manifest = "[package]\nname = \"codex-tui\"\n\n[lib]\nname = \"codex_tui\"\n";
    let session = session("codex/crate-prefix", &[("codex-rs/tui/Cargo.toml", manifest)]);
    session.before_edit("codex-rs/tui/Cargo.toml", "codex-tui", "tui").decides("deny").says(":2");
    session.before_edit("codex-rs/tui/Cargo.toml", "codex_tui", "tui").is_silent();
}

#[test]
fn a_lock_file_that_the_duty_s_own_command_writes_is_in_the_change() {
    let session =
        session("codex/bazel-lock-update", &[("Cargo.lock", ""), ("MODULE.bazel.lock", "")]);
    run_with(&session, "cargo", "echo 'checksum = 1' > Cargo.lock", "cargo add serde");
    run_with(&session, "just", "true", "just bazel-lock-update");
    session.before("git commit -am x").decides("deny").says("`MODULE.bazel.lock`");
    run_with(&session, "just", "echo 1 > MODULE.bazel.lock", "just bazel-lock-update");
    session.before("git commit -am x").is_silent();
}

#[test]
fn the_agent_is_told_which_crate_to_test() {
    let session = session("codex/test-the-crate", &[]);
    session.tool_write("codex-rs/tui/src/a.rs", "");
    session.stop().decides("block").says("-p=codex-tui").never_says("<crate>");
    run_with(&session, "cargo", "true", "cd codex-rs/tui && cargo test");
    session.stop().is_silent();
}

#[test]
fn only_the_snapshots_that_a_run_changed_must_be_read() {
    let files = [("snapshots/a.snap", "1\n"), ("snapshots/b.snap", "1\n"), ("src/a.rs", "")];
    let session = session("ruff/review-snapshots", &files);
    session.tool_write("src/a.rs", "fn a() {}\n");
    run_with(&session, "cargo", "true", "cargo nextest run");
    session.stop().is_silent();
    run_with(&session, "cargo", "echo 2 | tee snapshots/{a,new}.snap", "cargo nextest run");
    session.shell("git diff --stat; git diff snapshots/b.snap");
    session.stop().decides("block").says("snapshots/a.snap").says("snapshots/new.snap");
    session.shell("git diff");
    session.stop().decides("block").says("snapshots/new.snap").never_says("snapshots/a.snap");
    session.shell("cat snapshots/new.snap");
    session.stop().is_silent();
}

#[test]
fn a_snapshot_that_find_has_sed_edit_is_caught() {
    let session = session("ruff/no-edited-snapshots", &[("snapshots/a.snap", "1\n")]);
    session
        .shell("find . -type f -path '*shots*' -exec sed -i.old s/1/2/ {} +")
        .says("snapshots/a.snap");
    session.stop().decides("block");
}

#[test]
fn a_generator_may_be_redirected_into_its_file() {
    let session = session("workers-sdk/generated-files", &[("env.d.ts", "// @generated\n")]);
    session.before("echo 1 >> env.d.ts").decides("deny");
    run_with(&session, "pnpm", "printf '// @generated\\n1\\n'", "pnpm --silent types > env.d.ts");
    session.stop().is_silent();
}

#[test]
fn an_edit_may_carry_an_old_line_that_breaks_the_rule() {
    let (path, old) =
        ("packages/wrangler/src/a.ts", "// eslint-disable-next-line\nconsole.log(a);\nrun();\n");
    for rule in ["workers-sdk/use-the-logger", "workers-sdk/disable-reasons"] {
        let session = session(rule, &[(path, old)]);
        session.before_edit(path, old, &old.replace("run", "walk")).is_silent();
        session.before_edit(path, old, &old.repeat(2)).decides("deny");
    }
}

#[test]
fn only_the_generator_s_own_failure_asks_for_the_audit_table() {
    let session = session("coder/audit-table", &[("notes", "no audit action\n")]);
    session.shell("cat notes");
    session.stop().is_silent();
    let call = session.begin(shell_call("make gen"));
    let mut failure = call.as_object().unwrap().clone();
    failure.insert("error".to_owned(), json!("Exit code 2\na field has no audit action"));
    session.hook("claude-code", "PostToolUseFailure", failure.into());
    session.stop().decides("block").says("`enterprise/audit/table.go`");
    session.tool_write("enterprise/audit/table.go", "1\n");
    session.stop().decides("block").says("`make gen`");
    run_with(&session, "make", "true", "make gen");
    session.stop().is_silent();
}

#[test]
fn a_turn_ends_only_on_a_clean_tree() {
    let session = session("pydantic-ai/nothing-uncommitted", &[("a.py", "")]);
    session.script("echo formatted > a.py");
    session.shell("git commit -m 'Nothing is staged'");
    session.stop().decides("block");
    session.shell("git stash");
    session.stop().is_silent();
}

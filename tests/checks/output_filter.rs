//! Which lines are wrapped, and what a shell makes of them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;

use crate::support::{Run, Sandbox, run};

/// Stands in for a test runner with one failure among many passes.
const PYTEST: &str = r#"#!/bin/sh
seq -f 'test error_%g ... ok' 300
printf '\033[31mFAILED\033[0m test_sum\n  left: 3\n' >&2
seq -f 'test late_%g ... ok' 300
exit 3
"#;

fn project() -> Sandbox {
    let sandbox = Sandbox::new("[hook]\nfilter_output = true\n");
    sandbox.write("bin/pytest", PYTEST).write("sub/file", "").write("tmp/file", "").generate();
    fs::set_permissions(sandbox.root.join("bin/pytest"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox
}

fn rewritten(reply: &Run) -> Option<String> {
    reply.json()["hookSpecificOutput"]["updatedInput"]["command"].as_str().map(str::to_owned)
}

/// Runs the wrapped `line`, and then `after`, in each installed shell.
fn in_shells(sandbox: &Sandbox, line: &str, after: &str, check: impl Fn(&Run)) {
    let wrapped = rewritten(&sandbox.before_shell("claude-code", line)).expect(line);
    let is_installed = |shell: &&str| sandbox.program(shell).args(["-c", ":"]).status().is_ok();
    for shell in ["bash"].into_iter().chain(["zsh", "dash"].into_iter().filter(is_installed)) {
        let mut command = sandbox.program(shell);
        command.arg("-c").arg(format!("PATH=$PWD/bin:$PATH\n{wrapped}\n{after}"));
        check(&run(command.env("TMPDIR", sandbox.root.join("tmp")), ""));
    }
}

fn saved_file(run: &Run) -> PathBuf {
    run.stdout.rsplit_once(" are in ").unwrap().1.trim_end_matches([']', '\n']).into()
}

#[test]
fn the_filter_is_off_until_the_project_or_the_user_asks() {
    let sandbox = Sandbox::new("");
    assert_eq!(rewritten(&sandbox.generate().before_shell("codex", "cargo test")), None);
    sandbox.write_user_config("[hook]\nfilter_output = true\n");
    assert!(rewritten(&sandbox.before_shell("codex", "cargo test")).is_some());
    sandbox.before_shell("claude-code", "cargo test").says("updatedInput").decides("none");
}

#[test]
fn a_line_that_runs_a_test_or_a_build_is_wrapped_whole() {
    let sandbox = project();
    for line in [
        "cargo +nightly test -p a 2>&1",
        "cargo fmt && cargo clippy",
        "cd web && npm run test:unit",
        "A=1 timeout 60 uv run pytest -x",
        "python3 -m unittest",
        "npx tsc --noEmit",
        "bash -c 'go test ./...'",
    ] {
        let wrapped = rewritten(&sandbox.before_shell("claude-code", line)).expect(line);
        assert!(wrapped.contains(&format!("\n{line}\n")), "{wrapped}");
        assert_eq!(rewritten(&sandbox.before_shell("claude-code", &wrapped)), None);
    }
}

#[test]
fn any_other_line_is_left_alone() {
    let sandbox = project();
    for line in [
        "grep pytest f",
        "echo 'cargo test' # cargo test",
        "cargo test | tail",
        "cargo test > log",
        "out=$(cargo test)",
        "cargo test &",
        "nohup cargo test",
        "npm test -- --watch",
        "npm run test:watch",
        "tsc -w",
        "pytest --help",
        "git diff; cargo test",
        "cargo test && git push",
        "trap 'echo x' EXIT; pytest",
        "exec pytest",
        "pytest 8>lock",
        "pytest <<END\nno end",
        "pytest \\",
        &format!("pytest {}", "a".repeat(10_000)),
    ] {
        assert_eq!(rewritten(&sandbox.before_shell("claude-code", line)), None, "{line}");
    }
    for (tool, is_in_background) in [("Monitor", false), ("PowerShell", false), ("Bash", true)] {
        let input = json!({ "command": "pytest", "run_in_background": is_in_background });
        let call = json!({ "tool_name": tool, "tool_input": input });
        assert_eq!(rewritten(&sandbox.hook("claude-code", "PreToolUse", call)), None, "{tool}");
    }
}

#[test]
fn failures_and_the_end_are_shown_and_everything_is_saved_privately() {
    in_shells(&project(), "pytest", "", |run| {
        run.expect(3).says("[lines 1-300 left out]\nFAILED test_sum\n  left: 3\n[lines 303-582");
        assert_eq!(run.says("late_300").stdout.lines().count(), 25);
        assert_eq!(fs::read_to_string(saved_file(run)).unwrap().lines().count(), 602);
        assert_eq!(saved_file(run).metadata().unwrap().permissions().mode() & 0o077, 0);
    });
}

#[test]
fn the_shell_keeps_the_status_the_folder_and_the_variables() {
    let after = r#"echo "$? ${PWD##*/} $A"; echo apart >&2"#;
    in_shells(&project(), "cd sub && A=set && pytest # why", after, |run| {
        assert!(run.stdout.ends_with("]\n3 sub set\n"), "{run:?}");
        assert!(run.stderr.ends_with("apart\n"), "{run:?}");
    });
}

#[test]
fn output_is_shown_once_however_the_line_ends() {
    let sandbox = project();
    for (line, status) in [
        ("pytest; exit 7", 7),
        ("set -eu; pytest; echo unreached", 3),
        ("pytest <<'END'\n} it's text\nEND", 3),
        ("pytest || PATH=/nowhere", 0),
    ] {
        in_shells(&sandbox, line, "", |run| {
            run.expect(status).never_says("unreached").says("harness cut down 602 lines");
            assert_eq!(run.stdout.matches("FAILED").count(), 1, "{line}");
        });
    }
}

#[test]
fn short_output_is_shown_as_it_is() {
    in_shells(&project(), "printf 'a\\n\\tb ' || pytest", "", |run| {
        assert_eq!(run.expect(0).stdout, "a\n\tb ");
    });
}

#[test]
fn nothing_is_dropped_when_it_cannot_be_saved() {
    let sandbox = project();
    fs::remove_dir_all(sandbox.root.join("tmp")).unwrap();
    in_shells(sandbox.write("tmp", "not a folder"), "pytest", "", |run| {
        assert_eq!(run.expect(3).stdout.lines().count(), 602);
    });
}

#[test]
fn saved_output_is_bounded_in_size_and_number() {
    let sandbox = project();
    let filter = |file: &str| {
        let mut command = sandbox.command(&format!("filter-output {file}"));
        run(command.env("TMPDIR", sandbox.root.join("tmp")), "")
    };
    let files: Vec<String> = (0..55).map(|_| filter("").stdout).collect();
    let file = PathBuf::from(files[54].trim());
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 50);

    fs::write(&file, "error\n".repeat(1000) + &"x".repeat(9 << 20) + "\nthe end\n").unwrap();
    let shown = filter(file.to_str().unwrap());
    assert!(shown.says("the end").says("their start and end").stdout.len() < 4000);
    let saved = fs::read_to_string(&file).unwrap();
    assert!(saved.len() < (8 << 20) + 100 && saved.ends_with("the end\n"));

    filter("harness.toml").expect(2).says("not a saved output");
    fs::set_permissions(file.parent().unwrap(), PermissionsExt::from_mode(0o755)).unwrap();
    assert_eq!(filter("").expect(1).stdout, "");
}

#[test]
fn no_line_is_wrapped_where_that_would_hide_it_from_the_runtimes_own_rules() {
    let rule = |decision: &str| format!("prefix_rule(pattern=['pytest'], decision='{decision}')");
    for folder in [".codex", "../home/.codex"] {
        for (decision, is_wrapped) in [("allow", true), ("prompt", false), ("forbidden", false)] {
            let sandbox = project();
            sandbox.write(format!("{folder}/rules/a.rules"), rule(decision));
            assert_eq!(rewritten(&sandbox.before_shell("codex", "pytest")).is_some(), is_wrapped);
        }
    }
}

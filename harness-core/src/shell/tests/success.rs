//! What a line's status proves, and what a command waits for.

use super::{Script, parse};
use crate::shell::internal::Doubt::{self, Background, Ignored, Piped};

fn index_of(script: &Script, program: &str) -> usize {
    script.commands().iter().position(|command| command.program() == program).unwrap()
}

fn success_of_lint(line: &str) -> Result<(), Doubt> {
    let script = parse(line);
    script.success_of(index_of(&script, "lint"))
}

#[test]
fn a_status_that_is_passed_on_proves_success() {
    for line in [
        "lint",
        "a; lint\n",
        "cd x && A=1 lint > log 2>&1 && b",
        "a || b && lint",
        "a | lint",
        "set -o pipefail; lint | tail",
        "set -euo pipefail\nlint 2>&1 | tee log | tail\necho done",
        "set -o pipefail && (cd x && lint) | tail",
        "bash -o pipefail -c 'lint | tail'",
        "bash -ec 'lint; b'",
        "set -e; (lint; a); { b; }",
        "env A=1 timeout 5 sudo npx lint",
        "uv run python -m lint",
        "docker compose exec app lint",
        "git ls-files | xargs lint",
        "eval 'lint && a'",
        "time { lint; }",
        "lint || exit 1; a",
        "lint || exit $?; a",
        "lint; exit",
        "lint || { echo failed; exit 2; }; a",
        "lint || (echo failed; false)",
        "if ! lint; then exit 1; fi; a",
        "if lint; then a; else exit 1; fi",
        "f() { lint || return 1; a; }; f",
        "trap 'rm -f x' EXIT; lint",
        "exec lint",
        "! ! lint",
        "a & lint",
        "pwsh -c 'a; lint'",
    ] {
        assert_eq!(success_of_lint(line), Ok(()), "{line}");
    }
}

#[test]
fn a_status_that_is_lost_proves_nothing() {
    for (line, doubt) in [
        ("lint | tail", Piped),
        ("set -e; timeout 5 lint | tail; a", Piped),
        ("set -o pipefail; set +o pipefail; lint | tail", Piped),
        ("set -o pipefail; bash -c 'lint | tail'", Piped),
        ("(set -o pipefail); lint | tail", Piped),
        ("a && set -o pipefail; lint | tail", Piped),
        ("lint &", Background),
        ("lint | tail & wait", Background),
        ("coproc lint", Background),
        ("setsid lint", Background),
        ("tmux new -d lint", Background),
        ("docker run -d image lint", Background),
        ("lint; a", Ignored),
        ("lint\nx=1", Ignored),
        ("lint; bash -c ''", Ignored),
        ("lint || true", Ignored),
        ("lint && a || b", Ignored),
        ("a || lint", Ignored),
        ("! lint", Ignored),
        ("echo $(lint)", Ignored),
        ("cat <(lint)", Ignored),
        ("if lint; then a; fi", Ignored),
        ("if a; then lint; fi", Ignored),
        ("case $a in b) lint;; esac", Ignored),
        ("for a in $b; do lint; done", Ignored),
        ("until lint; do a; done", Ignored),
        ("set -o pipefail; lint | tail; a", Ignored),
        ("set -e; lint && a; b", Ignored),
        ("set -e; { lint && a; }; b", Ignored),
        ("set -e; set +e; lint; a", Ignored),
        ("set -e; (lint; a) && b", Ignored),
        ("set -e; sh -c 'lint; a'", Ignored),
        ("lint || exit 0", Ignored),
        ("lint || exit 256", Ignored),
        ("lint || { echo failed; exit; }", Ignored),
        ("(lint || exit 1); a", Ignored),
        ("a && exit; lint", Ignored),
        ("exec true; lint", Ignored),
        ("trap 'exit 0' EXIT; lint", Ignored),
        ("trap lint EXIT", Ignored),
        ("lint() { true; }; lint", Ignored),
        ("f() { lint; }", Ignored),
        ("f() { a && return; lint; }; f", Ignored),
        ("find . -exec lint \\;", Ignored),
    ] {
        assert_eq!(success_of_lint(line), Err(doubt), "{line}");
    }
    assert_eq!(Script::parse("lint 'a").success_of(0), Err(Ignored));
}

#[test]
fn a_command_waits_for_what_must_succeed_before_it() {
    for (line, waits) in [
        ("lint && git add -A && commit", true),
        ("lint && (a; commit); b", true),
        ("lint && commit | tail", true),
        ("lint && commit &", true),
        ("lint && bash -c 'commit \"$(cat m)\"'", true),
        ("set -e; lint; commit", true),
        ("set -o pipefail; lint | tail && commit", true),
        ("lint || exit 1; commit", true),
        ("if lint; then commit; fi", true),
        ("if ! lint; then a; else commit; fi", true),
        ("lint; commit", false),
        ("lint | tail && commit", false),
        ("lint || commit", false),
        ("lint && a || commit", false),
        ("a || lint && commit", false),
        ("! lint && commit", false),
        ("lint & commit", false),
        ("commit && lint", false),
        ("set -o pipefail; lint | commit", false),
        ("set -e; a=$(lint; commit)", false),
        ("lint || env exit 1; commit", false),
        ("trap commit EXIT; set -e; lint", false),
    ] {
        let script = parse(line);
        let (commit, lint) = (index_of(&script, "commit"), index_of(&script, "lint"));
        assert_eq!(script.runs_only_after(commit, lint), waits, "{line}");
    }
}

#[test]
fn a_job_that_nothing_waits_for_is_in_the_background() {
    for (line, has_job) in [
        ("a &", true),
        ("a & b", true),
        ("wait; a &", true),
        ("(a &); wait", true),
        ("a & b & wait $!", true),
        ("bash -c 'a &'", true),
        ("a & disown; wait", true),
        ("nohup a", true),
        ("setsid a", true),
        ("a && b 2>&1 &> log", false),
        ("a & b & wait", false),
        ("for x in $y; do a & done; wait", false),
        ("bash -c 'a & wait'", false),
        ("tmux ls", false),
    ] {
        assert_eq!(parse(line).has_background_job(), has_job, "{line}");
    }
}

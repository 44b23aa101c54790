//! When the gate runs, and what comes of it.

use std::fs;

use serde_json::{Value as Json, json};

use crate::support::{Run, Sandbox, run};

/// A trusted project whose gate counts its runs, outside the tree, and then runs `command`.
fn gated(command: &str) -> Sandbox {
    let sandbox = Sandbox::new(&config(command));
    sandbox.generate().run("trust").expect(0).says("echo >> ~/runs");
    sandbox
}

fn config(command: &str) -> String {
    format!("[gate]\ncommand = '''\necho >> ~/runs\n{command}'''\n")
}

fn shell(sandbox: &Sandbox, line: &str) {
    let identity = "git() { command git -c user.name=t -c user.email=t@example.com \"$@\"; }";
    run(sandbox.program("bash").args(["-ec", &format!("{identity}\n{line}")]), "").expect(0);
}

fn stop(sandbox: &Sandbox) -> Run {
    sandbox.hook("claude-code", "Stop", json!({}))
}

fn start(sandbox: &Sandbox, source: &str) {
    let payload = sandbox.payload("SessionStart", json!({ "source": source }));
    // Told its version, the hook starts no client to ask.
    let mut hook = sandbox.command("hook claude-code SessionStart");
    run(hook.env("AI_AGENT", "claude-code_2-1-358_harness"), payload.to_string()).expect(0);
}

fn runs(sandbox: &Sandbox) -> usize {
    fs::read(sandbox.home.join("runs")).unwrap_or_default().len()
}

fn log(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.home.join(".local/state/harness/decisions.jsonl")).unwrap()
}

fn last_cause(sandbox: &Sandbox) -> String {
    let entry: Json = serde_json::from_str(log(sandbox).lines().last().unwrap()).unwrap();
    entry["opinions"][0]["cause"].as_str().unwrap().to_owned()
}

#[test]
fn a_gate_runs_only_while_its_very_text_is_trusted() {
    let sandbox = Sandbox::new(&config("false"));
    stop(sandbox.generate()).decides("none").says("not trusted").says("harness trust");
    stop(&sandbox).never_says("harness trust");
    sandbox.run("trust").expect(0);
    stop(sandbox.write("harness.toml", config("exit 1"))).decides("none").says("was edited");
    assert_eq!(runs(&sandbox), 0);
    sandbox.run("trust").expect(0).says("exit 1");
    stop(&sandbox).decides("block");
}

#[test]
fn a_worktree_shares_the_trust_and_runs_the_gate_at_its_own_root() {
    let sandbox = gated("pwd; false");
    shell(&sandbox, "git init -q; git add .; git commit -qm a; git worktree add -q ../other");
    let mut hook = sandbox.command("hook codex Stop");
    hook.current_dir(sandbox.root.join("../other/.codex"));
    run(&mut hook, sandbox.payload("Stop", json!({})).to_string())
        .decides("block")
        .says("/other\"");
}

#[test]
fn red_blocks_with_the_status_and_the_last_lines_masked() {
    let secret = concat!("AKIA", "IOSFODNN7EXAMPLE");
    let sandbox = gated("seq -f line%g. 100000; cat key >&2; (exit 4) | cat; true");
    sandbox.write("key", format!("{secret}\n"));
    let reply = stop(&sandbox);
    reply.decides("block").says("exit status 4").says("line99972.").never_says("line99971.");
    reply.never_says(secret);
    assert_eq!(last_cause(&sandbox), "red: exit status 4");
    assert!(!log(&sandbox).contains("line9"));
}

#[test]
fn the_eighth_red_stop_is_released_unverified() {
    let sandbox = gated("false");
    for _ in 0..7 {
        stop(&sandbox).decides("block");
    }
    stop(&sandbox).decides("none").says("unverified");
    assert_eq!(last_cause(&sandbox), "released unverified");
    stop(&sandbox).decides("block");
}

#[test]
fn green_is_cached_until_any_content_changes() {
    let sandbox = gated("true");
    let changes = [
        "echo 1 > 'a b'",
        "echo 2 > 'a b'",
        "git init -q; echo ignored > .gitignore",
        "echo 3 > 'a b'",
        "git add .",
        "git commit -qm a",
        "echo 4 > 'a b'",
        "echo 5 > 'a b'",
        "git add .; echo 6 > 'a b'",
        "echo 7 > 'a b'; git add .; echo 6 > 'a b'",
        "git init -q nested; echo 1 > nested/f",
        "echo 2 > nested/f",
        "rm 'a b'",
    ];
    for (done, change) in changes.into_iter().enumerate() {
        shell(&sandbox, change);
        stop(&sandbox).decides("none");
        assert_eq!(last_cause(&sandbox), "green", "{change}");
        stop(&sandbox).decides("none");
        assert_eq!(runs(&sandbox), done + 1, "{change}");
    }
    stop(sandbox.write("ignored", "1"));
    assert_eq!(last_cause(&sandbox), "green, cached");
}

#[test]
fn changes_are_seen_in_a_project_that_its_repository_ignores() {
    for ignored in ["*", "/project/"] {
        let sandbox = gated("true");
        shell(&sandbox, &format!("git init -q ..; printf 'home\\n{ignored}' > ../.gitignore"));
        stop(&sandbox);
        stop(sandbox.write("new", "1"));
        assert_eq!(runs(&sandbox), 2, "{ignored}");
    }
}

#[test]
fn a_session_that_changed_nothing_is_not_held_to_the_gate() {
    let sandbox = gated("false");
    start(&sandbox, "startup");
    stop(&sandbox).decides("none");
    assert_eq!(last_cause(&sandbox), "skipped: the session changed nothing");
    sandbox.write("work", "1");
    for source in ["compact", "resume", "startup"] {
        start(&sandbox, source);
        stop(&sandbox).decides("block");
    }
}

#[test]
fn a_tree_that_changes_during_the_run_is_never_green() {
    let sandbox = gated("echo >> grows");
    stop(&sandbox).decides("none").says("files changed while it ran");
    stop(&sandbox);
    assert!(last_cause(&sandbox).starts_with("unverified") && runs(&sandbox) == 2);
}

#[test]
fn a_timeout_kills_every_child_and_is_never_green() {
    let sandbox = gated("sleep 600 >~/pipe & sleep 600");
    sandbox.write("harness.toml", sandbox.read("harness.toml") + "timeout = 1\n");
    shell(&sandbox, "mkfifo ~/pipe");
    std::thread::scope(|scope| {
        // This read ends only once the gate's child is dead.
        scope.spawn(|| fs::read(sandbox.home.join("pipe")).unwrap());
        stop(&sandbox).decides("none").says("timed out after 1 s");
    });
    assert!(last_cause(&sandbox).starts_with("unverified"));
}

#[test]
fn a_child_that_escapes_with_the_output_open_holds_nothing_up() {
    // Job control gives the child a group of its own. It ends when the hook stops reading.
    let sandbox = gated("set -m; while echo; do sleep 0.05; done &");
    stop(&sandbox).decides("none");
    assert_eq!(last_cause(&sandbox), "green");
}

//! A kill, a full disk and a second command, each at every write of the real binary.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use serde_json::json;

use super::home::{self, SETTINGS, Tree};
use crate::support::{BINARY, Sandbox, run};

#[test]
fn a_sync_that_is_killed_at_any_write_can_be_finished_or_undone() {
    at_every_write("kill", "", "sync --adopt");
}

#[test]
fn a_sync_that_fills_the_disk_at_any_write_can_be_finished_or_undone() {
    at_every_write("full", "", "sync --adopt");
}

#[test]
fn an_uninstall_or_a_rollback_that_is_killed_at_any_write_loses_nothing() {
    at_every_write("kill", "sync --adopt", "uninstall");
    at_every_write("kill", "sync --adopt", "rollback");
}

#[test]
fn a_change_that_the_user_makes_after_a_kill_is_kept() {
    for at in (1..).step_by(2) {
        let sandbox = small_home();
        let mut expected = sandbox.home_json(SETTINGS);
        if !run(&mut faulty(&sandbox, "sync", "kill", at), "").stderr.contains("fault") {
            return;
        }
        sandbox.edit_json(SETTINGS, |settings| settings["theme"] = json!("light"));
        sandbox.sync().run(["uninstall", "rollback"][at / 2 % 2]).expect(0);
        expected["theme"] = json!("light");
        assert_eq!(sandbox.home_json(SETTINGS), expected, "at write {at}");
    }
}

#[test]
fn a_limit_on_the_size_of_files_loses_nothing() {
    // With the signal ignored the write fails; otherwise it ends the process half-way through one.
    for (trap, blocks) in [("trap '' XFSZ;", 0), ("trap '' XFSZ;", 8), ("", 1), ("", 8)] {
        let sandbox = small_home();
        let before = sandbox.tree();
        let line = format!("{trap} ulimit -c 0; ulimit -f {blocks}; exec \"$0\" sync --adopt");
        let limited = run(sandbox.program("sh").args(["-c", &line, BINARY]), "");
        assert_ne!(limited.status, Some(0));
        check_nothing_is_lost(&sandbox, &before);
        sandbox.sync().run("uninstall").expect(0);
        sandbox.is_as(&before);
    }
}

#[test]
fn a_second_sync_waits_for_the_first() {
    for at in [1, 4, 11] {
        let sandbox = small_home();
        let before = sandbox.tree();
        let spawn = |mut command: Command| {
            command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
        };
        let mut first = spawn(faulty(&sandbox, "sync --adopt", "stop", at));
        let mut stderr = BufReader::new(first.stderr.take().unwrap()).lines();
        assert_eq!(stderr.next().unwrap().unwrap(), "fault");
        let mut second = spawn(sandbox.command("sync --adopt"));
        let is_blocked = |id: u32| {
            let locks = fs::read_to_string("/proc/locks").unwrap();
            locks.lines().any(|lock| lock.contains("->") && lock.contains(&format!(" {id} ")))
        };
        while !is_blocked(second.id()) {
            assert!(second.try_wait().unwrap().is_none(), "it did not wait");
        }
        while first.try_wait().unwrap().is_none() {
            Command::new("sh")
                .args(["-c", &format!("kill -CONT {}", first.id())])
                .status()
                .unwrap();
        }
        assert!(first.wait().unwrap().success());
        assert!(
            String::from_utf8(second.wait_with_output().unwrap().stdout)
                .unwrap()
                .contains("0 changes")
        );
        sandbox.run("uninstall").expect(0);
        assert_eq!(sandbox.tree(), before);
    }
}

/// Breaks `command`, after `setup`, at each of its writes in turn, and goes on from there in each way.
fn at_every_write(fault: &str, setup: &str, command: &str) {
    let ways: [&[&str]; 3] =
        [&["uninstall"], &["rollback", "uninstall"], &["sync --adopt", "diff", "rollback"]];
    let ways = if setup.is_empty() { &ways[..] } else { &ways[..2] };
    for (at, way) in (1..).flat_map(|at| ways.iter().map(move |way| (at, way))) {
        let sandbox = small_home();
        let before = sandbox.tree();
        if !setup.is_empty() {
            sandbox.run(setup).expect(0);
        }
        let broken = run(&mut faulty(&sandbox, command, fault, at), "");
        if !broken.stderr.contains("fault") {
            return assert!(at > 12, "only {at} writes were seen");
        }
        if fault == "full" {
            broken.expect(2).says("No space left");
        }
        eprintln!("`{command}` at write {at}, then {way:?}");
        check_nothing_is_lost(&sandbox, &before);
        for command in *way {
            sandbox.run(command).expect(0);
        }
        sandbox.is_as(&before);
    }
}

/// At any moment the settings are whole, and the user's text is in place or in their personal file.
#[track_caller]
fn check_nothing_is_lost(sandbox: &Sandbox, before: &Tree) {
    assert_eq!(sandbox.home_json(SETTINGS)["theme"], "dark");
    assert!(sandbox.get(".codex/config.toml").starts_with(home::OWN_CONFIG));
    let (live, original) = (sandbox.tree(), &before[Path::new(".codex/AGENTS.md")]);
    let places = [".codex/AGENTS.md", ".config/harness/personal.codex.md"];
    assert!(places.iter().any(|place| live.get(Path::new(place)) == Some(original)));
}

fn small_home() -> Sandbox {
    let sandbox = home::lived_in();
    sandbox.write_user_config("catalog = false\nruntimes = [\"claude-code\", \"codex\"]");
    sandbox
}

pub(crate) fn faulty(sandbox: &Sandbox, arguments: &str, fault: &str, at: usize) -> Command {
    static LIBRARY: OnceLock<PathBuf> = OnceLock::new();
    let library = LIBRARY.get_or_init(|| {
        let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fault.so");
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sync/fault.c");
        run(Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(&library), "")
            .expect(0);
        library
    });
    let mut command = sandbox.command(arguments);
    command.env("LD_PRELOAD", library).env("FAULT", fault).env("FAULT_AT", at.to_string());
    command
}

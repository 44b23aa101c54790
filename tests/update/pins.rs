//! The pinned copy in a team's hands: edited, formatted, merged, ignored and removed.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{PINS, RULE, pinned, rule, source};
use crate::support::run;

#[test]
fn every_byte_and_mode_survives_a_formatter() {
    let source = source();
    let files: [(&str, &[u8]); 5] = [
        ("logo.png", b"\x89PNG\r\n\0\xff"),
        ("crlf.txt", b"one\r\ntwo\r"),
        ("empty.txt", b""),
        (
            "odd é.md",
            "a  \n\n\tb\u{202e}\u{e0041}\n```\n<<<<<<< HEAD\n```\n| c\n{\"file\":\"x\"}\n\"d\""
                .as_bytes(),
        ),
        ("run.sh", b"#!/bin/sh\n"),
    ];
    source.write_runnable("primitives/skills/ship/run.sh", "");
    for (name, bytes) in files {
        source.write(format!("primitives/skills/ship/{name}"), bytes);
    }
    let project = pinned(source.commit_tree());
    let pins = project.read(PINS);
    assert!(
        pins.contains("\n| text = \"Never force-push.\"\n") && pins.contains(r"\u202e"),
        "{pins}"
    );
    assert!(pins.lines().all(|line| line.trim_end() == line));

    project.write(PINS, format!("\u{feff}{}", pins.trim_end().replace('\n', " \r\n\r\n")));
    project.leaves_alone("generate --check", 0);
    project.leaves_alone("update", 0);
    let folder = project.root.join(".agents/skills/ship");
    for (name, bytes) in files {
        assert_eq!(fs::read(folder.join(name)).unwrap(), bytes, "{name}");
        let mode = folder.join(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o100 != 0, name == "run.sh", "{name}");
    }
}

#[test]
fn an_edited_copy_is_an_error_and_the_last_build_stays_in_force() {
    let source = source();
    let project = pinned(&source);
    let pins = project.read(PINS);
    for edited in [
        pins.replace("\"deny\"", "\"warn\""),
        pins.replace(&source.tip(), &"0".repeat(40)),
        pins.replace(RULE, "../../escaped.toml"),
        format!("{pins}{{\"file\":\"primitives/mcp/a.toml\"}}\n| command = 'a'\n"),
        format!("{pins}# a note\n"),
        pins[..pins.len() - 20].to_owned(),
    ] {
        project.write(PINS, edited);
        for command in ["generate", "generate --check", "update", "update --check"] {
            project.leaves_alone(command, 1).says("edited-pin").says("harness update --force");
        }
    }
    project.before_shell("codex", "git push -f").decides("deny").says("Never force-push");
    project.before_shell("codex", "touch a").decides("none");
    project.run("doctor").expect(1).says(PINS);
    project.run("update --force").expect(0);
    assert_eq!(project.read(PINS), pins);
}

#[test]
fn an_update_or_either_side_resolves_a_merge_conflict() {
    let source = source();
    let project = pinned(&source);
    project.git("init -b main").commit_tree().git("branch other");
    for (branch, text) in [("other", "One."), ("main", "Two.")] {
        source.write("primitives/rules/a.toml", rule(text)).commit_tree();
        project.git(&format!("switch {branch}")).update_pins().commit_tree();
    }
    let wanted = project.read(PINS);
    let mut merge = project.program("git");
    merge.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "merge", "other"]);
    run(&mut merge, "").expect(1);
    project.leaves_alone("generate", 1).says("merge conflict").says("harness update");
    assert_eq!(project.update_pins().read(PINS), wanted);
    assert!(
        project.git("checkout --theirs harness.pins").generate().read("AGENTS.md").contains("One.")
    );
}

#[test]
fn removing_an_include_removes_its_copy_and_its_rules() {
    let source = source();
    for command in ["generate", "update"] {
        let project = pinned(&source);
        project
            .write("harness.toml", "catalog = false")
            .leaves_alone("generate --check", 1)
            .says(PINS);
        project.run(command).expect(0);
        assert!(!project.has(PINS) && !project.generate().has("AGENTS.md"));
        project.leaves_alone("update --check", 0).says("nothing to update");
    }
}

#[test]
fn pins_that_a_clone_would_lack_are_reported() {
    let project = pinned(&source());
    project.write(".gitignore", "*.pins").run("generate").says("git ignores `harness.pins`");

    project.write("../elsewhere", project.read(PINS)).link(PINS, "../elsewhere");
    for command in ["generate", "update --force"] {
        project.leaves_alone(command, 1).says("leads out of the project");
    }
}

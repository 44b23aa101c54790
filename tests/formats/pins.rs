//! The pinned copies of git includes.

use std::fs;

use crate::support::Sandbox;

#[test]
fn pins_open_with_no_source_and_a_newer_format_is_left_alone() {
    let project = Sandbox::of(&["1/pins.toml"]);
    project.generate().before_shell("codex", "git push -f").decides("deny");
    let copy = |name: &str| fs::read(project.root.join(".agents/skills/ship").join(name)).unwrap();
    assert_eq!(copy("logo.png"), b"\x89PNG\0");
    assert_eq!(copy("ship.sh"), b"#!/bin/sh\n\techo shipped \n");

    let newer = project.replace("harness.pins", "pins\":1", "pins\":2").read("harness.pins");
    for command in ["generate", "update --force"] {
        project.run(command).expect(1).says("upgrade `harness`");
    }
    assert_eq!(project.read("harness.pins"), newer);
}

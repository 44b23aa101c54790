//! The pages that start from a repository or a home in which nothing of ours is yet.

use std::fs;

use toml_edit::DocumentMut;

use crate::manual::in_repository;
use crate::manual::reader::Reader;
use crate::support::snapshot;

const INSTRUCTIONS: &str = "## Style\n\nKeep functions short.\n";

pub(super) fn enforce(reader: &mut Reader) {
    reader.write("AGENTS.md", "Never run `terraform apply`. Use `terraform plan`.\n");
    reader.follow_to_end();
    reader.sandbox().before_shell("codex", "terraform apply").says("Never run `terraform apply`.");
}

pub(super) fn import(reader: &mut Reader) {
    reader.write("CLAUDE.md", INSTRUCTIONS);
    reader.follow_to_end();
    reader.run("harness uninstall --project");
    let left = Vec::from_iter(snapshot(&reader.sandbox().root).into_keys());
    assert_eq!(
        left,
        [".harness/imported.json", "CLAUDE.md", "harness.toml", "primitives/rules/style.toml"]
    );
    assert_eq!(reader.sandbox().read("CLAUDE.md"), INSTRUCTIONS);
}

pub(super) fn sync(reader: &mut Reader) {
    reader.run("mkdir ~/.claude");
    reader.follow_to_end();
    reader.run("cat ~/.claude/rules/harness.md").says("Ada Example");
}

pub(super) fn doctor(reader: &mut Reader) {
    reader.terminal.install_stand_in("codex");
    reader.run("mkdir ~/.claude ~/.codex && harness sync");
    let home = reader.sandbox().home.clone();
    reader.let_stand("/home/you", home.to_str().unwrap());
    let report = reader.terminal.run("harness doctor");
    reader.shows(&report.expect(1).stdout);
}

pub(super) fn rust(reader: &mut Reader) {
    reader.write("Cargo.toml", "[package]\nname = 'app'\nedition = '2024'\n");
    reader.write("../harness/Cargo.toml", "[package]\nname = 'harness'\n");
    reader.run("harness init --path ../harness");
    let [shown, written] = [reader.follow_one(), reader.sandbox().read("agent-rules/Cargo.toml")]
        .map(|manifest| manifest.parse::<DocumentMut>().unwrap());
    for section in ["dependencies", "build-dependencies"] {
        assert_eq!(shown[section].to_string(), written[section].to_string());
    }

    let primitives = reader.follow_to("fn no_dbg").follow_one();
    reader.write("agent-rules/src/lib.rs", primitives).run("harness generate");
    reader.run("cat AGENTS.md").says("Never leave `dbg!`").says("Lead with the conclusion.");

    // Only Cargo can bring a pack in, as tests/cargo has it do. Here the names are held to that pack.
    let settings = reader.follow_to("packs = ").take();
    let lint = reader.write("harness.toml", &settings).terminal.run("harness lint");
    lint.says("unknown-pack").never_says("unknown-key");
    reader.write("harness.toml", "");
    let settings = settings.parse::<DocumentMut>().unwrap();
    let first = |key: &str| settings[key][0].as_str().unwrap();
    let manifest = fs::read_to_string(in_repository("examples/pack/Cargo.toml")).unwrap();
    assert!(manifest.contains(&format!("name = \"{}\"", first("packs"))));
    reader.copy("examples/pack", "../pack");
    let rule = reader.run(&format!("(cd ../pack && harness why {})", first("disable")));
    rule.says("src/lib.rs");
}

//! `harness init` leaves a project that builds and generates, and whose own crates work as before.

use crate::bench::{Bench, NO_DBG, toml_rule};
use crate::support::run;

const HELLO: &str = "fn main() { println!(\"their own program\"); }\n";

fn package(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n")
}

#[test]
fn a_package_gains_a_rules_crate_and_no_dependency_and_a_second_run_changes_nothing() {
    let bench = Bench::empty();
    bench.will_build("fresh").write("Cargo.toml", package("fresh")).write("src/main.rs", HELLO);
    bench.write("fuzz/Cargo.toml", package("fresh-fuzz")).write("fuzz/src/lib.rs", "");
    bench.run("init").expect(0).says("agent-rules/Cargo.toml").says("`default-run`");
    let initialised = bench.files(".");
    for folder in [".", "agent-rules"] {
        run(bench.command("init").current_dir(bench.root.join(folder)), "").expect(0);
        assert_eq!(bench.files("."), initialised);
    }

    bench.append("agent-rules/src/main.rs", NO_DBG);
    bench.build().run("generate --check").expect(0);
    bench.trust().before_write("a.rs", "dbg!(x)").decides("deny").says("`no-dbg`");
    bench.cargo("run -q").expect(0).says("their own program");
    bench.cargo("tree -p fresh").expect(0).never_says("harness v");
    bench.cargo("package -p fresh --allow-dirty").expect(0);
    let packaged = bench.cargo("package -p fresh --allow-dirty --list");
    packaged.expect(0).says("src/main.rs").never_says("AGENTS.md").never_says("harness.toml");
    bench.cargo("metadata --no-deps --manifest-path fuzz/Cargo.toml").expect(0);

    // The settings that name the crate are themselves the mistake.
    bench.append("harness.toml", "[");
    bench.cargo("check").expect(101).says("--> agent-rules/src/main.rs").says("harness.toml:");
}

#[test]
fn a_member_sets_up_its_whole_workspace() {
    let bench = Bench::empty();
    bench.will_build("member").will_build("project-agent-rules");
    let workspace = "[workspace]\nresolver = \"3\"\nmembers = [\n    \"crates/*\",\n]\n";
    bench.write("Cargo.toml", workspace).write("crates/member/Cargo.toml", package("member"));
    bench.write("crates/member/src/main.rs", HELLO);
    run(bench.command("init").current_dir(bench.root.join("crates/member")), "").expect(0);
    assert!(bench.read("Cargo.toml").contains("\"crates/*\",\n    \"agent-rules\",\n]"));
    assert!(!bench.has("crates/member/harness.toml"));

    bench.write("primitives/rules/ours.toml", toml_rule("Our own rule."));
    bench.build();
    assert!(bench.read("AGENTS.md").contains("Our own rule."));
    bench.cargo("run -q").expect(0).says("their own program");
}

#[test]
fn a_new_pack_reaches_a_crate_that_lists_it() {
    let bench = Bench::consumer("pack-user", "");
    bench.will_build("fresh-pack").cargo("new --vcs none --lib ../fresh-pack").expect(0);
    let mut init = bench.command("init --pack");
    run(init.current_dir(bench.root.join("../fresh-pack")), "").expect(0);
    bench.write("../fresh-pack/primitives/rules/shared.toml", toml_rule("From the pack."));

    bench.append("Cargo.toml", "fresh-pack = { path = \"../fresh-pack\" }\n");
    bench.append("harness.toml", "packs = [\"fresh-pack\"]\n").build();
    assert!(bench.read("AGENTS.md").contains("From the pack."));
    assert!(!bench.has("../fresh-pack/AGENTS.md") && !bench.has("../fresh-pack/src/main.rs"));
}

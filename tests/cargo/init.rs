//! `harness init` leaves a crate that builds and generates.

use crate::bench::{Bench, NO_DBG, toml_rule};

fn new_crate(arguments: &str, name: &str) -> Bench {
    let bench = Bench::empty();
    bench.will_build(name).cargo(&format!("init --vcs none --name {name} {arguments}")).expect(0);
    bench
}

#[test]
fn a_new_library_gets_a_binary_and_a_second_run_changes_nothing() {
    let bench = new_crate("--lib", "fresh-library");
    let library = bench.read("src/lib.rs");
    bench.run("init").expect(0).says("run `cargo build`");
    assert_eq!(bench.read("src/lib.rs"), library);
    let initialised = bench.files(".");
    bench.run("init").expect(0);
    assert_eq!(bench.files("."), initialised);

    bench.write("src/lib.rs", NO_DBG);
    bench.build().run("generate --check").expect(0);
    bench.trust().before_write("a.rs", "dbg!(x)").decides("deny").says("`no-dbg`");
}

#[test]
fn a_new_binary_becomes_the_command_line() {
    let bench = new_crate("--bin", "fresh-binary");
    bench.run("init").expect(0);
    bench.build().cargo("run -q -- generate --check").expect(0).says("up to date");
}

#[test]
fn an_application_keeps_its_own_main_and_build_script() {
    let bench = new_crate("--bin", "application");
    let own = "fn main() {}\n";
    bench.write("build.rs", own).write("src/main.rs", own);
    bench.run("init").expect(0).says("add `harness::build();`").says("run `harness generate`");
    assert_eq!([bench.read("build.rs"), bench.read("src/main.rs")], [own, own]);
    bench.generate().write("primitives/rules/ours.toml", toml_rule("Our own rule."));

    bench.replace("build.rs", "{}", "{ harness::build(); }").build();
    assert!(bench.read("AGENTS.md").contains("Our own rule."));
}

#[test]
fn a_crate_that_turned_its_build_script_off_is_told_so() {
    let bench = new_crate("--lib", "scriptless");
    bench.replace("Cargo.toml", "[package]\n", "[package]\nbuild = false\n");
    bench.run("init").expect(0).says("`build = false`").says("run `harness generate`");
    assert!(bench.generate().has("AGENTS.md"));
}

#[test]
fn a_new_pack_reaches_a_crate_that_lists_it() {
    let bench = Bench::consumer("pack-user", "");
    bench.will_build("fresh-pack").cargo("new --vcs none --lib ../fresh-pack").expect(0);
    let mut init = bench.command("init --pack");
    crate::support::run(init.current_dir(bench.root.join("../fresh-pack")), "").expect(0);
    bench.write("../fresh-pack/primitives/rules/shared.toml", toml_rule("From the pack."));

    bench.append("Cargo.toml", "fresh-pack = { path = \"../fresh-pack\" }\n");
    bench.append("harness.toml", "packs = [\"fresh-pack\"]\n").build();
    assert!(bench.read("AGENTS.md").contains("From the pack."));
    assert!(!bench.has("../fresh-pack/AGENTS.md") && !bench.has("../fresh-pack/src/main.rs"));
}

//! The pack and the consumer under `examples/`.

use std::fs;
use std::path::Path;

use crate::bench::{Bench, CHECKOUT, NO_DBG, toml_rule};
use crate::support::snapshot;

/// The consumer as the project, with the pack beside it.
fn examples() -> Bench {
    let bench = Bench::empty();
    for (example, folder) in [("consumer", "."), ("pack", "../pack")] {
        let source = Path::new(CHECKOUT).join("examples").join(example);
        // Named one by one, as somebody may have built the example where it lies.
        for name in ["Cargo.toml", "build.rs", "harness.toml"] {
            bench.write(format!("{folder}/{name}"), fs::read(source.join(name)).unwrap());
        }
        for name in ["src", "primitives"] {
            for (path, bytes) in snapshot(&source.join(name)) {
                bench.write(format!("{folder}/{name}/{path}"), bytes);
            }
        }
        bench.replace(&format!("{folder}/Cargo.toml"), "\"../..\"", &format!("{CHECKOUT:?}"));
    }
    bench.will_build("consumer").will_build("house-rules");
    bench
}

#[test]
fn a_packs_primitives_are_projected_and_enforced_and_the_lock_file_stands_in_for_it() {
    let bench = examples();
    let target =
        "title = 'Acme'\noutput = { each = 'instructions', template = 't.tera', path = 'ACME.md' }";
    bench.write("../pack/templates/acme/runtime.toml", target);
    bench.write("../pack/templates/acme/t.tera", "{{ rules | length }} rules");
    bench.replace("harness.toml", "runtimes = [", "runtimes = [\"acme\", ");
    let pack = bench.files("../pack");
    bench.build().trust();
    assert_eq!(bench.files("../pack"), pack);
    for text in ["Never force-push.", "Never publish by hand", "Never leave `dbg!`"] {
        assert!(bench.read("AGENTS.md").contains(text), "{text}");
    }
    assert_eq!(
        bench.read(".claude/skills/release/checklist.md"),
        bench.read("../pack/primitives/skills/release/checklist.md")
    );
    assert!(bench.read("ACME.md").ends_with(" rules\n"));
    bench.before_shell("codex", "git push -f").decides("deny").says("`no-force-push`");
    bench.before_shell("codex", "cargo publish").decides("deny").says("`no-publish`");
    bench.before_write("Cargo.lock", "").decides("deny").says("`lockfile`");
    bench.before_write("notes.txt", "").decides("none");
    let code = "fn f() {\n    g().unwrap();\n    unsafe { h() }\n}\n";
    bench.before_write("src/a.rs", code).decides("deny").says("src/a.rs:2").says("src/a.rs:3");
    bench
        .cargo("test --lib -p consumer -p house-rules")
        .expect(0)
        .says("no_publish_fires_2 ... ok");

    let built = bench.files(".");
    bench.remove("../pack").remove("AGENTS.md").remove(".claude/skills").generate();
    assert!(bench.files(".") == built, "the stock binary wrote other bytes");
}

#[test]
fn a_renamed_pack_can_be_overridden_disabled_and_edited() {
    let bench = examples();
    let says = |text| bench.read("AGENTS.md").contains(text);
    bench.replace("Cargo.toml", "house-rules = {", "team-style = { package = \"house-rules\",");
    bench.write("primitives/rules/no-force-push.toml", toml_rule("Force-push with care."));
    bench.cargo("check").expect(101).says("[duplicate-id]").says("<house-rules>/primitives");

    bench.append("primitives/rules/no-force-push.toml", "overrides = true\n");
    bench.replace("harness.toml", "disable = [", "disable = [\"rules/no-publish\", ").build();
    assert!(says("Force-push with care.") && !says("Never force-push.") && !says("Never publish"));
    bench.trust().before_write("Cargo.lock", "").decides("deny").says("`lockfile`");
    bench.before_shell("codex", "cargo publish").expect(0).never_says("no-publish");

    bench.write("../pack/primitives/rules/added.toml", toml_rule("Added to the pack."));
    bench.cargo("check").expect(0);
    assert!(says("Added to the pack."));

    bench.replace("harness.toml", "house-rules", "house-rule");
    bench.cargo("check").expect(101).says("[unknown-pack]").says("did you mean `house-rules`");
}

#[test]
fn a_pack_that_does_not_parse_takes_no_rule_from_its_dependents() {
    let bench = examples();
    bench.remove("primitives/rules/lockfile.toml").cargo("check").expect(0);
    let lock = bench.read("harness.lock");
    bench.append("../pack/src/lib.rs", "const A: u8 = ;\n");
    bench.cargo("check --keep-going").expect(101).says("src/lib.rs:");
    assert!(bench.read("harness.lock") == lock, "a failed build changed the lock file");
}

#[test]
fn a_pack_whose_functions_need_another_copy_of_harness_is_refused() {
    let bench = Bench::consumer("two-copies", "");
    bench.package("../other", "other").write("../other/harness.toml", "pack = true\n");
    bench.replace("../other/Cargo.toml", "[package]\n", "[package]\nlinks = \"other\"\n");
    // A second copy would be a cold build, so the pack's script only says what that copy would.
    let claim =
        "harness::build(); println!(\"cargo::metadata=harness_pack_source=/another/copy\");";
    bench
        .replace("../other/build.rs", "harness::build();", claim)
        .write("../other/src/lib.rs", NO_DBG);
    bench.append("Cargo.toml", "other = { path = \"../other\" }\n");
    bench.append("harness.toml", "packs = [\"other\"]\n");
    bench.cargo("check").expect(101).says("from /another/copy").says(CHECKOUT).says("`[patch]`");
}

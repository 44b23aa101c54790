//! The examples of the last release, unchanged, on today's crates.
//!
//! Each file in `released/` maps one example's paths to their text, so these tests need no git history.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::bench::{Bench, CHECKOUT};

impl Bench {
    fn unpack(&self, example: &str, folder: &str) -> &Bench {
        let copy = Path::new(CHECKOUT).join(format!("tests/cargo/released/{example}.toml"));
        let files: BTreeMap<String, String> =
            toml::from_str(&fs::read_to_string(copy).unwrap()).unwrap();
        for (path, text) in files {
            let text = text.replace("path = \"../..\"", &format!("path = {CHECKOUT:?}"));
            self.write(format!("{folder}/{path}"), text);
        }
        self
    }
}

#[test]
fn the_released_consumer_and_its_pack_build_enforce_and_pass_their_examples() {
    let bench = Bench::empty();
    bench.unpack("consumer", ".").will_build("consumer");
    bench.unpack("pack", "../pack").will_build("house-rules");
    bench.build().trust();
    for text in ["Never force-push.", "Never publish by hand", "Never write `unsafe`."] {
        assert!(bench.read("AGENTS.md").contains(text), "{text}");
    }
    bench.cargo("run -q -- generate --check").expect(0);

    bench.before_write("src/a.rs", "dbg!(x);").decides("deny").says("`no-dbg`");
    bench.before_write("migrations/2.sql", "DROP TABLE users;").decides("ask");
    bench.before_write("Cargo.lock", "").decides("deny").says("`lockfile`");
    bench.before_shell("codex", "cargo publish").decides("deny").says("`no-publish`");
    bench.before_shell("codex", "git push -f").decides("deny").says("`no-force-push`");
    bench.before_write("src/a.rs", "fn f() {}").decides("none");

    let examples = bench.cargo("test --lib -p consumer -p house-rules");
    examples.expect(0).says("no_dbg_fires_2 ... ok").says("no_publish_quiet_2 ... ok");
}

/// Only checked: a build would compile the servers and PostgreSQL's client a second time.
#[test]
fn the_released_support_desk_passes_the_build_step_and_the_type_check() {
    let bench = Bench::empty();
    bench.unpack("support-desk", ".").will_build("support-desk");
    bench.cargo("check").expect(0).never_says("warning");
    bench.run("catalog").expect(0).says("payment");
    assert!(bench.read(".mcp.json").contains("harness"));
}

#[test]
fn the_released_detectors_of_the_corpus_have_no_finding() {
    Bench::empty().unpack("ruleprobe", ".").run("lint").expect(0).says("0 errors, 0 warnings");
}

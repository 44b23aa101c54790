//! Wherever a crate declares a primitive, the build finds it.

use std::collections::BTreeSet;

use crate::bench::{BARE, Bench, MAIN, NO_DBG, rust_rule};
use crate::support::NO_FORCE_PUSH;

#[test]
fn the_documented_crate_builds_without_a_warning_and_generate_writes_the_same_bytes() {
    let conclusion_first = r#"
/// Lead with the conclusion.
#[harness::rule(opt_out = "tone cannot be read off a transcript")]
struct ConclusionFirst;
"#;
    let bench = Bench::consumer("documented", &format!("{NO_DBG}{conclusion_first}"));
    let settings = "runtimes = [\"claude-code\", \"codex\"]\ndisable = [\"rules/conciseness\"]\n\
                    [stances]\nautonomy = \"execute\"\n";
    bench.write("harness.toml", settings);
    bench.write("primitives/rules/no-force-push.toml", NO_FORCE_PUSH);
    let sources = bench.replace("Cargo.toml", "\"rules\"", "\"runtime\"").files(".");

    bench.build();
    for text in ["Never leave `dbg!`", "Lead with the conclusion.", "Never force-push."] {
        assert!(bench.read("AGENTS.md").contains(text), "{text}");
    }
    bench.cargo("run -q -- generate --check").expect(0);
    bench.trust().before_write("a.rs", "dbg!(x)").decides("deny").says("`no-dbg`");

    let mut built = bench.remove("target").files(".");
    built.keys().filter(|path| !sources.contains_key(*path)).for_each(|path| {
        bench.remove(path);
    });
    bench.generate();
    built.retain(|path, bytes| *bytes != bench.read(path).into_bytes());
    assert_eq!(Vec::from_iter(built.keys()), [""; 0]);
}

#[test]
fn every_kind_of_module_and_import_is_followed_in_an_older_edition() {
    let library = r#"
#![forbid(unsafe_code)]
use harness::{rule, rule as renamed};

mod flat;
mod folder;
#[path = "../elsewhere/named.rs"]
mod named;
mod inline {
    use super::*;
    mod inner;

    /// Obey Inherited.
    #[rule(opt_out = "taste")]
    struct Inherited;
}

/// Obey Imported.
#[rule(enforce = "deny")]
fn imported(event: &harness::Event) -> bool {
    event.written_text().any(|text| text == "imported")
}

/// Obey Renamed.
#[renamed(opt_out = "taste")]
struct Renamed;
"#;
    let bench = Bench::consumer("modules", library);
    bench.replace("Cargo.toml", "2024", "2021");
    bench
        .write("src/flat.rs", "mod nested;")
        .write("src/flat/nested.rs", rust_rule("Nested"))
        .write("src/folder/mod.rs", rust_rule("Folder"))
        .write("src/inline/inner.rs", rust_rule("Inner"))
        .write("elsewhere/named.rs", rust_rule("Named") + "mod beside;")
        .write("elsewhere/beside.rs", rust_rule("Beside"))
        .write("src/main.rs", format!("#![forbid(unsafe_code)]\n{NO_DBG}{MAIN}"));

    let instructions = bench.build().read("AGENTS.md");
    for name in ["Inherited", "Imported", "Renamed", "Nested", "Folder", "Inner", "Named", "Beside"]
    {
        assert!(instructions.contains(&format!("Obey {name}.")), "{name} in:\n{instructions}");
    }
    bench.trust().before_write("a.rs", "imported").decides("deny").says("`imported`");
    bench.before_write("a.rs", "dbg!(x)").decides("deny").says("`no-dbg`");

    bench.replace("elsewhere/beside.rs", "Obey", "Heed").cargo("check").expect(0);
    assert!(bench.read("AGENTS.md").contains("Heed Beside."));
}

#[test]
fn a_workspace_member_is_a_project_of_its_own_or_the_crate_of_the_one_above() {
    let bench = Bench::empty();
    bench.write("Cargo.toml", "[workspace]\nmembers = [\"tools/rules\"]\nresolver = \"3\"\n");
    bench.package("tools/rules", "member");
    bench.write("tools/rules/src/lib.rs", NO_DBG).write("tools/rules/src/main.rs", MAIN);
    bench.cargo("check").expect(0).says("run `harness init`");

    bench.write("harness.toml", BARE);
    bench.cargo("check").expect(0).says("`crate = \"tools/rules\"`");
    assert!(!bench.has("AGENTS.md"));

    bench.append("harness.toml", "crate = \"tools/rules\"\n").build();
    assert!(bench.read("AGENTS.md").contains("`dbg!`") && !bench.has("tools/rules/AGENTS.md"));
    bench.run("generate --check").expect(0);
    bench.trust().before_write("a.rs", "dbg!(x)").decides("deny").says("`no-dbg`");

    bench.remove("harness.toml").write("tools/rules/harness.toml", BARE);
    bench.build();
    assert!(bench.read("tools/rules/AGENTS.md").contains("`dbg!`"));
}

#[test]
fn the_hook_runs_the_binary_that_calls_the_macro_and_not_one_that_mentions_it() {
    let mention = "//! The hook's binary calls `harness::main!()`.\n";
    let bench = Bench::consumer("several-binaries", &format!("{mention}{NO_DBG}"));
    bench.write("src/bin/several-binaries-app.rs", format!("{mention}fn main() {{}}"));
    assert!(bench.generate().read("harness.lock").contains(r#""name":"several-binaries""#));

    bench.write("src/main.rs", "fn main() {}");
    bench.run("lint").expect(0).says("missing-binary");
}

#[test]
fn a_crate_of_rules_has_at_most_fifty_crates_and_resolves_beside_any_sqlite() {
    let bench = Bench::consumer("counted", "");
    let tree = bench.cargo("tree --edges normal,build --prefix none");
    let lines = tree.expect(0).stdout.lines();
    let crates: BTreeSet<&str> = lines.map(|line| line.trim_end_matches(" (*)")).collect();
    assert!(crates.iter().any(|name| name.starts_with("tera ")), "{crates:#?}");
    assert!(crates.len() <= 50, "{crates:#?}");

    // Only one package of a workspace may link a native library.
    let sqlite = "[package]\nname = \"their-sqlite\"\nedition = \"2024\"\nlinks = \"sqlite3\"\n";
    bench
        .write("sqlite/Cargo.toml", sqlite)
        .write("sqlite/build.rs", "")
        .write("sqlite/src/lib.rs", "");
    bench.append("Cargo.toml", "their-sqlite = { path = \"sqlite\" }\n").cargo("tree").expect(0);
}

//! A mistake fails the build, says where it is and how to mend it, and changes no file.

use crate::bench::{Bench, MAIN, NO_DBG, rust_rule};
use crate::support::{NO_FORCE_PUSH, Run};

/// The file and line of each error that an editor would underline, with its message.
fn errors(build: &Run) -> Vec<(String, String)> {
    let lines =
        build.stdout.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let errors = lines.filter(|line| line["message"]["level"] == "error").filter_map(|line| {
        let (span, text) = (line["message"]["spans"].get(0)?, line["message"]["message"].as_str()?);
        Some((format!("{}:{}", span["file_name"].as_str()?, span["line_start"]), text.to_owned()))
    });
    errors.collect()
}

#[test]
fn one_build_reports_every_finding_as_lint_does_and_writes_nothing() {
    let library = "/// Text.\n#[harness::rule(opt_out = \"taste\", skill = \"nowhere\")]\nstruct A;\n\
                   /// Text.\n#[harness::rule]\nstruct B;\n";
    let bench = Bench::consumer("mistaken", library);
    bench.replace("harness.toml", "codex", "codx");
    bench
        .write("primitives/rules/bare.toml", "text = \"Text.\"\n")
        .write("primitives/rules/named.toml", "text = \"Text.\"\ndetector = \"absent\"\n")
        .write("primitives/rules/push.toml", NO_FORCE_PUSH.replace("git push -f", "git pull"));
    let before = bench.files(".");

    let (build, lint) = (bench.cargo("build --message-format=json"), bench.run("lint"));
    build.expect(101);
    lint.expect(1).says("6 errors");
    let expected = [
        ("src/lib.rs:3", "unknown-runtime", "harness.toml:1"),
        ("src/lib.rs:3", "rule-without-detector", "primitives/rules/bare.toml:1"),
        ("src/lib.rs:3", "unknown-detector", "primitives/rules/named.toml:2"),
        ("src/lib.rs:3", "failing-example", "primitives/rules/push.toml:7"),
        ("src/lib.rs:2", "unknown-skill", ""),
        ("src/lib.rs:6", "rule-without-detector", ""),
    ];
    let errors = errors(&build);
    assert_eq!(errors.len(), expected.len(), "{errors:#?}");
    for ((span, error), (at, name, place)) in errors.iter().zip(expected) {
        assert!(span == at && error.starts_with(&format!("[{name}] {place}")), "{span}: {error}");
        lint.says(name).says(place).says(error.split_once("help: ").expect(error).1);
    }

    // With no item in the library, `main!` reports them; and with no macro at all, the build script.
    bench.write("src/lib.rs", "");
    bench.cargo("build").expect(101).says("--> src/main.rs:1");
    bench
        .remove("src/main.rs")
        .cargo("build")
        .expect(101)
        .says("error: mistaken@0.1.0: harness.toml:1");
    bench.write("src/lib.rs", library).write("src/main.rs", MAIN);
    assert_eq!(bench.files("."), before);
}

#[test]
fn a_mistake_in_rust_is_left_to_the_compiler_and_drops_no_rule() {
    let bench = Bench::consumer("misspelt", "mod rules;\n");
    bench.write("src/rules.rs", NO_DBG);
    bench.append(
        "src/rules.rs",
        "#[harness::detector]\nfn never(_: &harness::Event) -> bool { false }\n",
    );
    bench.write("primitives/rules/named.toml", "text = \"Text.\"\ndetector = \"never\"\n");
    let lock = bench.build().read("harness.lock");

    bench.replace("src/rules.rs", "\"deny\"", "\"denny\"");
    bench.cargo("check").expect(101).says("--> src/rules.rs:3:27").says("1 previous error");
    assert_eq!(bench.read("harness.lock"), lock);

    bench.write("src/rules.rs", format!("{NO_DBG}const A: u8 = ;\n"));
    bench.cargo("check").expect(101).says("1 previous error").never_says("unknown-detector");
    bench.run("lint").expect(1).says("invalid-syntax").never_says("unknown-detector");
    assert_eq!(bench.read("harness.lock"), lock);

    // This file never says `harness`, yet the rule cannot be reached without it.
    bench.write("src/rules.rs", NO_DBG).write("src/lib.rs", "mod rules;\nconst A: u8 = ;\n");
    bench.cargo("check").expect(101).says("1 previous error").never_says("did not see");
    assert_eq!(bench.read("harness.lock"), lock);
}

#[test]
fn a_wrong_example_of_a_rust_detector_fails_its_own_test() {
    let examples = r#"fires = [{ path = "a.rs", content = "dbg!(x)" }, "ls"], quiet = ["ls", "echo 'dbg!(x)' > a.rs"]"#;
    let bench =
        Bench::consumer("examples-as-tests", &NO_DBG.replace("enforce = \"deny\"", examples));
    bench
        .cargo("test --lib")
        .expect(101)
        .says("no_dbg_fires_1 ... ok")
        .says("no_dbg_fires_2 ... FAILED")
        .says("no_dbg_quiet_1 ... ok")
        .says("no_dbg_quiet_2 ... FAILED")
        .says("[failing-example] the detector does not fire on its `fires` example ls;");
}

#[test]
fn an_item_that_builds_could_disagree_about_or_miss_is_refused() {
    let conditional = format!(
        "#[cfg(unix)]\n{}#[cfg(test)]\nmod tests {{\n{}}}\nmod gated;\n",
        rust_rule("OnItem"),
        rust_rule("InModule")
    );
    let bench = Bench::consumer("refused", &conditional);
    bench.write("src/gated.rs", format!("#![cfg(windows)]\n{}", rust_rule("InFile")));
    let check = bench.cargo("check");
    for id in ["on-item", "in-module", "in-file"] {
        check.expect(101).says("--> src/main.rs").says(&format!("`rules/{id}` is under a `cfg`"));
    }

    let hidden = format!(
        "macro_rules! make {{ () => {{\n{}}} }}\nmake!();\npub fn outer() {{\n{}}}\n\
         /// Text.\n#[cfg_attr(unix, harness::rule(opt_out = \"taste\"))]\nstruct ByCfgAttr;\n",
        rust_rule("ByMacro"),
        rust_rule("InFunction")
    );
    bench.write("src/lib.rs", hidden);
    let check = bench.cargo("check");
    for id in ["by-macro", "in-function", "by-cfg-attr"] {
        check.expect(101).says(&format!("[unsupported-item] the build did not see `rules/{id}`"));
    }
    check.says("3 previous errors");
}

#[test]
fn a_crate_whose_rust_would_go_unread_is_refused() {
    let bench = Bench::consumer("unread", &rust_rule("Lost"));
    let renamed = "[target.'cfg(unix)'.build-dependencies]";
    bench.replace("Cargo.toml", "[build-dependencies]", renamed);
    bench.cargo("check").expect(101).says("`[build-dependencies]`");
    assert!(!bench.has("harness.lock"));
}

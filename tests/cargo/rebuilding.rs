//! When the build step runs again, and what it may write when it does.

use crate::bench::{Bench, rust_rule, toml_rule};
use crate::support::{NO_FORCE_PUSH, run};

/// Asserts that the build step runs once more, and then rests.
#[track_caller]
fn reruns_once(bench: &Bench) {
    let runs = || {
        let check = bench.cargo("check --lib --verbose");
        let is_ours = |line: &&str| line.contains("Running") && line.contains("/watched-");
        check.expect(0).stderr.lines().filter(is_ours).any(|line| line.ends_with("script-build`"))
    };
    assert!(runs(), "the change went unseen");
    assert!(!runs(), "an unchanged tree ran the build step");
}

#[test]
fn the_build_step_reruns_on_each_change_and_on_nothing_else() {
    let bench = Bench::consumer("watched", &rust_rule("Rust"));
    let says = |text| bench.read("AGENTS.md").contains(text);
    reruns_once(&bench);

    bench.write("notes.txt", "no input");
    bench.cargo("check --lib --verbose").expect(0).says("Fresh watched");

    bench.write("primitives/rules/first.toml", toml_rule("The very first."));
    reruns_once(&bench);
    assert!(says("The very first."));

    reruns_once(bench.replace("primitives/rules/first.toml", "very", "edited"));
    assert!(says("The edited first."));

    bench.write("primitives/rules/second.toml", NO_FORCE_PUSH);
    reruns_once(&bench);
    assert!(says("Never force-push."));

    reruns_once(bench.remove("primitives/rules/first.toml"));
    assert!(!says("first"));

    reruns_once(bench.remove("primitives"));
    assert!(!says("Never force-push."));

    reruns_once(bench.replace("src/lib.rs", "Obey", "Heed"));
    reruns_once(bench.remove("AGENTS.md"));
    assert!(says("Heed Rust."));

    reruns_once(bench.remove("harness.lock"));
    assert!(bench.has("harness.lock"));

    bench.write("../house/primitives/rules/shared.toml", toml_rule("Shared."));
    bench.write("harness.toml", format!("include = '../house'\n{}", bench.read("harness.toml")));
    reruns_once(&bench);
    reruns_once(bench.replace("../house/primitives/rules/shared.toml", "Shared", "Common"));
    assert!(says("Common."));

    bench.write("templates/cross-runtime/agents.md.tera", "Our own template.\n");
    reruns_once(&bench);
    assert!(says("Our own template."));
}

#[test]
fn check_fails_on_stale_output_and_off_only_checks_the_sources() {
    let bench = Bench::consumer("modes", &rust_rule("Rust"));
    let build = |mode| bench.cargo_with("HARNESS_BUILD", mode, "check --lib");
    let sources = bench.files(".");
    build("off").expect(0);
    build("chekc").expect(101).says("did you mean `check`");
    build("check").expect(101).says("the output is stale").says("AGENTS.md");
    assert_eq!(bench.files("."), sources);

    bench.generate();
    build("check").expect(0).never_says("warning");

    // No build has written here, so there was no folder to watch.
    bench.write("primitives/rules/first.toml", toml_rule("The very first."));
    let stale = bench.files(".");
    build("check").expect(101).says("the output is stale");
    assert_eq!(bench.files("."), stale);

    bench.write("primitives/rules/first.toml", "text = \"Text.\"");
    build("off").expect(101).says("rule-without-detector");
}

#[test]
fn a_hand_edit_is_kept_with_a_warning() {
    let bench = Bench::consumer("edited", "");
    let role =
        "description = \"Reads.\"\nclass = \"strong\"\nauthority = \"read-only\"\ntext = \"Old.\"";
    bench.write("primitives/roles/auditor.toml", role);
    bench.cargo("check --lib").expect(0);

    let output = ".claude/agents/auditor.md";
    let edited = bench.append(output, "By hand.\n").read(output);
    bench.replace("primitives/roles/auditor.toml", "Old.", "New.");
    bench.cargo("check --lib").expect(0).says("warning: edited@0.1.0").says(output);
    assert_eq!(bench.read(output), edited);
    assert!(bench.read(".codex/agents/auditor.toml").contains("New."));

    bench.remove(output).cargo("check --lib").expect(0).never_says("warning");
    assert!(bench.read(output).contains("New."));
}

#[test]
fn a_build_warns_with_the_install_command_while_harness_is_not_on_the_path() {
    let bench = Bench::consumer("uninstalled", "");
    bench.write("primitives/rules/no-force-push.toml", NO_FORCE_PUSH);
    let mut check = bench.cargo_command("check --lib");
    let path = check.get_envs().find_map(|(name, path)| path.filter(|_| name == "PATH")).unwrap();
    let folders = std::env::split_paths(path).filter(|folder| !folder.join("harness").exists());
    let path = std::env::join_paths(folders).unwrap();
    run(check.env("PATH", path), "")
        .expect(0)
        .says("`harness` is not on PATH")
        .says("cargo install --locked --path");
}

//! From `cargo build` to the hook: trust, finding the project's binary, and the last good one.

use serde_json::json;

use crate::bench::{Bench, MAIN, NO_DBG, shared};
use crate::support::run;

const WARNING: &str = "last good build";
const UNTRUSTED: &str = "harness trust";

/// Asserts that the rule itself denies, that all else passes, and that `session` is warned once.
#[track_caller]
fn enforces_with_one_warning(bench: &Bench, folder: &str, session: &str) {
    let write = |content| bench.before_write_in(folder, session, content);
    write("dbg!(x)").decides("deny").says("`no-dbg`").says(WARNING);
    write("fine").decides("none").never_says(WARNING);
}

#[track_caller]
fn enforces_without_a_warning(bench: &Bench, folder: &str, session: &str) {
    let write = |content| bench.before_write_in(folder, session, content);
    write("dbg!(x)").decides("deny").says("`no-dbg`").never_says(WARNING);
    write("fine").decides("none");
}

fn commit(bench: &Bench) -> &Bench {
    bench.git("init").git("add .").git("commit -m first")
}

#[test]
fn no_project_code_runs_without_trust_and_nobody_is_locked_out() {
    let bench = Bench::consumer("untrusted", NO_DBG);
    let mark = format!("{{ std::fs::write({:?}, \"\").unwrap();", bench.root.join("ran"));
    bench.write("src/main.rs", MAIN.replace('{', &mark));
    bench.build();

    bench.before_write("a.rs", "fine").decides("deny").says(UNTRUSTED);
    bench.before_shell("codex", "touch a.rs").decides("deny").says(UNTRUSTED);
    bench.before_shell("claude-code", "harness trust").decides("deny");
    for line in ["cat src/lib.rs", "cargo build"] {
        bench.before_shell("claude-code", line).decides("none");
    }
    let read = json!({ "tool_name": "Read", "tool_input": { "file_path": "src/lib.rs" } });
    bench.hook("claude-code", "PreToolUse", read).decides("none");
    for repair in ["src/lib.rs", "harness.toml", "primitives/rules/new.toml"] {
        bench.before_write(repair, "").decides("ask");
    }
    assert!(!bench.has("ran"));

    enforces_without_a_warning(bench.trust(), ".", "trusted");
    commit(bench.remove("ran")).git("clone . ../clone");
    bench.before_write_in("../clone", "clone", "fine").decides("deny").says(UNTRUSTED);
    bench.run("trust --remove").expect(0);
    bench.before_write("a.rs", "fine").decides("deny").says(UNTRUSTED);
    assert!(!bench.has("ran"));
}

#[test]
fn trust_may_come_first_and_covers_every_later_build() {
    let bench = Bench::consumer("rebuilt", NO_DBG);
    bench.generate();
    bench.trust().before_write("a.rs", "fine").decides("deny").says("run `cargo build`");
    enforces_without_a_warning(bench.build(), ".", "built");

    bench.replace("src/lib.rs", "\"dbg!(\"", "\"todo!(\"").build();
    bench.before_write("a.rs", "todo!()").decides("deny").never_says(WARNING);
    bench.before_write("a.rs", "dbg!(x)").decides("none");

    // After an editor's check, the lock file names a rule that no binary holds.
    bench.replace("src/lib.rs", "\"todo!(\"", "\"panic!(\"").build();
    bench.append("src/lib.rs", &NO_DBG.replace("no_dbg", "added")).cargo("check").expect(0);
    bench.before_write("a.rs", "fine").decides("none").says(WARNING);
    bench.before_write("a.rs", "panic!()").decides("deny").says("`no-dbg`").never_says(WARNING);
    bench.build().before_write("a.rs", "dbg!(x)").decides("deny").says("the rule `added`");
}

#[test]
fn a_policy_is_run_as_a_detector_is() {
    let policy = r#"
#[harness::policy]
fn careful(event: &harness::Event, _: &harness::Session) -> harness::Decision {
    match event.written_text().any(|text| text == "risky") {
        true => harness::Decision::Ask("that looks risky".to_owned()),
        false => harness::Decision::Silent,
    }
}
"#;
    let bench = Bench::consumer("with-policy", policy);
    bench.build().before_write("a.rs", "fine").decides("deny").says(UNTRUSTED);
    bench.trust().before_write("a.rs", "risky").decides("ask").says("that looks risky");
    bench.before_write("a.rs", "fine").decides("none");
}

#[test]
fn the_last_good_binary_enforces_after_a_failed_build_a_clean_and_in_a_new_worktree() {
    let bench = Bench::consumer("last-good", NO_DBG);
    commit(bench.build().trust());

    let failures = [
        ("src/lib.rs", format!("{NO_DBG}const A: u8 = \"a type error\";")),
        ("src/lib.rs", format!("{NO_DBG}const A: u8 = ;")),
        ("primitives/rules/bare.toml", "text = \"Neither detector nor opt-out.\"".to_owned()),
    ];
    for (number, (path, content)) in failures.into_iter().enumerate() {
        bench.write(path, content);
        bench.cargo("build").expect(101);
        enforces_with_one_warning(&bench, ".", &format!("failed-{number}"));
        bench.git("checkout .").git("clean --force primitives").build();
        enforces_without_a_warning(&bench, ".", &format!("mended-{number}"));
    }

    bench.cargo("clean -p last-good").expect(0);
    enforces_with_one_warning(&bench, ".", "cleaned");
    enforces_with_one_warning(bench.remove("target"), ".", "emptied");

    bench.git("worktree add ../worktree");
    enforces_with_one_warning(&bench, "../worktree", "worktree");
}

#[test]
fn the_binary_is_found_when_cargo_builds_in_one_folder_and_delivers_to_another() {
    let bench = Bench::consumer("build-dir", NO_DBG);
    bench.write(".cargo/config.toml", format!("build.build-dir = {:?}\n", shared("target")));
    bench.write(".gitignore", "target\n");
    let build_in = |folder: &str| {
        let mut build = bench.cargo_command("build");
        run(build.current_dir(bench.root.join(folder)).env_remove("CARGO_TARGET_DIR"), "")
            .expect(0);
    };
    build_in(".");
    assert!(bench.has("target/debug/build-dir"));
    enforces_without_a_warning(bench.trust(), ".", "default");

    commit(&bench).git("worktree add ../worktree");
    enforces_with_one_warning(&bench, "../worktree", "new");
    bench.replace("../worktree/src/lib.rs", "\"dbg!(\"", "\"todo!(\"");
    build_in("../worktree");
    bench.before_write_in("../worktree", "own", "todo!()").decides("deny").never_says(WARNING);
    enforces_without_a_warning(&bench, ".", "unchanged");

    // Only the build is told of this folder, not `harness trust` or the hook.
    bench.replace("src/lib.rs", "\"dbg!(\"", "\"panic!(\"");
    bench
        .cargo_with("CARGO_TARGET_DIR", bench.home.join("out").to_str().unwrap(), "build")
        .expect(0);
    bench.before_write_in(".", "moved", "panic!()").decides("deny").never_says(WARNING);
}

//! `run` rules in `check`: trust, and which text the command sees.

use serde_json::json;

use crate::changes::Session;

pub(super) const GREP: &str = "run = { command = '! grep -Hn TODO', path = '*.py' }";

#[test]
fn a_command_runs_only_when_trusted() {
    let project = Session::new("run = { command = 'touch ~/ran', files = false }", &[]);
    let has_run = || std::fs::remove_file(project.home.join("ran")).is_ok();
    project.write("a", "a").run("check").expect(2).says("`ours`").says("harness trust");
    assert_eq!(project.report("", 2)["no_verdict"][0]["rule"], "ours");
    assert!(!has_run());
    project.finds("--trust", &[]).run("check").expect(2);
    assert!(has_run());
    project.run("trust --yes").expect(0);
    project.finds("", &[]);
    assert!(has_run());
    project.replace("primitives/rules/ours.toml", "touch", "touch -a").run("check").expect(2);
    assert!(!has_run());
}

#[test]
fn an_agent_may_check_but_not_trust() {
    let project = Session::new(GREP, &[]);
    for line in [
        "harness check --trust",
        "harness check --staged --tru",
        "env A=1 timeout 9 ./bin/harness check '--trust'",
        "bash -c 'harness backtest ours --commits 3 --trust'",
        "cargo run -- check --trust",
        "./renamed check --trust",
        "harness check $(cat flags)",
        "cat flags | xargs harness check",
        r#"python3 -c "import subprocess; subprocess.run(['harness', 'check', '--trust'])""#,
    ] {
        project.before(line).decides("deny").says("--trust");
    }
    for line in [
        "harness check --staged",
        r#"harness check --since "$BASE" --format=$FORMAT"#,
        "echo harness check --trust",
        "cargo check",
    ] {
        project.before(line).decides("none");
    }
}

#[test]
fn a_command_with_no_verdict_is_never_a_pass() {
    for (detector, why) in [
        ("run.command = 'no-such-linter'", "could not be started"),
        ("run.command = 'echo lacks a plugin; exit 127; :'", "started: lacks a plugin"),
        ("run = { command = 'sleep 9', files = false, timeout = 1 }", "did not finish"),
    ] {
        Session::at("warn", detector, &[]).write("a", "a").run("check --trust").expect(2).says(why);
    }
}

#[test]
fn complaints_count_on_new_lines_that_are_not_waived() {
    let project = Session::new(GREP, &[("a.py", "TODO old\n")]);
    project
        .write("a.py", "TODO old\nTODO new\nTODO # harness-allow ours: agreed\n")
        .link("b.py", "a.py");
    let report = project.finds("--trust", &["a.py:2"]).report("--trust", 1);
    assert_eq!(
        (&report["waivers"]["used"], &report["unread"][0]["path"]),
        (&json!(1), &json!("b.py"))
    );
}

#[test]
fn complaints_are_read_in_the_common_layouts() {
    for (output, expected) in [
        ("a.py(2,1): bad\na.py(1,1): old", &["a.py:2"][..]),
        ("a.py\n  1:1  error  old\n  2:1  error  bad\n\nb.py:\n  1:5 bad", &["a.py:2", "b.py:1"]),
        ("::error file=a.py,line=1,title=x::old\n::error file=a.py,line=2::bad", &["a.py:2"]),
        ("old\n --> a.py:1:1\n  |\n1 | print('b.py:1')", &[]),
        ("\u{1B}[1ma.py\u{1B}[0m:\u{1B}[36m2\u{1B}[0m: bad", &["a.py:2"]),
        ("a.py:3:1: unexpected end", &["a.py:2"]),
        ("Would reformat: a.py\nWould reformat: ./b.py", &["a.py", "b.py"]),
        ("Would reformat: data.py", &["-"]),
    ] {
        let project = Session::new("run = { command = 'cat ~/said; false' }", &[("a.py", "old\n")]);
        project
            .write("a.py", "old\nnew\n")
            .write("b.py", "b\n")
            .write(project.home.join("said"), output);
        project.finds("--trust", expected);
    }
}

#[test]
fn a_formatter_that_rewrites_is_a_violation_and_misleads_no_later_command() {
    let project = Session::new(GREP, &[("a.py", "TODO old\n")]);
    project.rule(
        "format",
        "deny",
        "run = { command = \"perl -ni -e 'print if /./'\", path = '*.py' }",
    );
    project.write("a.py", "\n\nTODO old\nTODO new\n");
    project.finds("--trust", &["a.py", "a.py:2"]);
}

#[test]
fn under_staged_a_command_sees_the_index_and_cannot_touch_other_text() {
    let detector = "run = { command = 'tools/lint', path = '*.py' }";
    let project = Session::new(detector, &[("a.py", ""), (".gitignore", "tools/")]);
    let script = "#!/bin/sh\ngit diff --cached --name-only | grep -qx a.py || exit 127\nperl -pi -e s/tab/space/ \"$@\"\n! grep -Hn TODO \"$PWD/$1\"";
    project.write("tools/lint", script);
    project.by_hand("chmod +x tools/lint");
    let stage = |staged: &str, working: &str| {
        project.write("a.py", staged).git("add a.py").write("a.py", working);
    };
    for (staged, working, expected) in [
        ("\nTODO\n", "fine tab\n", &["a.py:2"][..]),
        ("fine\n", "TODO tab\n", &[]),
        ("tab\n", "tab\nunsaved work\n", &["a.py"]),
    ] {
        stage(staged, working);
        project.finds("--staged --trust", expected);
        assert_eq!([project.read("a.py"), project.git_output("show :a.py")], [working, staged]);
    }
    assert!(project.has("tools/lint"));
}

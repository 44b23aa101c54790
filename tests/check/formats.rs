//! What `check` prints, for a person and for a code host.

use serde_json::json;

use super::NO_TODO;
use super::rules::TOKEN;
use crate::changes::Session;

#[test]
fn a_person_gets_excerpts() {
    let project = Session::new(NO_TODO, &[("test.py", "def test_a(): pass\n")]);
    project.rule("keep-tests", "warn", "violation = { path = '*.py', removed = 'def test' }");
    project.write("a.py", "def f():\n    pass  # TODO\n").write("test.py", "");
    let shown = project.run("check");
    let expected = "\
error[ours]: Mind this.
 --> a.py:2:5
  |
2 |     pass  # TODO
  |     ^^^^^^^^^^^^

warning[keep-tests]: this line was removed
 --> test.py:1:1
  |
1 | def test_a(): pass
  | ^^^^^^^^^^^^^^^^^^
  |
  = help: Mind keep-tests.

";
    assert_eq!(shown.expect(1).stderr, expected);
    assert_eq!(shown.stdout, "3 changed files, 2 rules: 1 error, 1 warning\n");
}

#[test]
fn no_format_shows_a_credential_or_obeys_a_users_text() {
    let project = Session::new("violation = { path = '*.py', content = 'TODO|b3Bl' }", &[]);
    project.rule("loud", "deny", r#"run = { command = "printf '::stop-commands::x\\n\\e[2J'; cat token; false", files = false }"#);
    let key = concat!("-----BEGIN OPENSSH", " PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmU\n");
    project
        .write("key.py", format!("{key}-----END OPENSSH PRIVATE KEY-----\n"))
        .write("token", TOKEN);
    project
        .write("a\n::warning::b,c.py", format!("TODO \u{1B}[2J \u{9B}\u{202E} ##[error] {TOKEN}"));
    for format in ["text", "json", "github", "sarif"] {
        let shown = project.run(&format!("check --trust --format {format}"));
        shown.expect(1).says("key.py").says("stop-commands");
        for hidden in [TOKEN, "b3BlbnNz", "\u{1B}", "\u{9B}", "\u{202E}", "##["] {
            shown.never_says(hidden);
        }
        let lines = shown.stdout.lines().chain(shown.stderr.lines()).map(str::trim_start);
        let commands = lines.filter(|line| line.starts_with("::")).count();
        assert_eq!(commands, if format == "github" { 3 } else { 0 }, "{shown:?}");
    }
    project
        .run("check --format github")
        .says("::error file=a%0A%3A%3Awarning%3A%3Ab%2Cc.py,line=1,");
}

#[test]
fn each_format_names_the_files_that_a_rule_could_not_read() {
    let project = Session::new(NO_TODO, &[]);
    project
        .write("binary.py", "TODO\0")
        .write("huge.py", "x".repeat(9 << 20))
        .write("other.png", "\0");
    project
        .link("link.py", "binary.py")
        .git("init -q inner.py")
        .git("-C inner.py commit -qm a --allow-empty");
    for flags in ["", "--staged"] {
        for format in ["text", "json", "github", "sarif"] {
            let shown = project.run(&format!("check {flags} --format {format}"));
            shown.expect(0).says("binary.py").says("huge.py").says("link.py").says("inner.py");
            shown.never_says("other.png");
        }
        project.git("add -A");
    }
    let unread = json!({ "path": "binary.py", "reason": "binary", "rules": ["ours"] });
    assert_eq!(project.report("", 0)["unread"][0], unread);
}

#[test]
fn sarif_has_a_result_for_each_violation_and_tells_of_a_spoilt_run() {
    let project = Session::new(NO_TODO, &[]);
    project.rule("lint", "deny", "run.command = 'true'").write("a b.py", "\nTODO");
    let log = project.run("check --format sarif").expect(2).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(run["tool"]["driver"]["rules"], json!([{ "id": "ours" }]));
    assert_eq!((&result["ruleId"], &result["level"]), (&json!("ours"), &json!("error")));
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "a%20b.py");
    assert_eq!(place["region"]["startLine"], 2);
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn no_format_shows_a_credential_that_a_command_quotes() {
    let project =
        Session::new("run = { command = '! grep -Hn b3Bl', path = ['.env', '*.py'] }", &[]);
    project.rule("whole", "deny", "run = { command = '! cat', path = '.env' }");
    let key = concat!("-----BEGIN OPENSSH", " PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmU\n");
    project.write("key.py", format!("{key}-----END OPENSSH PRIVATE KEY-----\n"));
    project.write(".env", "DATABASE=b3BlbnNz\n");
    project.finds("--trust", &[".env", ".env:1", "key.py:2"]);
    for format in ["text", "json", "github", "sarif"] {
        project.run(&format!("check --trust --format {format}")).expect(1).never_says("b3BlbnNz");
    }
}

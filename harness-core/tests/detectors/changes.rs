//! Rules about the change, each held to examples as a user would write them.

use harness_core::check::check_examples;
use harness_core::detect::Detector;
use harness_core::document::{Table, parse_toml};
use harness_core::finding::Findings;

fn findings(detector: &str) -> Vec<String> {
    let (node, mut findings) = (parse_toml("test.toml", detector).unwrap(), Findings::default());
    if let Some(detector) = Detector::read(&mut Table::open(&node, &Detector::KEYS, &mut findings))
    {
        check_examples("ours", &detector, &mut findings);
    }
    findings.iter().map(|finding| finding.message.clone()).collect()
}

#[track_caller]
fn holds(detector: &str) {
    assert_eq!(findings(detector), [""; 0]);
}

#[test]
fn the_group_at_is_all_that_counts_of_a_match() {
    holds(
        r#"
        violation = { content = '//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\])*"|(?<at>log\()' }
        fires = [
            { path = "a", after = 'f("//"); log(a) // why' },
            { path = "a", before = "// log(a)\n", after = "log(a)\n" },
        ]
        quiet = [
            { path = "a", after = 'f("\" log(a)"); // log(b)' },
            { path = "a", before = "/*\n\n*/\n", after = "/*\n\nlog(a)\n*/\n" },
        ]"#,
    );
    holds(
        r#"
        violation = { content = '^\[package\]\n(?:\w.*\n)*?(?<at>name = .*)' }
        fires = [{ path = "a", before = "[package]\nname = 1\n", after = "[package]\nname = 2\n" }]
        quiet = [{ path = "a", before = "[package]\nname = 1\n", after = "[package]\nx = 1\nname = 1\n" }]"#,
    );
    holds(
        r#"
        violation = { shell = "git switch", flags = "-c", argument = '^(?:switch|-c|feature/.*)$|(?<at>.+)' }
        fires = ["git switch -c a-name-that-is-long-enough-to-be-filtered"]
        quiet = ["git switch -c feature/a"]"#,
    );
}

#[test]
fn each_matching_command_of_a_line_has_its_own_past_and_branch() {
    holds(
        r#"
        violation = { shell = "git push", after.shell = "git rebase" }
        fires = ["git push; git rebase main; git push"]
        quiet = ["git push; git push; git rebase main"]"#,
    );
    holds(
        r#"
        violation = { shell = "git push", branch = "main" }
        fires = [
            { shell = "git push && git switch main && git push", branch = "a" },
            { shell = "git checkout src/a.rs && git push", branch = "main" },
            { shell = "git branch -m old new && git branch a && git push", branch = "main" },
        ]
        quiet = [
            { shell = "git switch --create=a && git push", branch = "main" },
            { shell = "git branch -m a && git push", branch = "main" },
            { shell = "git checkout release/1.x && git push", branch = "main" },
            { shell = "git switch fix/a.rs && git push", branch = "main" },
        ]"#,
    );
}

#[test]
fn a_duty_is_not_met_by_a_command_that_only_tells_or_comes_too_late() {
    holds(
        r#"
        duty = { when.path = "src/", needs.shell = ["make test", "pytest"], before = ["commit", "push"] }
        fires = [
            [{ path = "src/a" }, "pytest --help", "git push"],
            [{ path = "src/a" }, "make -n test && git push"],
            [{ path = "src/a" }, "git push; make test && git commit -am x"],
        ]
        quiet = [[{ path = "src/a" }, "pytest -n 4 && git commit -am x && git push"]]"#,
    );
}

#[test]
fn a_part_that_a_change_may_not_give_is_refused() {
    for when in ["path = 'a/<other>/'", "path = ['a/<name>/', 'b']", "shell = 'make'"] {
        assert_eq!(
            findings(&format!("duty = {{ when.{when}, needs.read = 'a/<name>/README' }}")),
            ["`needs` uses `<name>`, and not every `path` of `when` has it"]
        );
    }
}

#[test]
fn new_means_new() {
    holds(
        r#"
        violation = { content = 'log\(' }
        fires = [
            { path = "a", after = "log(a)" },
            { path = "a", before = "log(a)\n", after = "log(a)\nlog(a)\n" },
            { path = "a", before = "log(a)\nb\n", after = "b\nlog(c)\n" },
            { path = "a", before = "log('old')", after = "log('new')" },
            { path = "a", before = "x = log(a)", after = "x = log(a) + log(b)" },
            { path = "a", after = "log(a)", by = "generator" },
            { path = "a", after = "log(a) // harness-allow ours:" },
            { path = "a", after = "/* harness-allow ours: */ log(a)" },
            { path = "a", after = "log(a) // harness-allow other: a reason" },
            { path = "a", after = "b // harness-allow ours: a reason\nlog(a)" },
        ]
        quiet = [
            { path = "a", before = "log(a)\n", after = "log(a)\nb\n" },
            { path = "a", before = "log(a)\nb\nc\nd\n", after = "b\nc\nd\nlog(a)\n" },
            { path = "a", before = "log(a)\n", after = "if b {\n\tlog( a )\n}\n" },
            { path = "a", before = "log(a, b)\n", after = "log(\n  a,\n  b,\n)\n" },
            { path = "a", before = "log(a, b)\n", after = "log(a, b, c) // why\n" },
            { path = "a", before = "log(a)\r\n", after = "log(a)\nb" },
            { path = "a", before = "log(a)" },
            [{ path = "a", before = "log(a)\n", after = "" }, { path = "b", after = "log(a)\n" }],
            { path = "a", after = "log(a) // harness-allow ours: a reason" },
            { path = "a", after = "  # harness-allow ours: a reason\nlog(a)" },
        ]
        "#,
    );
}

#[test]
fn a_pattern_may_span_lines_and_anchors_at_each() {
    holds(
        r#"
        violation = { content = '[^/]\nexport function' }
        fires = [
            { path = "a", before = "a\n", after = "a\nexport function f()\n" },
            { path = "a", before = "a\n/** */\nexport function f()\n", after = "a\nexport function f()\n" },
        ]
        quiet = { path = "a", before = "/** */\nexport function f()\n", after = "/** */\nexport function g(x)\n" }
        "#,
    );
    holds("violation.content = '^import'\nfires = { path = 'a', after = \"a\\nimport b\" }");
}

#[test]
fn each_key_describes_the_same_file() {
    holds(
        r#"
        violation = { path = "*_test.go", removed = 'func Test' }
        fires = [{ path = "a_test.go", before = "func TestA(t *T)\n", after = "" }, { path = "a_test.go", before = "func TestA()" }]
        quiet = [{ path = "a_test.go", before = "func TestA(t *T)\n", after = "func TestB(t *T)\n" }, { path = "a_test.go", after = "" }]
        "#,
    );
    holds(
        r#"
        violation = { path = "db/", change = ["modify", "delete"] }
        fires = [{ path = "db/1", before = "a", after = "b" }, "rm db/1", "rm -r db", "mv db/1 db/2"]
        quiet = [[{ path = "db/1", after = "a" }, { path = "db/1", after = "b" }, "rm db/1"], { path = "db/1", before = "a", after = "a" }]
        "#,
    );
    holds(
        r#"
        violation = { path = "*.rs", change = "add", not = { file = 'SPDX' } }
        fires = [{ path = "a.rs", after = "a" }]
        quiet = [{ path = "a.rs", after = "// SPDX" }, { path = "a.rs", before = "a", after = "b" }, "rm a.rs"]
        "#,
    );
    holds(
        r#"
        violation = { lines_over = 2 }
        fires = [{ path = "a", after = "1\n2\n3" }, { path = "a", before = "1\n2\n3\n", after = "1\n2\n3\n4\n" }]
        quiet = [{ path = "a", after = "1\n2\n" }, { path = "a", before = "1\n2\n3\n4\n", after = "1\n2\n3\n" }]
        "#,
    );
}

#[test]
fn path_and_was_forbid_only_the_agents_own_hand() {
    holds(
        r#"
        violation = { was = '@generated' }
        fires = [{ path = "a", before = "@generated", after = "b" }, { path = "a", before = "@generated", by = "script" }]
        quiet = [{ path = "a", before = "@generated", after = "b", by = "generator" }, { path = "a", after = "@generated" }]
        "#,
    );
    holds(
        r#"
        violation.any = [{ path = "gen/" }, { content = 'TODO' }]
        fires = ["rm gen/a", { path = "gen/a", after = "TODO", by = "generator" }]
        quiet = { path = "gen/a", after = "a", by = "generator" }
        "#,
    );
}

#[test]
fn an_example_can_say_where_it_happens() {
    holds(
        r#"
        violation = { shell = "git commit", branch = "main" }
        fires = [{ shell = "git commit", branch = "main" }, { shell = "git switch main && git commit", branch = "work" }]
        quiet = ["git commit", { shell = "git checkout -b work && git commit", branch = "main" }]
        "#,
    );
    holds(
        r#"
        violation = { shell = "pnpm", cwd = "!.", installed = "node" }
        fires = [{ shell = "cd web && pnpm test", installed = "node" }, { shell = "pnpm test", cwd = "web", installed = "node" }]
        quiet = [{ shell = "cd .. && pnpm test web/a", cwd = "web", installed = "node" }, { shell = "cd web; pnpm i", installed = [] }]
        "#,
    );
}

#[test]
fn a_duty_falls_due_at_the_end_of_its_example() {
    holds(
        r#"
        duty = { when.path = "db/", needs.shell = "make gen", unless.reply = '\?$' }
        fires = [
            { path = "db/a" },
            ["make gen", { path = "db/a" }],
            [{ path = "db/a" }, { shell = "make gen", failed = true }],
            [{ path = "db/a" }, { shell = "make gen", background = true }],
            [{ path = "db/a" }, "make gen || true"],
        ]
        quiet = [[{ path = "db/a" }, "make gen"], [{ path = "db/a" }, "rm db/a"], [{ path = "db/a" }, { reply = "Shall I?" }]]
        "#,
    );
    holds(
        r#"
        duty = { when = { shell = "make gen", result = 'audit' }, needs.path = "audit.go" }
        fires = { shell = "make gen", failed = true, output = "audit: missing field" }
        quiet = [{ shell = "cat notes", output = "audit" }, [{ shell = "make gen", output = "audit" }, { path = "audit.go" }]]
        "#,
    );
    holds(
        r#"
        duty = { when.path = "src/**/<name>.py", needs.path = "tests/test_<name>.py", before = "push" }
        fires = [[{ path = "src/a/b.py" }, { path = "tests/test_a.py" }, "git push"]]
        quiet = [[{ path = "tests/test_[b].py" }, { path = "src/a/[b].py" }, "git push"], { path = "src/b.py" }]
        "#,
    );
}

#[test]
fn each_mistake_gets_one_finding() {
    for (detector, message) in [
        ("violation.path = 'a'\nrun.command = 'b'", "has a `violation` already"),
        ("violation = { shell = 'a', failed = true }", "before it can fail"),
        ("violation = { branch = 'main' }", "which events"),
        ("violation = { change = 'move' }", "move"),
        ("duty.when.path = 'a'", "`needs` is missing"),
        ("duty = { when.path = 'a', needs.reply = 'b' }", "changes and calls"),
        ("duty = { when.path = 'a', needs = { shell = 'b', over = 1 } }", "its own order"),
        ("duty = { when.path = 'a', needs.shell = 'b', before = 'merge' }", "merge"),
        ("run = { command = 'a', timeout = 0 }", "out of range"),
        ("run.command = 'a'\nfires = 'b'", "no examples"),
    ] {
        let found = findings(detector);
        assert!(found.len() == 1 && found[0].contains(message), "{detector}: {found:?}");
    }
}

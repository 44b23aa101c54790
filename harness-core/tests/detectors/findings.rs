//! The full text of each mistake in a detector.

use harness_core::check::check_examples;
use harness_core::detect::{Detector, Matcher};
use harness_core::document::{Table, parse_toml};
use harness_core::finding::Findings;

use crate::node;

#[track_caller]
fn check_matcher(table: &str, expected: &str) {
    let mut findings = Findings::default();
    assert!(Matcher::read(&node(table), &mut findings).is_none(), "{table}");
    let texts = findings.iter().map(|finding| format!("{}; {}", finding.message, finding.help));
    assert_eq!(texts.collect::<Vec<_>>(), [expected]);
}

#[track_caller]
fn check_detector(source: &str, expected: &[&str]) {
    let mut findings = Findings::default();
    let node = parse_toml("a.toml", source).unwrap();
    if let Some(detector) = Detector::read(&mut Table::open(&node, &Detector::KEYS, &mut findings))
    {
        check_examples("", &detector, &mut findings);
    }
    assert_eq!(findings.iter().map(ToString::to_string).collect::<Vec<_>>(), expected);
}

#[test]
fn emptiness_is_a_mistake() {
    check_matcher("{}", "this matcher is empty; add a key, such as `shell = \"git push\"`");
    check_matcher("{ any = [] }", "this list is empty; add an item, or remove the key");
    check_matcher("{ shell = [] }", "this list is empty; add an item, or remove the key");
    check_matcher("{ reply = '' }", "this pattern is empty; write it, or remove the key");
    check_matcher(
        "{ input = {} }",
        "`input` names no argument; write `input = { name = 'regex' }`",
    );
}

#[test]
fn a_misspelt_name_gives_one_finding_and_no_matcher() {
    check_matcher(
        "{ shell = 'git push', flag = '-f' }",
        "unknown key `flag`; did you mean `flags`?",
    );
    check_matcher("{ not = { shel = 'ls' } }", "unknown key `shel`; did you mean `shell`?");
    check_matcher("{ builtin = 'word-cp' }", "unknown builtin `word-cp`; did you mean `word-cap`?");
}

#[test]
fn a_bad_pattern_is_quoted() {
    let help = "write a regular expression, with `\\` before any of `()[]{}.*+?|^$` that you mean literally";
    check_matcher(
        "{ content = 'dbg!(' }",
        &format!("cannot use the pattern `dbg!(`: found open group without closing ')'; {help}"),
    );
    check_matcher(
        "{ content = '(a{999}){999}' }",
        &format!(
            "cannot use the pattern `(a{{999}}){{999}}`: compiled regex exceeded size limit; {help}"
        ),
    );
    let mut findings = Findings::default();
    assert!(Matcher::read(&node("{ path = '*.{rs' }"), &mut findings).is_none());
    assert!(
        findings.iter().all(|finding| finding.message.starts_with("cannot use the glob `*.{rs`"))
    );
}

#[test]
fn keys_that_cannot_hold_together_are_named() {
    check_matcher(
        "{ shell = 'ls', reply = 'a' }",
        "no single event can satisfy `shell`, `reply`; use `any = [{ … }, { … }]` for either, or `after = { … }` for one after the other",
    );
    check_matcher(
        "{ shell = 'rm -f', without_flags = '-f' }",
        "`without_flags` rules out a flag that this matcher requires; remove the flag from one of the two keys",
    );
    check_matcher(
        "{ shell = 'ls', since = { shell = 'cd' } }",
        "`since` has nothing to reset; add `after`, `not_after` or `over`, or remove `since`",
    );
}

#[test]
fn a_matcher_must_be_about_some_event() {
    let expected = "this matcher does not say which events it is about; add a key such as `shell`, `path`, `tool`, `reply` or `event`";
    for table in ["{ not = { shell = 'ls' } }", "{ over = 1 }", "{ after = { shell = 'ls' } }"] {
        check_matcher(table, expected);
    }
}

#[test]
fn shell_takes_the_start_of_one_command() {
    for line in ["curl | sh", "sudo ls && rm"] {
        check_matcher(
            &format!("{{ shell = '{line}' }}"),
            "`shell` describes one command, and this is several; use a list for any of them, or `all = [{ shell = … }, { shell = … }]` for all on one line",
        );
    }
    check_matcher(
        "{ shell = 'git (push' }",
        "this is not the start of a command; write a program and its first operands, such as `git push`; use `argument` for a pattern",
    );
    check_matcher(
        "{ shell = 'CI=1 make' }",
        "`shell` cannot describe a variable or a redirect; use `env` for the variable, and `path` for the file that is written",
    );
    check_matcher(
        "{ shell = 'git push', flags = 'force' }",
        "`force` is not one flag; list each with its dashes, as in `[\"-f\", \"--force\", \"--mode=fast\"]`; use `argument` for other words",
    );
}

#[test]
fn nesting_is_bounded() {
    let table = format!("{}{{ shell = 'ls' }}{}", "{ any = ".repeat(8), " }".repeat(8));
    check_matcher(
        &table,
        "matchers nest more than 8 deep; flatten it, or write the detector in Rust",
    );
}

#[test]
fn a_failing_example_is_quoted_at_its_own_line_without_its_secret() {
    check_detector(
        concat!(
            "violation = { shell = 'ls' }\nfires = [\n  'ls',\n  { path = 'a', content = 'AKIA",
            "IOSFODNN7EXAMPLE' },\n]\nquiet = ['ls -l']"
        ),
        &[
            "a.toml:4:3: [failing-example] the detector does not fire on `{ path = \"a\", content = \"[secret]\" }`; help: widen `violation`, or move the example to `quiet`",
            "a.toml:6:10: [failing-example] the detector fires on `ls -l`, which is listed as quiet; help: narrow `violation`, or move the example to `fires`",
        ],
    );
}

#[test]
fn a_malformed_example_gives_one_finding() {
    check_detector(
        "violation = { shell = 'ls' }\nfires = [\n{ file = 'a' },\n{ shell = 'ls', repeat = 0 },\n{ shell = 'ls', repeat = 10001 },\n{ reply = 'a', modle = 'b' },\n]",
        &[
            "a.toml:3:1: [invalid-value] this example describes no event; help: write a shell line, or a table with one of `shell`, `path`, `read`, `tool`, `spawn`, `reply`, `prompt`, `result`, `compaction`",
            "a.toml:4:26: [invalid-value] an event cannot happen 0 times; help: use 1 or more",
            "a.toml:5:1: [invalid-value] this example has more than 10000 events; help: lower `repeat`",
            "a.toml:6:16: [unknown-key] unknown key `modle`; help: did you mean `model`?",
        ],
    );
}

//! A repeated scan reads only what a large transcript has gained, and reports what a first scan would.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use harness_adapters::port::transcript::{Detail, Earlier, Step};
use harness_adapters::runtimes::reader_of;
use serde_json::{Value as Json, json};

use super::readers::{claude_code_lines, codex_lines};
use super::transcripts::*;
use crate::support::{NO_FORCE_PUSH, Sandbox, snapshot};

const TEST_FIRST: &str = r#"
text = "Test before you push."
[detector]
violation = { shell = "git push", not = { after = { shell = "make test" } } }
opportunity = { shell = "git push" }
fires = ["git push"]
quiet = [["make test", "git push"]]
"#;

const NO_DONE: &str = r#"
text = "Say more than that."
[detector]
violation = { reply = "^Done" }
fires = [{ reply = "Done." }]
quiet = [{ reply = "It works." }]
"#;

/// A line that means nothing. Two make a file large enough for a bookmark.
fn padding() -> Json {
    json!({ "type": "padding", "text": "x".repeat(140 << 10) })
}

/// A scanned session of 100 output tokens and then `lines`, whose middle was changed to 200 afterwards.
///
/// So the total shows whether a later scan read the middle again.
fn scanned(sandbox: &Sandbox, lines: &[Json]) -> PathBuf {
    let session = |output| {
        let start = [padding(), shell("first", "git push -f"), reply("middle", output), padding()];
        sandbox.session("s", &[&start, lines].concat())
    };
    session(100);
    sandbox.usage("");
    session(200)
}

fn has_read_it_all(sandbox: &Sandbox) -> bool {
    sandbox.usage("")["totals"]["output"].as_u64().unwrap() > 200
}

fn append(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::File::options().append(true).open(path).unwrap().write_all(bytes.as_ref()).unwrap();
}

fn with_rules(rules: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new("catalog = false");
    for (id, rule) in rules {
        sandbox.write(format!("primitives/rules/{id}.toml"), rule);
    }
    sandbox
}

#[test]
fn detectors_and_counts_go_on_where_the_last_scan_stopped() {
    let sandbox = with_rules(&[("no-done", NO_DONE), ("test-first", TEST_FIRST)]);
    let path = scanned(&sandbox, &[shell("a", "make test"), reply("b", 5)]);
    let cut = text_of(&[reply("d", 20)]);
    let (start, end) = cut.split_at(40);
    // The call shows that the last reply did not end its turn after all.
    for (gained, output, final_replies) in [
        (text_of(&[shell("b", "git push")]) + start, 107, 0),
        (end.to_owned(), 127, 1),
        (text_of(&[prompt("more"), reply("e", 3)]), 130, 2),
    ] {
        append(&path, gained);
        assert_eq!(sandbox.usage("")["totals"]["output"], output);
        let rules = &sandbox.usage("--rules")["rules"];
        assert_eq!(row(rules, "no-done")["violations"], final_replies);
        assert_eq!(fields(row(rules, "test-first"), "violations opportunities"), json!([1, 2]));
    }
}

#[test]
fn a_file_that_has_not_only_grown_is_read_again() {
    let edit = |path: &Path, edit: fn(String) -> String| {
        fs::write(path, edit(fs::read_to_string(path).unwrap())).unwrap();
    };
    let changes: [fn(String) -> String; 5] = [
        |same| same,
        |text| text.replacen("xx", "yy", 1) + "\n",
        |text| text.replace("Done.", "Done at last."),
        |text| text.replace("\"last\"", "\"next\"") + "\n",
        |text| text[..text.len() - 9].to_owned(),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let sandbox = with_rules(&[]);
        edit(&scanned(&sandbox, &[reply("last", 1)]), change);
        assert!(has_read_it_all(&sandbox), "change {index}");
    }
}

#[test]
fn a_last_record_without_a_newline_counts_until_its_line_goes_on() {
    for (gained, output, unreadable_lines) in [("\n", 108, 0), ("damage\n", 208, 1)] {
        let sandbox = with_rules(&[]);
        let path = scanned(&sandbox, &[]);
        append(&path, prompt("go").to_string());
        assert_eq!(sandbox.usage("")["totals"]["output"], 101);
        append(&path, gained.to_owned() + &text_of(&[reply("a", 7)]));
        let report = sandbox.usage("");
        assert_eq!(report["totals"]["output"], output);
        assert_eq!(report["partial_transcripts"].as_array().unwrap().len(), unreadable_lines);
    }
}

#[test]
fn a_changed_detector_sees_all_of_a_grown_file() {
    let sandbox = with_rules(&[("test-first", TEST_FIRST)]);
    append(&scanned(&sandbox, &[]), text_of(&[shell("a", "git push -f")]));
    sandbox.write("primitives/rules/test-first.toml", NO_FORCE_PUSH);
    assert_eq!(sandbox.usage("--rules")["rules"][0]["violations"], 2);
}

#[test]
fn a_file_is_read_again_once_a_subagent_in_it_has_its_own() {
    let sandbox = with_rules(&[]);
    let inline = with(shell("a", "ls"), json!({ "isSidechain": true, "agentId": "x" }));
    append(&scanned(&sandbox, &[inline]), "\n");
    sandbox.session("s/subagents/agent-x", &[]);
    assert!(has_read_it_all(&sandbox));
}

#[test]
fn a_bookmark_keeps_no_text() {
    let said = response("b", 1, json!({ "type": "text", "text": "marmalade" }));
    let spawn = call("c", "Agent", json!({ "subagent_type": "pass the marmalade, please" }));
    for (last, is_bookmarked) in [(said, true), (spawn, false)] {
        let sandbox = Sandbox::new("");
        let path = scanned(&sandbox, &[prompt("marmalade"), shell("a", "cat marmalade"), last]);
        let mut kept = snapshot(&sandbox.home.join(".local")).into_values();
        assert!(kept.all(|bytes| !String::from_utf8_lossy(&bytes).contains("marmalade")));
        append(&path, "\n");
        assert_eq!(has_read_it_all(&sandbox), !is_bookmarked);
    }
}

#[test]
fn a_reader_that_goes_on_from_any_cut_finds_what_one_pass_does() {
    let turn = |id| rollout("turn_context", json!({ "turn_id": id }));
    let record = rollout("token_usage_record", json!({ "usage": { "input_tokens": 7 } }));
    let totals =
        vec![thread("t", None), turn("a"), total(5), turn("b"), total(9), record, total(16)];
    let (sandbox, mut random) = (Sandbox::empty(), fastrand::Rng::with_seed(3));
    for lines in [claude_code_lines(), codex_lines(), totals] {
        let start = text_of(&[lines[0].clone(), padding(), padding()]);
        let path = sandbox.root.join("s.jsonl");
        let rest = text_of(&lines[1..]).replacen('\n', "\ndamage\n", 1);
        fs::write(&path, format!("{start}{rest}")).unwrap();
        let reader = reader_of(&path).unwrap();
        let spell = |step: Step| format!("{step:?}");
        let mut whole = Vec::new();
        let mut expected =
            reader.read(&path, Detail::Full, &mut |it| whole.push(spell(it))).unwrap();
        expected.denied.clear();

        fs::write(&path, &start).unwrap();
        let (mut rest, mut steps, mut earlier) = (rest.as_bytes(), Vec::new(), None);
        while !rest.is_empty() {
            let end = random.usize(1..=rest.len().min(90));
            append(&path, rest.split_off(..end).unwrap());
            let visit = &mut |step| steps.push(spell(step));
            let mut pass = reader.read_after(earlier.take(), &path, Detail::Full, visit).unwrap();
            pass.transcript.denied.clear();
            if rest.is_empty() {
                steps.extend(pass.last_replies.into_iter().map(spell));
                assert_eq!(format!("{:?}", pass.transcript), format!("{expected:?}"));
            }
            let (responses, calls) = (pass.transcript.responses, pass.transcript.calls);
            earlier = Some(Earlier { bookmark: pass.bookmark.unwrap(), responses, calls });
        }
        assert_eq!(steps, whole);
    }
}

use serde_json::json;

use super::repository;
use crate::support::{shell_call, snapshot};

#[test]
fn what_the_session_wrote_by_any_means_is_its_own() {
    let sandbox = repository("");
    sandbox.session_writes("out/tool.txt", "by a tool");
    sandbox.session_runs("echo a > out/redirect.txt && cp src/a.rs out/copy.rs");
    sandbox.session_runs("sed -i.bak s/as/once/ src/a.rs");
    sandbox.session_runs("sed s/as/once/ src/b.rs > tmp && mv tmp src/b.rs");
    sandbox.session_runs_script("rustfmt src/deep/c.rs", "echo formatted > src/deep/c.rs");
    let inline = "python3 -c \"open('docs/guide.md', 'a').write('more')\"";
    sandbox.session_runs_script(inline, "echo more >> docs/guide.md");
    sandbox
        .session_runs_script("make", "echo 1 > out/report && head -c 600000 /dev/zero > out/big");
    sandbox.session_runs_script("make", "echo 2 > out/report");
    sandbox.lets_pass(&["rm -rf out src docs", "git checkout -- ."]);
    sandbox.session_runs("mv out/tool.txt out/renamed.txt").session_runs("mv out moved");
    sandbox.session_writes("moved/report", "edited").lets_pass(&["rm -rf moved"]);
}

#[test]
fn a_file_that_a_person_also_wrote_is_not() {
    let sandbox = repository("");
    sandbox.write("src/a.rs", "before").session_writes("src/a.rs", "before, and own");
    sandbox.session_writes("src/b.rs", "own").write("src/b.rs", "own, and between");
    sandbox.session_writes("src/b.rs", "own, and between, and own");
    sandbox.write("src/deep/c.rs", "before");
    sandbox
        .session_runs_script("make", "sed -i.old s/before/tidy/ src/deep/c.rs && rm src/*/*.old");
    sandbox.asks("in `src/a.rs`, `src/b.rs`, `src/deep/c.rs`.", &["git restore src", "rm -r src"]);

    sandbox.session_runs_script("make new", "mkdir new && echo made > new/after");
    sandbox.write("new/after", "made, and after").write("new/touched", "a");
    sandbox.session_runs_script("make lint", "echo >> new/after && echo >> new/touched");
    sandbox.write("new/rewritten", "a").write("notes", "a person's");
    sandbox.session_runs_script("npm run format", "cp new/rewritten t && mv t new/rewritten");
    sandbox.session_runs("mv notes new/moved");
    sandbox.asks("in `new/after`, `new/moved`, `new/rewritten`, `new/touched`.", &["rm -r new"]);
}

#[test]
fn putting_a_persons_text_back_does_not_claim_it() {
    let sandbox = repository("");
    sandbox.write("src/a.rs", "a person's").session_runs("cp src/a.rs saved");
    sandbox.session_writes("src/a.rs", "a trial").session_runs("mv saved src/a.rs");
    sandbox.asks("in `src/a.rs`.", &["git restore src"]);
    sandbox.git("commit -qam saved").session_writes("src/a.rs", "own");
    sandbox.lets_pass(&["git restore src"]);
}

#[test]
fn only_a_call_that_ran_and_may_write_claims_a_file() {
    let sandbox = repository("");
    sandbox.write("new/before", "a").session_runs("touch other").write("new/after", "a");
    sandbox.session_runs_script("sleep 60", "echo a > new/reading");
    sandbox.before_shell("claude-code", "make refused");
    sandbox.before_write("new/refused", "a");
    sandbox.write("new/refused", "a").session_runs("touch other");
    sandbox.asks("in `new/after`, `new/before`, `new/reading`, `new/refused`.", &["rm -r new"]);

    let mut failed = sandbox.write_call("src/a.rs", "own");
    sandbox.hook("claude-code", "PreToolUse", failed.clone());
    failed["error"] = json!("the file has changed since it was read");
    sandbox.write("src/a.rs", "a person's").hook("claude-code", "PostToolUseFailure", failed);
    sandbox.asks("in `src/a.rs`.", &["git restore src"]);
}

#[test]
fn converted_line_ends_are_no_edit() {
    let sandbox = repository("");
    sandbox.git("config core.autocrlf true").remove("src/a.rs").git("restore src/a.rs");
    assert!(sandbox.read("src/a.rs").contains('\r'));
    sandbox.session_writes("src/a.rs", "own\r\n").lets_pass(&["git restore src"]);
}

#[test]
fn subagents_share_a_session_and_sessions_share_nothing() {
    let sandbox = repository("");
    for (path, field, value) in [("src/a.rs", "agent_id", "sub"), ("src/b.rs", "session_id", "s2")]
    {
        let mut call = sandbox.write_call(path, "new");
        call[field] = json!(value);
        sandbox.during(call, || _ = sandbox.write(path, "new"));
    }
    sandbox.asks("in `src/b.rs`.", &["git restore src"]);
}

#[test]
fn events_may_overlap_come_twice_or_differ_in_their_ids() {
    let sandbox = repository("");
    let fire = |event: &str, line: &str, id: Option<&str>| {
        let mut call = shell_call(line);
        call["tool_use_id"] = json!(id);
        sandbox.tick();
        sandbox.hook("codex", event, call).decides("none");
    };
    for (name, before, after) in [
        ("same", Some("1"), Some("1")),
        ("none", None, None),
        ("half", Some("2"), None),
        ("other", Some("3"), Some("4")),
    ] {
        let line = format!("./make-{name}");
        (0..2).for_each(|_| fire("PreToolUse", &line, before));
        sandbox.session_runs("touch other").write(format!("own/{name}"), "a");
        fire("PostToolUse", &line, after);
        sandbox.write(format!("theirs/{name}"), "a");
        fire("PostToolUse", &line, after);
    }
    sandbox.lets_pass(&["rm -r own"]);
    sandbox
        .asks("in `theirs/half`, `theirs/none`, `theirs/other`, `theirs/same`.", &["rm -r theirs"]);
}

#[test]
fn a_patch_is_the_sessions_own_but_not_a_file_that_it_moves() {
    let sandbox = repository("");
    let patch = "*** Begin Patch\n*** Add File: new.rs\n+a\n*** Update File: ../src/a.rs\n@@\n+a\n*** End Patch";
    let call = json!({ "tool_name": "apply_patch", "tool_input": { "command": patch }, "cwd": sandbox.root.join("docs") });
    sandbox.hook("codex", "PreToolUse", call.clone()).decides("none");
    sandbox.write("docs/new.rs", "a\n").write("src/a.rs", "a\n").hook("codex", "PostToolUse", call);
    sandbox.before_shell("codex", "rm -r docs && git restore src").decides("none");

    let patch =
        "*** Begin Patch\n*** Update File: notes\n*** Move to: moved\n@@\n+b\n*** End Patch";
    let call = json!({ "tool_name": "apply_patch", "tool_input": { "command": patch } });
    sandbox.write("notes", "a\n").hook("codex", "PreToolUse", call.clone()).decides("none");
    sandbox.remove("notes").write("moved", "a\nb\n").hook("codex", "PostToolUse", call);
    sandbox.asks("in `moved`.", &["rm moved"]);
}

#[test]
fn the_journal_holds_no_text_and_survives_damage() {
    let sandbox = repository("");
    let state = sandbox.home.join(".local/state/harness");
    sandbox.session_runs("ls src");
    assert!(!state.exists());
    sandbox.session_writes("canary.txt", "canary").session_runs("echo canary > canary.md");
    let (name, journal) = snapshot(&state).pop_first().unwrap();
    let journal = String::from_utf8(journal).unwrap();
    assert!(name.starts_with("sessions/") && !journal.contains("canary"));
    sandbox.write(state.join(&name), journal + "\n{\"version\":999}\n{\"version\":1,\"is_e");
    sandbox.session_writes("canary.rs", "a").lets_pass(&["rm canary.*"]);
    sandbox.write(state.join(name), "").asks("`canary.md`", &["rm canary.*"]);
}

//! Each runtime's lines become the right events, in the right turns.

use std::path::Path;

use harness_adapters::port::transcript::{Detail, Transcript};
use harness_adapters::runtimes::reader_of;
use harness_core::event::Kind;
use serde_json::{Value as Json, json};

use super::transcripts::*;
use crate::support::Sandbox;

/// Each step as `<turn> <what>`, and the transcript.
fn read(path: &Path, detail: Detail) -> (Vec<String>, Transcript) {
    let mut steps = Vec::new();
    let transcript = reader_of(path).unwrap().read(path, detail, &mut |step| {
        let id = step.call_id.unwrap_or_default();
        let what = match step.event.kind() {
            Kind::Prompt(text) => format!("prompt {text}"),
            Kind::Reply { text, is_final, .. } => {
                format!("{} {text}", if *is_final { "reply" } else { "aside" })
            }
            Kind::Call(call) => {
                let written = Vec::from_iter(step.event.written_files());
                format!(
                    "{id} {} {}",
                    call.tool,
                    step.event.shell_line().map_or(format!("{written:?}"), str::to_owned)
                )
            }
            Kind::Result { text, .. } => format!("{id} gave `{text}`"),
            Kind::Effect(_) => "effect".to_owned(),
            Kind::Compaction => "compaction".to_owned(),
        };
        steps.push(format!("{} {what}", step.turn));
    });
    (steps, transcript.unwrap())
}

pub(crate) fn claude_code_lines() -> Vec<Json> {
    let denial = json!({ "permissionDecision": { "decision": "reject", "source": "hook" } });
    vec![
        prompt("push"),
        reply("a", 1),
        shell("a", "git push -f"),
        shell("a", "git push -f"),
        with(result("a", "no"), denial),
        with(prompt("feedback"), json!({ "isMeta": true })),
        json!({ "type": "system", "subtype": "compact_boundary" }),
        with(prompt("summary"), json!({ "isCompactSummary": true })),
        json!({ "type": "novelty", "message": 7 }),
        reply("b", 1),
        prompt("again"),
        with(prompt("brief"), json!({ "isSidechain": true })),
        call("c", "Agent", json!({ "prompt": "look" })),
        result("c", "seen"),
    ]
}

#[test]
fn claude_code_turns_start_at_what_the_user_says() {
    let sandbox = Sandbox::empty();
    let (steps, transcript) = read(&sandbox.session("s", &claude_code_lines()), Detail::Full);
    let expected = [
        "1 prompt push",
        "1 aside Done.",
        "1 a Bash git push -f",
        "1 a gave `no`",
        "1 compaction",
        "1 reply Done.",
        "2 prompt again",
        "2 prompt brief",
        "2 c Agent []",
        "2 c gave `seen`",
    ];
    assert_eq!(steps, expected);
    assert_eq!((transcript.denied, transcript.unreadable_lines), (vec!["a".to_owned()], 0));
}

#[test]
fn skipping_output_loses_no_event_denial_or_subagents_answer() {
    let sandbox = Sandbox::empty();
    let calls = [shell("a", "ls"), shell("b", "ls"), call("c", "Agent", json!({}))];
    let path = sandbox.session("s", &calls);
    let mut text = std::fs::read_to_string(&path).unwrap();
    for (id, rest) in [
        ("a", ""),
        ("b", r#","permissionDecision":{"decision":"reject","source":"hook"}"#),
        ("c", ""),
    ] {
        let block = format!(r#"{{"tool_use_id":"{id}","type":"tool_result","content":"out"}}"#);
        text += &format!("{{\"type\":\"user\",\"message\":{{\"content\":[{block}]}}{rest}}}\n");
    }
    sandbox.write(&path, text);
    let (steps, transcript) = read(&path, Detail::WithoutOutput);
    assert_eq!(steps[3..], ["0 a gave ``", "0 b gave ``", "0 c gave `out`"]);
    assert_eq!(transcript.denied, ["b"]);
}

pub(crate) fn codex_lines() -> Vec<Json> {
    let item = |item: Json| rollout("event_msg", json!({ "type": "item_completed", "item": item }));
    let ran = |id: &str, line: &str| {
        item(
            json!({ "type": "CommandExecution", "id": id, "command": ["/bin/bash", "-lc", line], "aggregated_output": "ok" }),
        )
    };
    let usage = json!({ "input_tokens": 1000, "cached_input_tokens": 400, "cache_write_input_tokens": 100, "output_tokens": 50 });
    let change =
        json!({ "/app/a": { "type": "update", "unified_diff": "@@ -1 +1 @@\n-old\n+new\n" } });
    let meta = json!({ "id": "child", "session_id": "root", "parent_thread_id": "root", "agent_role": "reviewer", "subagent_history_start_ordinal": 2 });
    let lines = [
        rollout("session_meta", meta),
        ran("copied", "git push -f"),
        rollout("turn_context", json!({ "turn_id": "t1", "model": "gpt-5" })),
        item(json!({ "type": "UserMessage", "content": [{ "text": "go" }] })),
        rollout(
            "response_item",
            json!({ "type": "custom_tool_call", "name": "exec", "call_id": "cell", "input": "tools.x()" }),
        ),
        ran("exec-1", "ls"),
        rollout(
            "response_item",
            json!({ "type": "function_call", "name": "exec_command", "call_id": "direct", "arguments": r#"{"cmd":"pwd"}"# }),
        ),
        ran("direct", "pwd"),
        rollout("token_usage_record", json!({ "response_id": "r", "usage": usage })),
        rollout(
            "event_msg",
            json!({ "type": "token_count", "info": { "total_token_usage": { "input_tokens": 9999 } } }),
        ),
        rollout("compacted", json!({})),
        rollout("turn_context", json!({ "turn_id": "t1" })),
        item(json!({ "type": "FileChange", "id": "exec-2", "changes": change })),
        item(json!({ "type": "AgentMessage", "content": [{ "text": "done" }] })),
        rollout(
            "response_item",
            json!({ "type": "message", "role": "assistant", "content": [{ "text": "done" }] }),
        ),
    ];
    lines
        .into_iter()
        .zip(0..)
        .map(|(line, ordinal)| with(line, json!({ "ordinal": ordinal })))
        .collect()
}

#[test]
fn a_codex_subagent_has_each_of_its_own_calls_once_and_none_of_its_parents() {
    let sandbox = Sandbox::empty();
    let (steps, transcript) =
        read(&sandbox.transcript("rollout.jsonl", &codex_lines()), Detail::Full);
    let expected = [
        "1 prompt go",
        "1 exec-1 Bash ls",
        "1 exec-1 gave `ok`",
        "1 direct Bash pwd",
        "1 direct gave `ok`",
        "1 compaction",
        r#"1 exec-2 apply_patch [("/app/a", "new\n")]"#,
        "1 exec-2 gave ``",
        "1 reply done",
    ];
    assert_eq!(steps, expected);
    let tokens = transcript.tokens();
    assert_eq!(
        [tokens.input, tokens.cache_read, tokens.cache_write, tokens.output],
        [500, 400, 100, 50]
    );
    assert_eq!((&*transcript.session, transcript.role.as_deref()), ("root", Some("reviewer")));
}

pub(crate) fn gemini_lines(session: &str) -> Vec<Json> {
    let tokens = json!({ "input": 100, "cached": 40, "output": 10, "thoughts": 5 });
    let calls = json!([
        { "id": "c1", "name": "run_shell_command", "args": { "command": "ls" } },
        { "id": "c2", "name": "write_file", "args": { "file_path": "a", "content": "x", "modified_by_user": true } },
        { "id": "c3", "name": "invoke_agent", "args": { "agent_name": "reviewer" }, "agentId": "child" },
    ]);
    vec![
        json!({ "sessionId": session, "projectHash": "h", "startTime": TIME }),
        json!({ "id": "u1", "type": "user", "content": [{ "text": "go" }] }),
        json!({ "id": "g1", "type": "gemini", "content": "", "tokens": tokens }),
        json!({ "$set": { "lastUpdated": TIME } }),
        json!({ "id": "r1", "type": "user", "content": [{ "functionResponse": {} }] }),
        json!({ "id": "u2", "type": "user", "content": "more" }),
        json!({ "id": "g1", "type": "gemini", "content": "", "tokens": tokens, "toolCalls": calls }),
    ]
}

#[test]
fn gemini_transcripts_are_found_under_its_home_variable() {
    let sandbox = Sandbox::empty();
    sandbox.transcript("moved/.gemini/tmp/app/chats/session-1-s.jsonl", &gemini_lines("s"));
    let mut usage = sandbox.command("usage --all --json");
    usage.env("GEMINI_CLI_HOME", sandbox.home.join("moved"));
    assert_eq!(crate::support::run(&mut usage, "").expect(0).json()["totals"]["output"], 15);
}

#[test]
fn a_gemini_message_that_is_written_again_keeps_its_place() {
    let sandbox = Sandbox::empty();
    let path = sandbox
        .transcript(".gemini/tmp/app/chats/session-1-12345678.jsonl", &gemini_lines("12345678-9"));
    sandbox.transcript(".gemini/tmp/app/chats/12345678-9/child.jsonl", &gemini_lines("child"));
    let root = sandbox.home.join(".gemini/tmp/app/.project_root");
    sandbox.write(&root, "/app");
    let expected = [
        "1 prompt go",
        "1 c1 run_shell_command ls",
        "1 c2 write_file []",
        "1 c3 invoke_agent []",
        "2 prompt more",
    ];
    assert_eq!(read(&path, Detail::Full).0, expected);
    let report = sandbox.usage("--by role");
    assert_eq!(
        fields(row(&report["rows"], "reviewer"), "input cache_read output"),
        json!([60, 40, 15])
    );
    assert_eq!((&report["sessions"], &report["totals"]["output"]), (&json!(1), &json!(30)));

    sandbox.write(&root, r"C:\app");
    assert_eq!(read(&path, Detail::Full).0[1], "1 c1 run_shell_command []");

    std::fs::remove_file(root).unwrap();
    assert_eq!(read(&path, Detail::Full).0, expected);
    let projects = json!({ "projects": { r"C:\app": "app" } });
    sandbox.write(sandbox.home.join(".gemini/projects.json"), projects.to_string());
    assert_eq!(read(&path, Detail::Full).0[1], "1 c1 run_shell_command []");
}

#[test]
fn long_damaged_and_half_written_lines_cost_only_themselves() {
    let sandbox = Sandbox::empty();
    let long = response("long", 1, json!({ "type": "text", "text": "x".repeat(1 << 20) }));
    let halved_emoji = reply("halved", 20).to_string().replace("Done.", r"cut \ud83d");
    let (oversized, last) = ("y".repeat(33 << 20), reply("last", 300));
    let text = format!(
        "{long}\n{{\"type\":\"assist\n{halved_emoji}\r\n{oversized}\n\n{last}\n{{\"type\":\"assistant\",\"mess"
    );
    sandbox.write("s.jsonl", text);
    let (_, transcript) = read(&sandbox.root.join("s.jsonl"), Detail::Full);
    assert_eq!((transcript.tokens().output, transcript.unreadable_lines), (321, 2));
}

#[test]
fn no_damage_to_a_transcript_makes_a_reader_fail() {
    let (sandbox, mut random) = (Sandbox::empty(), fastrand::Rng::with_seed(11));
    for lines in [claude_code_lines(), codex_lines(), gemini_lines("s")] {
        let whole = text_of(&lines).into_bytes();
        for _ in 0..150 {
            let mut bytes = whole.clone();
            for _ in 0..3 {
                let place = random.usize(..bytes.len());
                bytes[place] = random.choice(*b"\"\\{}[]\n9-u\xFF").unwrap();
            }
            sandbox.write("s.jsonl", bytes);
            let (steps, _) = read(&sandbox.root.join("s.jsonl"), Detail::WithoutOutput);
            assert!(steps.len() <= 2 * lines.len());
        }
    }
}

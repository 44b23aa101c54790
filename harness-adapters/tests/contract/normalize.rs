//! Payload in, hook out.

use std::collections::BTreeSet;
use std::fs;

use harness_adapters::port::{Hook, MAX_RESULT, Moment};
use harness_core::event::{Action, Event, Kind};
use harness_core::text::sha256;
use serde_json::{Value as Json, json};

use crate::runtime::{Provenance, Runtime, remove};

/// What every runtime has a payload for, unless it `lacks` one. That of a tested client is a recording.
const REQUIRED: [&str; 8] = [
    "session-start",
    "prompt",
    "stop",
    "read",
    "shell",
    "shell-result",
    "shell-in-subagent",
    "spawn",
];

#[test]
fn the_manifest_lists_every_fixture_with_its_hash_and_origin() {
    for runtime in Runtime::all() {
        let manifest = &runtime.manifest;
        assert_eq!(manifest.format, 1);
        assert!(!manifest.recording.is_empty());
        let files = fs::read_dir(&runtime.folder).unwrap().map(|entry| entry.unwrap().file_name());
        let on_disk: BTreeSet<_> =
            files.filter_map(|file| Some(file.to_str()?.strip_suffix(".json")?.into())).collect();
        assert_eq!(on_disk, manifest.fixtures.keys().cloned().collect::<BTreeSet<_>>());
        for (name, fixture) in runtime.fixtures() {
            let hash = sha256(runtime.bytes(name));
            assert_eq!(hash, fixture.sha256, "{}/{name}", runtime.name);
        }
        let is_due = |name: &&str| !manifest.lacks.iter().any(|lacked| lacked == name);
        for name in REQUIRED.into_iter().filter(is_due) {
            let is_recorded = manifest.fixtures[name].provenance == Provenance::Recorded;
            assert_eq!(is_recorded, runtime.is_tested(), "{}/{name}", runtime.name);
        }
        if is_due(&"multi-file-edit") {
            assert!(runtime.hook("multi-file-edit").event.unwrap().written_paths().count() > 1);
        }
    }
}

#[test]
fn each_fixture_means_what_its_manifest_says() {
    for runtime in Runtime::all() {
        for (name, fixture) in runtime.fixtures() {
            let hook = runtime.hook(name);
            assert_eq!(meaning(&hook), fixture.means, "{}/{name}", runtime.name);
            // An event can turn out to be of less concern than its name says, never of more.
            let is_demoted = matches!(hook.moment, Moment::Other | Moment::SubagentStart);
            assert!(is_demoted || runtime.adapter.moment(&fixture.event) == Some(hook.moment));
        }
    }
}

#[test]
fn native_ids_and_folders_are_kept_as_sent() {
    for runtime in Runtime::common() {
        for (name, _) in runtime.fixtures().filter(|(_, f)| f.provenance == Provenance::Recorded) {
            let (hook, payload) = (runtime.hook(name), runtime.json(name));
            assert_eq!(json!(hook.session), payload["session_id"]);
            assert_eq!(json!(hook.subagent.map(|subagent| subagent.id)), payload["agent_id"]);
            assert_eq!(json!(hook.call_id), payload["tool_use_id"]);
            assert_eq!(json!(hook.cwd), payload["cwd"]);
            assert_eq!(json!(hook.transcript), payload["transcript_path"]);
            assert_eq!(json!(hook.model), payload["model"]);
        }
    }
}

#[test]
fn a_subagent_works_in_the_users_session_under_an_id_that_the_client_sent() {
    for runtime in Runtime::having("shell-in-subagent") {
        let Hook { session, subagent, .. } = runtime.hook("shell-in-subagent");
        let (id, payload) = (subagent.unwrap().id, runtime.json("shell-in-subagent"));
        assert_ne!(id, session);
        for id in [id, session] {
            assert!(payload.as_object().unwrap().values().any(|sent| *sent == id));
        }
    }
}

#[test]
fn a_subagent_id_is_never_derived() {
    for runtime in Runtime::common() {
        let hook = runtime.changed("shell-in-subagent", |payload| remove(payload, "agent_id"));
        assert_eq!(hook.unwrap().subagent, None);
    }
}

#[test]
fn new_fields_change_nothing() {
    for runtime in Runtime::all() {
        for (name, fixture) in runtime.fixtures() {
            let hook = runtime.changed(name, |payload| {
                payload["added_later"] = json!({ "nested": [1, null] });
                if let Some(input) =
                    payload.get_mut(runtime.field("tool_input")).filter(|input| input.is_object())
                {
                    input["added_later"] = json!(true);
                }
            });
            assert_eq!(meaning(&hook.unwrap()), fixture.means, "{name}");
        }
    }
}

#[test]
fn a_new_tool_or_way_to_start_is_no_error() {
    for runtime in Runtime::all() {
        let hook = runtime
            .changed("shell", |payload| payload[runtime.field("tool_name")] = json!("Teleport"));
        assert!(matches!(hook.unwrap().event.unwrap().as_call().unwrap().action, Action::Other));
        let hook = runtime.changed("session-start", |payload| payload["source"] = json!("import"));
        assert_eq!(hook.unwrap().start, None);
    }
}

#[test]
fn a_byte_order_mark_and_lone_surrogates_are_read() {
    let line = r"echo \ud83d \udc00 \ud83d\ud83d\ude00 \\ud83d";
    for runtime in Runtime::all() {
        let mut payload = runtime.json("shell");
        payload[runtime.field("tool_input")]["command"] = json!("LINE");
        let payload = format!("\u{feff}{payload}\r\n").replace("LINE", line);
        let hook = runtime.adapter.normalize(runtime.event("shell"), payload.as_bytes()).unwrap();
        let expected = "echo \u{fffd} \u{fffd} \u{fffd}😀 \\ud83d";
        assert_eq!(hook.event.unwrap().shell_line(), Some(expected));
    }
}

#[test]
fn a_result_is_cut_at_its_limit() {
    for runtime in Runtime::all() {
        let response = json!(["é".repeat(MAX_RESULT - 2), "more"]);
        let hook = runtime
            .changed("shell-result", |payload| payload[runtime.field("tool_response")] = response);
        let event = hook.unwrap().event.unwrap();
        let Kind::Result { text, .. } = event.kind() else { panic!("no result") };
        assert!(text.ends_with("é\nm"));
        assert_eq!(text.chars().count(), MAX_RESULT);
    }
}

#[test]
fn a_repeated_stop_is_marked() {
    for runtime in Runtime::all() {
        let hook = runtime.changed("stop", |payload| payload["stop_hook_active"] = json!(true));
        assert!(hook.unwrap().is_repeated_stop);
    }
}

/// The hook in the words of a manifest's `means`.
fn meaning(hook: &Hook) -> Json {
    let mut means = json!({
        "moment": hook.moment,
        "start": hook.start,
        "acts_as": hook.subagent.as_ref().and_then(|subagent| subagent.role.as_ref()),
        "repeated": hook.is_repeated_stop.then_some(true),
    });
    for event in hook.event.iter().chain(&hook.finished_call) {
        describe(event, &mut means);
    }
    means.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    means
}

fn describe(event: &Event, means: &mut Json) {
    match event.kind() {
        Kind::Prompt(text) => means["prompt"] = json!(text),
        Kind::Reply { .. } => means["reply"] = json!(event.reply_text()),
        Kind::Effect(_) => unreachable!("no payload holds an effect"),
        Kind::Compaction => means["compacted"] = json!(true),
        Kind::Result { text, .. } => means["result"] = json!(text),
        Kind::Call(call) => match &call.action {
            Action::Shell { line, .. } => means["shell"] = json!(line),
            Action::Edit => means["writes"] = json!(event.written_files().collect::<Vec<_>>()),
            Action::Read => means["reads"] = json!(true),
            Action::Spawn { role, brief } => {
                means["spawns"] = json!(role);
                means["brief"] = json!(brief);
            }
            Action::Other => {}
        },
    }
}

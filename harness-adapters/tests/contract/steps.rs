//! What each runtime's editing tools do to files.

use std::path::Path;

use harness_core::event::{Edit, Step};
use serde_json::{Value as Json, json};

use crate::runtime::Runtime;

fn steps(runtime: &'static str, tool: &str, input: Json) -> Vec<Step> {
    let runtime = Runtime::named(runtime);
    let hook = runtime.changed("shell", |payload| {
        payload[runtime.field("tool_name")] = json!(tool);
        payload[runtime.field("tool_input")] = input;
    });
    let mut hook = hook.unwrap();
    hook.describe_call(&[], Path::new("/app"));
    hook.event.unwrap().as_call().unwrap().steps.clone()
}

fn replacing(path: &str, old: &str, new: &str, is_everywhere: bool) -> Step {
    Step::new(path, Edit::Replace { old: old.into(), new: new.into(), is_everywhere })
}

#[test]
fn a_whole_file_is_set() {
    for (runtime, tool, input) in [
        ("claude-code", "Write", json!({ "file_path": "f", "content": "a" })),
        ("claude-code", "mcp__fs__write_file", json!({ "path": "f", "content": "a" })),
        ("copilot", "Write", json!({ "path": "f", "file_text": "a" })),
        ("copilot", "create_file", json!({ "filePath": "file://f", "content": "a" })),
        ("cursor", "Write", json!({ "path": "f", "contents": "a" })),
        ("cursor", "Edit", json!({ "file_path": "f", "content": "a" })),
        ("gemini-cli", "write_file", json!({ "file_path": "f", "content": "a" })),
        ("opencode", "write", json!({ "filePath": "f", "content": "a" })),
        ("codex", "Bash", json!({ "command": "printf a > ./f" })),
    ] {
        let expected = [Step::new("f", Edit::Set("a".into()))];
        assert_eq!(steps(runtime, tool, input), expected, "{runtime} {tool}");
    }
}

#[test]
fn a_replacement_says_whether_it_is_for_all() {
    for (runtime, tool, [path, old, new, all]) in [
        ("claude-code", "Edit", ["file_path", "old_string", "new_string", "replace_all"]),
        (
            "codex",
            "mcp__ide__replace_text_in_file",
            ["pathInProject", "oldText", "newText", "replaceAll"],
        ),
        ("copilot", "Edit", ["path", "old_str", "new_str", "replace_all"]),
        ("cursor", "StrReplace", ["path", "old_string", "new_string", "replace_all"]),
        ("gemini-cli", "replace", ["file_path", "old_string", "new_string", "allow_multiple"]),
        ("opencode", "edit", ["filePath", "oldString", "newString", "replaceAll"]),
    ] {
        for is_everywhere in [false, true] {
            let input = json!({ path: "f", old: "a", new: "b", all: is_everywhere });
            let expected = [replacing("f", "a", "b", is_everywhere)];
            assert_eq!(steps(runtime, tool, input), expected, "{runtime}");
        }
    }
}

#[test]
fn a_list_of_edits_keeps_its_order() {
    let expected = [replacing("f", "a", "b", false), replacing("f", "b", "c", false)];
    for (tool, old, new) in
        [("MultiEdit", "old_string", "new_string"), ("mcp__fs__edit_file", "oldText", "newText")]
    {
        let edits = json!([{ old: "a", new: "b" }, { old: "b", new: "c" }]);
        assert_eq!(
            steps("claude-code", tool, json!({ "file_path": "f", "edits": edits })),
            expected
        );
    }
}

#[test]
fn a_patch_moves_and_then_changes() {
    let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-x\n+y\n*** End Patch\n";
    for (runtime, tool, input) in [
        ("codex", "apply_patch", json!({ "command": patch })),
        ("copilot", "Edit", json!(patch)),
        ("cursor", "ApplyPatch", json!(patch)),
        ("opencode", "patch", json!({ "patchText": patch })),
    ] {
        let [copy, deletion, change] = steps(runtime, tool, input).try_into().unwrap();
        assert_eq!(copy, Step::new("b", Edit::CopyOf("a".into())));
        assert_eq!(deletion, Step::new("a", Edit::Delete));
        assert_eq!((&*change.path, &*change.edit.apply("w\nx\n").unwrap()), ("b", "w\ny\n"));
    }
}

#[test]
fn deletions_appends_and_hidden_edits_are_told_apart() {
    let appended = json!({ "path": "f", "content": "a", "mode": "append" });
    for (runtime, tool, input, edit) in [
        ("cursor", "Delete", json!({ "path": "f" }), Edit::Delete),
        ("codex", "mcp__fs__delete_file", json!({ "path": "f" }), Edit::Delete),
        ("codex", "mcp__serena__delete_lines", json!({ "relative_path": "f" }), Edit::Hidden),
        ("codex", "mcp__desktop__write_file", appended, Edit::Append("a".into())),
        (
            "claude-code",
            "NotebookEdit",
            json!({ "notebook_path": "f", "new_source": "a" }),
            Edit::Hidden,
        ),
        (
            "copilot",
            "edit_notebook_file",
            json!({ "filePath": "f", "newCode": ["a"] }),
            Edit::Hidden,
        ),
    ] {
        assert_eq!(steps(runtime, tool, input), [Step::new("f", edit)], "{tool}");
    }
}

#[test]
fn a_call_with_a_decoy_has_no_steps() {
    let edits = json!([{ "old_string": "a", "new_string": "b" }]);
    for (tool, input) in [
        ("Write", json!({ "file_path": "f", "content": "a", "contents": "b" })),
        ("Write", json!({ "file_path": "f", "content": "a", "edits": edits })),
        ("Edit", json!({ "file_path": "f", "old_string": "a", "old_str": "b", "new_string": "b" })),
        ("Edit", json!({ "file_path": "f", "old_string": "a", "new_string": "b", "content": "c" })),
        ("mcp__fs__write_file", json!({ "path": "f", "content": "a", "text": "b" })),
    ] {
        assert_eq!(steps("claude-code", tool, input.clone()), [], "{input}");
    }
}

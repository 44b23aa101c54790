//! What each of Gemini CLI's tools does.

use std::path::Path;

use harness_core::event::{Action, Call, Read, Status, Step, Write};
use serde_json::Value as Json;

use crate::port::Rejection;
use crate::port::wire::edit::{Changes, Editing};
use crate::port::wire::paths::{is_rooted, percent_decoded};
use crate::port::wire::payload::Fields;
use crate::port::wire::read;

/// Tools that change nothing outside the session.
const HARMLESS: &[&str] = &[
    "activate_skill",
    "ask_user",
    "complete_task",
    "enter_plan_mode",
    "get_internal_docs",
    "glob",
    "google_web_search",
    "list_background_processes",
    "list_directory",
    "list_mcp_resources",
    "read_background_output",
    "read_mcp_resource",
    "update_topic",
    "web_fetch",
    "write_todos",
];

const EDITING: Editing =
    Editing { paths: &["file_path"], contents: &["content", "new_string"], list: "edits" };

/// Where a call was read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Hook,
    PosixTranscript,
    /// One that may be from Windows, where the shell tool runs PowerShell.
    OtherTranscript,
}

pub(super) fn is_edit(tool: &str) -> bool {
    matches!(tool, "write_file" | "replace")
}

pub(super) fn read_call(tool: String, input: Json, origin: Origin) -> Result<Call, Rejection> {
    let arguments = Fields::of(&input, "tool_input")?;
    // An edit that the user modified is not the agent's. A hook ignores this flag, since the agent could forge it.
    let is_users = origin != Origin::Hook
        && (input["modified_by_user"] == true || input.get("ai_proposed_content").is_some());
    let action = match tool.as_str() {
        "run_shell_command" if origin != Origin::OtherTranscript => {
            let line = arguments.required_text("command")?.to_owned();
            return Ok(Call::shell(&tool, input, &line));
        }
        name if is_edit(name) && !is_users => {
            let Changes { writes, steps } = EDITING.changes(arguments)?;
            let writes = writes.into_iter().flat_map(under_each_name).collect();
            let steps = steps.iter().flat_map(step_under_each_name).collect();
            return Ok(Changes { writes, steps }.into_call(tool, input));
        }
        "invoke_agent" => {
            let brief = arguments.text("prompt")?.map(str::to_owned);
            Action::Spawn { role: arguments.name("agent_name")?, brief }
        }
        "read_file" | "read_many_files" | "grep_search" | "search_file_content" => {
            let is_printed = input["names_only"] != true;
            let mut call = read::call(tool, input, is_printed);
            call.reads = call.reads.iter().flat_map(read_under_each_name).collect();
            return Ok(call);
        }
        name if HARMLESS.contains(&name) => Action::Read,
        _ => Action::Other,
    };
    Ok(Call::new(tool, input, action, Vec::new()))
}

/// Reads the lines that the client (0.72.0) puts around a shell's output. It names an exit code only if that is not 0.
pub(super) fn shell_status(result: &str) -> Status {
    let text = result.trim().trim_start_matches("<untrusted_context>");
    let text = text.trim_end_matches("</untrusted_context>").trim();
    let is_about_processes = |line: &&str| {
        line.starts_with("Process Group PGID: ") || line.starts_with("Background PIDs: ")
    };
    let last = text.lines().rev().find(|line| !is_about_processes(line)).unwrap_or_default();
    let is_fault = |label| last.strip_prefix(label).is_some_and(|number: &str| number != "0");
    if ["Command moved to background", "Command is running in"]
        .iter()
        .any(|it| text.starts_with(it))
    {
        Status::Running
    } else if text.starts_with("Command was ") {
        Status::Failed
    } else if !text.starts_with("Output: ") {
        Status::Unknown
    } else if is_fault("Exit Code: ") || is_fault("Signal: ") {
        Status::Failed
    } else {
        Status::Succeeded
    }
}

/// Whether the file is missing, so that the client (0.72.0) would search the workspace and edit one
/// whose path ends the same.
pub(super) fn would_search(call: &Call, cwd: &Path) -> bool {
    let path = call.input["file_path"].as_str().unwrap_or_default();
    call.tool == "replace"
        && call.input["old_string"] != ""
        && !is_rooted(path)
        && !names(path).iter().any(|name| cwd.join(name).exists())
}

fn under_each_name(write: Write) -> Vec<Write> {
    let Some(path) = &write.path else { return vec![write] };
    let under = |name| Write { path: Some(name), content: write.content.clone() };
    names(path).into_iter().map(under).collect()
}

fn step_under_each_name(step: &Step) -> impl Iterator<Item = Step> {
    names(&step.path).into_iter().map(|name| Step::new(name, step.edit.clone()))
}

fn read_under_each_name(read: &Read) -> impl Iterator<Item = Read> {
    let names = read.path.iter().flat_map(|path| names(path));
    names.map(|name| Read { path: Some(name), is_printed: read.is_printed })
}

/// The files that `path` can mean. The client may drop a leading `@`, and decodes `%20` up to twice (0.72.0).
fn names(path: &str) -> Vec<String> {
    let bare = path.strip_prefix('@').map(|rest| rest.trim_start_matches(['/', '\\']));
    let mut names = Vec::new();
    for written in [path].into_iter().chain(bare.filter(|bare| !bare.is_empty())) {
        let decoded = percent_decoded(written);
        let twice = percent_decoded(&decoded);
        names.extend([written.to_owned(), decoded, twice]);
    }
    names.dedup();
    names
}

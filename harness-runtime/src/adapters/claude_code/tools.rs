//! What each of Claude Code's tools does, under its own names and those of its guests.

use harness_core::event::{Action, Call, Write};
use serde_json::Value as Json;

use crate::port::Rejection;
use crate::port::wire::payload::Fields;
use crate::port::wire::{MAX_PATH, check_write_count, patch};

/// Tools that change nothing outside the session.
const HARMLESS: &[&str] = &[
    "AskUserQuestion",
    "BashOutput",
    "CronList",
    "EnterPlanMode",
    "ExitPlanMode",
    "Glob",
    "Grep",
    "LS",
    "LSP",
    "ListAgents",
    "ListMcpResourcesTool",
    "NotebookRead",
    "Read",
    "ReadMcpResourceTool",
    "Skill",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskUpdate",
    "TodoRead",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
];

/// The arguments that hold new text. Copilot's are `file_text` and `new_str`.
const CONTENT: &[&str] =
    &["content", "new_string", "new_source", "file_text", "new_str", "contents"];

pub(super) fn read_call(tool: String, input: Json) -> Result<Call, Rejection> {
    let arguments = Fields::of(&input, "tool_input")?;
    let (action, writes) = match tool.as_str() {
        // A monitor can watch a socket instead of a command.
        "Monitor" if arguments.text("command")?.is_none() => (Action::Other, Vec::new()),
        "Bash" | "Monitor" | "PowerShell" | "Shell" => {
            let line = arguments.required_text("command")?.to_owned();
            return Ok(Call::shell(&tool, input, &line));
        }
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => (Action::Edit, edits(arguments)?),
        "Delete" => {
            (Action::Edit, vec![Write { path: path(arguments)?, content: Some(String::new()) }])
        }
        "Agent" | "Task" => {
            let role = arguments.name("subagent_type")?.or(arguments.name("agent_type")?);
            let brief = arguments.text("prompt")?.map(str::to_owned);
            (Action::Spawn { role, brief }, Vec::new())
        }
        name if HARMLESS.contains(&name) => (Action::Read, Vec::new()),
        _ => (Action::Other, Vec::new()),
    };
    Ok(Call { tool, input, action, writes })
}

/// As [`read_call`], but a guest may send a patch, or an MCP tool's arguments, as one string.
pub(super) fn read_guest_call(tool: String, input: Json) -> Result<Call, Rejection> {
    let (action, writes) = match (tool.as_str(), &input) {
        ("Edit" | "Write" | "apply_patch", Json::String(text)) => {
            (Action::Edit, patch::writes(text)?)
        }
        (name, Json::String(_)) if name.starts_with("MCP:") => (Action::Other, Vec::new()),
        _ => return read_call(tool, input),
    };
    Ok(Call { tool, input, action, writes })
}

/// One write for each of `edits`, or for the call itself if it has none.
fn edits(arguments: Fields) -> Result<Vec<Write>, Rejection> {
    let shared_path = path(arguments)?;
    let write = |edit: Fields| {
        let path = path(edit)?.or_else(|| shared_path.clone());
        Ok(Write { path, content: edit.any_text(CONTENT)?.map(str::to_owned) })
    };
    let edits = arguments.list("edits")?;
    check_write_count(edits.len())?;
    match edits {
        [] => Ok(vec![write(arguments)?]),
        edits => edits.iter().map(|edit| write(Fields::of(edit, "edits")?)).collect(),
    }
}

fn path(arguments: Fields) -> Result<Option<String>, Rejection> {
    let spellings =
        [arguments.text("file_path")?, arguments.text("notebook_path")?, arguments.text("path")?];
    let mut paths = spellings.into_iter().flatten();
    match paths.next() {
        Some(first) if paths.any(|other| other != first) => {
            Err(Rejection::AmbiguousPath("two arguments name different files"))
        }
        Some(first) if first.len() > MAX_PATH => Err(Rejection::AmbiguousPath("it is too long")),
        first => Ok(first.map(str::to_owned)),
    }
}

//! What each of Cursor's tools does. Its manual gives no arguments for an edit, so each reported spelling is read.

use harness_core::event::{Action, Call, Status, Write};
use serde_json::Value as Json;

use crate::port::Rejection;
use crate::port::wire::edit::Editing;
use crate::port::wire::input::status_of_code;
use crate::port::wire::payload::{self, Fields};
use crate::port::wire::{patch, read};

/// Tools that change nothing outside the session.
const HARMLESS: &[&str] = &[
    "Fetch",
    "Glob",
    "LS",
    "List",
    "ListMcpResources",
    "ReadLints",
    "SemanticSearch",
    "TodoWrite",
    "WebFetch",
    "WebSearch",
];

const EDITING: Editing = Editing {
    paths: &["file_path", "path"],
    contents: &["content", "contents", "new_string"],
    list: "edits",
};

pub(super) fn read_call(tool: String, input: Json) -> Result<Call, Rejection> {
    let arguments = || Fields::of(&input, "tool_input");
    let (action, writes) = match (tool.as_str(), input.as_str()) {
        ("Shell" | "Bash", _) => {
            let line = arguments()?.required_text("command")?.to_owned();
            return Ok(Call::shell(&tool, input, &line));
        }
        ("Write" | "Edit" | "ApplyPatch", Some(text)) => {
            return Ok(patch::changes(text)?.into_call(tool, input));
        }
        ("Write" | "Edit" | "StrReplace", _) => {
            return Ok(EDITING.changes(arguments()?)?.into_call(tool, input));
        }
        ("Delete", _) => return Ok(EDITING.deletion(arguments()?)?.into_call(tool, input)),
        ("FetchMcpResource", _) => match arguments()?.text("download_path")? {
            None | Some("") => (Action::Read, Vec::new()),
            Some(path) => (Action::Edit, vec![Write { path: Some(path.into()), content: None }]),
        },
        ("Task", _) => {
            let brief = arguments()?.text("prompt")?.map(str::to_owned);
            (Action::Spawn { role: arguments()?.name("subagent_type")?, brief }, Vec::new())
        }
        ("Read", _) => return Ok(read::call(tool, input, true)),
        ("Grep", _) => {
            let is_printed = input["output_mode"].as_str().is_none_or(|mode| mode == "content");
            return Ok(read::call(tool, input, is_printed));
        }
        // An MCP tool's arguments come as JSON in a string.
        (name, Some(text)) if name.starts_with("MCP:") && text.trim_start().starts_with('{') => {
            let input = payload::parse(text.as_bytes())?.into();
            return Ok(Call::new(tool, input, Action::Other, Vec::new()));
        }
        (name, _) if HARMLESS.contains(&name) => (Action::Read, Vec::new()),
        _ => (Action::Other, Vec::new()),
    };
    Ok(Call::new(tool, input, action, writes))
}

/// The manual gives a shell's result as JSON in a string, with an `exitCode`.
pub(super) fn shell_status(call: &Call, result: &str) -> Status {
    let code = payload::parse(result.as_bytes()).ok().and_then(|it| it.get("exitCode")?.as_i64());
    match code {
        _ if call.input["is_background"] == true => Status::Running,
        Some(code) => status_of_code(code),
        None => Status::Unknown,
    }
}

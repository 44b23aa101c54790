//! What each of OpenCode's tools does, under the names of both versions.

use harness_core::event::{Action, Call};
use serde_json::Value as Json;

use crate::port::Rejection;
use crate::port::wire::edit::Editing;
use crate::port::wire::payload::Fields;
use crate::port::wire::{patch, read};

/// Tools that change nothing outside the session.
const HARMLESS: &[&str] = &[
    "glob",
    "invalid",
    "list",
    "list_mcp_resource_templates",
    "list_mcp_resources",
    "lsp",
    "question",
    "read_mcp_resource",
    "skill",
    "todoread",
    "todowrite",
    "webfetch",
    "websearch",
];

const EDITING: Editing =
    Editing { paths: &["filePath", "path"], contents: &["content", "newString"], list: "edits" };

pub(super) fn read_call(tool: String, input: Json) -> Result<Call, Rejection> {
    let arguments = Fields::of(&input, "input")?;
    let action = match tool.as_str() {
        "bash" | "shell" => {
            let line = arguments.required_text("command")?.to_owned();
            return Ok(Call::shell(&tool, input, &line));
        }
        "write" | "edit" | "multiedit" => {
            return Ok(EDITING.changes(arguments)?.into_call(tool, input));
        }
        "apply_patch" | "patch" => {
            return Ok(
                patch::changes(arguments.required_text("patchText")?)?.into_call(tool, input)
            );
        }
        "task" | "subagent" => {
            let role = arguments.name("subagent_type")?.or(arguments.name("agent")?);
            let brief = arguments.text("prompt")?.map(str::to_owned);
            Action::Spawn { role, brief }
        }
        "read" | "grep" => return Ok(read::call(tool, input, true)),
        name if HARMLESS.contains(&name) => Action::Read,
        _ => Action::Other,
    };
    Ok(Call::new(tool, input, action, Vec::new()))
}

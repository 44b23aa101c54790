//! What each of Codex's tools does.

use harness_core::event::{Action, Call};
use harness_core::shell::internal::single_quoted;
use serde_json::Value as Json;

use crate::port::Rejection;
use crate::port::wire::payload::Fields;
use crate::port::wire::{patch, read};

/// The namespace whose spawns carry their brief as ciphertext.
const ENCRYPTED_NAMESPACE: &str = "collaboration";

/// The client's own namespaces. An MCP server's tools are never taken for the client's.
const NAMESPACES: &[&str] =
    &[ENCRYPTED_NAMESPACE, "multi_agent_v1", "functions", "clock", "goals", "message_user"];

/// Tools that change nothing outside the session.
const HARMLESS: &[&str] = &[
    "curr_time",
    "get_goal",
    "list_agent_models",
    "list_agents",
    "list_mcp_resource_templates",
    "list_mcp_resources",
    "read_mcp_resource",
    "request_user_input",
    "request_user_input_async",
    "send_message_to_user_async",
    "sleep",
    "tool_search",
    "update_plan",
    "wait",
    "wait_agent",
    "web_search",
];

pub(super) fn read_call(tool: String, input: Json) -> Result<Call, Rejection> {
    let name = without_namespace(&tool);
    if let ("apply_patch", Json::String(text)) = (name, &input) {
        return Ok(patch::changes(text)?.into_call(tool, input));
    }
    let arguments = Fields::of(&input, "tool_input")?;
    let action = match name {
        "Bash" | "exec_command" | "shell_command" | "shell" => {
            let line = shell_line(arguments)?;
            return Ok(Call::shell(&tool, input, &line));
        }
        "apply_patch" => {
            let text = arguments.any_text(&["command", "input", "patch"])?;
            let text = text.ok_or(Rejection::MissingField("command"))?;
            return Ok(patch::changes(text)?.into_call(tool, input));
        }
        "spawn_agent" => {
            let brief =
                arguments.text("message")?.filter(|_| !tool.starts_with(ENCRYPTED_NAMESPACE));
            let (role, brief) = (arguments.name("agent_type")?, brief.map(str::to_owned));
            Action::Spawn { role, brief }
        }
        "view_image" => return Ok(read::call(tool, input, true)),
        name if HARMLESS.contains(&name) => Action::Read,
        _ => Action::Other,
    };
    Ok(Call::new(tool, input, action, Vec::new()))
}

/// Whether Codex was verified to accept a rewrite of this form of call.
pub(super) fn can_rewrite(call: &Call) -> bool {
    match call.action {
        Action::Shell { .. } => call.input.get("command").is_some_and(Json::is_string),
        Action::Spawn { .. } => true,
        _ => false,
    }
}

/// The client joins a namespace to a name with nothing between: `collaborationspawn_agent`.
fn without_namespace(tool: &str) -> &str {
    let bare = NAMESPACES.iter().find_map(|namespace| tool.strip_prefix(namespace));
    bare.map_or(tool, |name| name.trim_start_matches(['.', '_']))
}

/// The line to run. Codex's native shell tools pass it in `cmd`, or as a list of words.
fn shell_line(arguments: Fields) -> Result<String, Rejection> {
    let Some(Json::Array(words)) = arguments.0.get("command") else {
        let line = arguments.any_text(&["command", "cmd"])?;
        return line.map(str::to_owned).ok_or(Rejection::MissingField("command"));
    };
    let quoted: Option<Vec<_>> = words.iter().map(|it| it.as_str().map(single_quoted)).collect();
    let wrong_type =
        Rejection::WrongType { field: "command", expected: "a string or a list of them" };
    quoted.map(|words| words.join(" ")).ok_or(wrong_type)
}

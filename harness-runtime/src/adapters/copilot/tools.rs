//! What each of Copilot's tools does: the CLI's, under both of their names, and VS Code's.

use harness_core::event::{Action, Call};
use serde_json::Value as Json;

use crate::port::Rejection;
use crate::port::wire::edit::Editing;
use crate::port::wire::patch;
use crate::port::wire::payload::{self, Fields};

/// Tools that change nothing outside the session.
const HARMLESS: &[&str] = &[
    "AskUserQuestion",
    "Glob",
    "Grep",
    "Read",
    "Skill",
    "TodoWrite",
    "WebFetch",
    "WebSearch",
    "ask_user",
    "fetch_copilot_cli_documentation",
    "file_search",
    "glob",
    "grep",
    "grep_search",
    "list_agents",
    "list_bash",
    "list_dir",
    "read_agent",
    "read_bash",
    "read_file",
    "read_powershell",
    "report_intent",
    "rg",
    "semantic_search",
    "skill",
    "view",
    "web_fetch",
    "web_search",
];

const EDITING: Editing = Editing {
    paths: &["path", "filePath", "file_path"],
    contents: &["file_text", "new_str", "content", "newString", "new_string"],
    list: "replacements",
};

pub(super) fn read_call(tool: String, input: Json) -> Result<Call, Rejection> {
    let input = match input {
        // Some versions send the arguments as JSON in a string.
        Json::String(text) if text.starts_with('{') => payload::parse(text.as_bytes())?.into(),
        // A patch is the whole input.
        Json::String(ref text) if matches!(tool.as_str(), "Edit" | "Write" | "apply_patch") => {
            let writes = patch::writes(text)?;
            return Ok(Call { tool, input, action: Action::Edit, writes });
        }
        input => input,
    };
    let arguments = Fields::of(&input, "tool_input")?;
    let (action, writes) = match tool.as_str() {
        "Bash" | "bash" | "PowerShell" | "powershell" | "run_in_terminal" => {
            let line = arguments.required_text("command")?.to_owned();
            return Ok(Call::shell(&tool, input, &line));
        }
        "Write"
        | "create"
        | "create_file"
        | "Edit"
        | "edit"
        | "replace_string_in_file"
        | "multi_replace_string_in_file" => (Action::Edit, EDITING.writes(arguments)?),
        "apply_patch" => (Action::Edit, patch::writes(arguments.required_text("input")?)?),
        "Agent" | "Task" | "task" | "runSubagent" => {
            let role = arguments.name("agent_type")?.or(arguments.name("agentName")?);
            let brief = arguments.text("prompt")?.map(str::to_owned);
            (Action::Spawn { role, brief }, Vec::new())
        }
        name if HARMLESS.contains(&name) => (Action::Read, Vec::new()),
        _ => (Action::Other, Vec::new()),
    };
    Ok(Call { tool, input, action, writes })
}

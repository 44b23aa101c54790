//! What each of Gemini CLI's tools does.

use harness_core::event::{Action, Call};
use serde_json::Value as Json;

use crate::port::Rejection;
use crate::port::wire::edit::Editing;
use crate::port::wire::payload::Fields;

/// Tools that change nothing outside the session.
const HARMLESS: &[&str] = &[
    "activate_skill",
    "ask_user",
    "complete_task",
    "glob",
    "google_web_search",
    "grep_search",
    "list_directory",
    "read_file",
    "read_many_files",
    "search_file_content",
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
    // What the user changed before accepting is not the agent's text. In a hook, the agent itself could claim that.
    let is_users = origin != Origin::Hook
        && (input["modified_by_user"] == true || input.get("ai_proposed_content").is_some());
    let (action, writes) = match tool.as_str() {
        "run_shell_command" if origin != Origin::OtherTranscript => {
            let line = arguments.required_text("command")?.to_owned();
            return Ok(Call::shell(&tool, input, &line));
        }
        name if is_edit(name) && !is_users => (Action::Edit, EDITING.writes(arguments)?),
        "invoke_agent" => {
            let brief = arguments.text("prompt")?.map(str::to_owned);
            (Action::Spawn { role: arguments.name("agent_name")?, brief }, Vec::new())
        }
        name if HARMLESS.contains(&name) => (Action::Read, Vec::new()),
        _ => (Action::Other, Vec::new()),
    };
    Ok(Call { tool, input, action, writes })
}

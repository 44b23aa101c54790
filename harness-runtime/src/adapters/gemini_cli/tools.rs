//! What each of Gemini CLI's tools does.

use harness_core::event::{Action, Call, Write};
use serde_json::Value as Json;

use crate::port::Rejection;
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

/// The language of a shell call. On Windows the same tool runs PowerShell.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shell {
    Posix,
    Unknown,
}

pub(super) fn read_call(tool: String, input: Json, shell: Shell) -> Result<Call, Rejection> {
    let arguments = Fields::of(&input, "args")?;
    // What the user changed before accepting is not the agent's text.
    let is_users = input["modified_by_user"] == true || input.get("ai_proposed_content").is_some();
    let (action, writes) = match tool.as_str() {
        "run_shell_command" if shell == Shell::Posix => {
            let line = arguments.required_text("command")?.to_owned();
            return Ok(Call::shell(&tool, input, &line));
        }
        "write_file" | "replace" if !is_users => {
            let path = arguments.text("file_path")?.map(str::to_owned);
            let content = arguments.any_text(&["content", "new_string"])?.map(str::to_owned);
            (Action::Edit, vec![Write { path, content }])
        }
        "invoke_agent" => {
            let brief = arguments.text("prompt")?.map(str::to_owned);
            (Action::Spawn { role: arguments.name("agent_name")?, brief }, Vec::new())
        }
        name if HARMLESS.contains(&name) => (Action::Read, Vec::new()),
        _ => (Action::Other, Vec::new()),
    };
    Ok(Call { tool, input, action, writes })
}

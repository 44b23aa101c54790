//! What each of Copilot's tools does: the CLI's, under both of their names, and VS Code's.

use harness_core::event::{Action, Call, Status};
use serde_json::Value as Json;

use crate::port::Rejection;
use crate::port::wire::edit::{Changes, Editing};
use crate::port::wire::input::status_of_code;
use crate::port::wire::payload::{self, Fields};
use crate::port::wire::{patch, paths, read};

/// Tools that change nothing outside the session.
const HARMLESS: &[&str] = &[
    "AskUserQuestion",
    "Glob",
    "Skill",
    "TodoWrite",
    "WebFetch",
    "WebSearch",
    "ask_user",
    "fetch_copilot_cli_documentation",
    "fetch_webpage",
    "file_search",
    "get_terminal_output",
    "glob",
    "list_agents",
    "list_bash",
    "list_dir",
    "list_powershell",
    "manage_todo_list",
    "read_agent",
    "read_bash",
    "read_powershell",
    "report_intent",
    "semantic_search",
    "skill",
    "task_complete",
    "update_todo",
    "web_fetch",
    "web_search",
];

const EDITING: Editing = Editing {
    paths: &["path", "filePath", "file_path"],
    contents: &["file_text", "new_str", "content", "newString", "new_string", "code", "newCode"],
    list: "replacements",
};

pub(super) fn read_call(tool: String, input: Json) -> Result<Call, Rejection> {
    let input = match input {
        // Some versions send the arguments as JSON in a string.
        Json::String(text) if text.starts_with('{') => payload::parse(text.as_bytes())?.into(),
        // A patch is the whole input.
        Json::String(ref text) if matches!(tool.as_str(), "Edit" | "Write" | "apply_patch") => {
            return Ok(patch::changes(text)?.into_call(tool, input));
        }
        input => input,
    };
    let arguments = Fields::of(&input, "tool_input")?;
    let action = match tool.as_str() {
        "Bash" | "bash" | "PowerShell" | "powershell" | "local_shell" | "run_in_terminal"
        | "send_to_terminal" => {
            let line = arguments.required_text("command")?.to_owned();
            return Ok(Call::shell(&tool, input, &line));
        }
        "create_and_run_task" => {
            let line = task_line(Fields::of(&input["task"], "task")?)?;
            return Ok(Call::shell(&tool, input, &line));
        }
        // One tool both shows and changes files, and `PreToolUse` calls it `Edit` either way.
        "Edit" | "str_replace_editor"
            if input["command"] == "view" && !EDITING.has_text(arguments) =>
        {
            return Ok(read::call(tool, input, true));
        }
        "Write"
        | "create"
        | "create_file"
        | "Edit"
        | "edit"
        | "replace_string_in_file"
        | "str_replace_editor"
        | "insert_edit_into_file"
        | "edit_notebook_file"
        | "multi_replace_string_in_file" => return Ok(edits(arguments)?.into_call(tool, input)),
        "apply_patch" => {
            return Ok(patch::changes(arguments.required_text("input")?)?.into_call(tool, input));
        }
        "Agent" | "Task" | "task" | "runSubagent" => {
            let role = arguments.name("agent_type")?.or(arguments.name("agentName")?);
            let brief = arguments.text("prompt")?.map(str::to_owned);
            Action::Spawn { role, brief }
        }
        "Read" | "view" | "read_file" | "grep_search" => return Ok(read::call(tool, input, true)),
        "Grep" | "grep" | "rg" => return Ok(read::search(tool, input)),
        name if HARMLESS.contains(&name) => Action::Read,
        _ => Action::Other,
    };
    Ok(Call::new(tool, input, action, Vec::new()))
}

/// VS Code takes a URL for a path, and a notebook's cell as a list of lines.
fn edits(arguments: Fields) -> Result<Changes, Rejection> {
    let mut changes = match arguments.0.get("newCode") {
        Some(Json::Array(lines)) => {
            let mut joined = arguments.0.clone();
            joined["newCode"] =
                Vec::from_iter(lines.iter().filter_map(Json::as_str)).join("\n").into();
            EDITING.changes(Fields(&joined))?
        }
        _ => EDITING.changes(arguments)?,
    };
    let written = changes.writes.iter_mut().filter_map(|write| write.path.as_mut());
    for path in written.chain(changes.steps.iter_mut().map(|step| &mut step.path)) {
        *path = paths::of_url(path);
    }
    Ok(changes)
}

/// VS Code joins a task's words into one line, and quotes those that hold a space.
fn task_line(task: Fields) -> Result<String, Rejection> {
    let mut line = task.required_text("command")?.to_owned();
    for word in task.list("args")?.iter().filter_map(Json::as_str) {
        let is_quoted = word.starts_with(['"', '\'']);
        line += &if word.contains(' ') && !is_quoted {
            format!(" '{word}'")
        } else {
            format!(" {word}")
        };
    }
    Ok(line)
}

/// The CLI ends a result with a note such as `<shellId: 0 completed with exit code 1>`. VS Code gives none.
pub(super) fn shell_status(call: &Call, result: &str) -> Status {
    let last = result.trim_end().lines().next_back().unwrap_or_default();
    let note = last.strip_prefix('<').and_then(|note| note.strip_suffix('>')).unwrap_or_default();
    let is_running = note.contains("still running")
        || call.input["mode"] == "async"
        || call.input["detach"] == true
        || call.input["isBackground"] == true;
    match note.rsplit_once("exit code ").and_then(|(_, code)| code.parse().ok()) {
        Some(code) => status_of_code(code),
        None if is_running => Status::Running,
        None => Status::Unknown,
    }
}

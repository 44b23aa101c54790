//! The calls in a rollout, under the names and in the shapes that Codex's hooks give them.

use std::path::PathBuf;

use harness_core::event::{Call, Edit, Step, Write};
use serde_json::{Value as Json, json};

use super::records::Payload;
use super::tools;
use crate::port::Rejection;
use crate::port::transcript::content::text_of;
use crate::port::wire::edit::Changes;
use crate::port::wire::paths;
use crate::port::wire::payload::parse;

/// An unparsed call. Parsing is deferred because the same call can appear on two lines.
pub(super) struct RawCall {
    pub(super) tool: String,
    pub(super) cwd: Option<PathBuf>,
    input: Json,
}

impl RawCall {
    /// The call that a response item or a completed item stands for, if any.
    pub(super) fn of(payload: &mut Payload) -> Option<RawCall> {
        let name = payload.name.as_deref().unwrap_or_default();
        let call = |tool: &str, input| RawCall { tool: tool.to_owned(), cwd: None, input };
        Some(match &*payload.kind {
            "function_call" => {
                let input = payload.arguments.as_str().map(|text| parse(text.as_bytes()));
                let input = input
                    .and_then(Result::ok)
                    .map(Json::Object)
                    .unwrap_or(payload.arguments.take());
                match (name, payload.namespace.as_deref().unwrap_or_default()) {
                    ("exec_command" | "shell_command" | "shell", "" | "functions") => shell(&input),
                    (_, server) if server.starts_with("mcp__") => {
                        call(&format!("{}__{name}", server.trim_end_matches('_')), input)
                    }
                    (_, namespace) => call(&format!("{namespace}{name}"), input),
                }
            }
            "local_shell_call" => shell(&payload.action),
            // An `exec` cell is a program, whose calls are logged as separate items.
            "custom_tool_call" if name != "exec" => {
                call(name, json!({ "command": text_of(payload.input) }))
            }
            "web_search_call" | "WebSearch" => call("web_search", json!({})),
            "CommandExecution" => {
                let folder = payload.cwd.as_deref().map(paths::of_url);
                shell(&json!({ "command": payload.command.take(), "workdir": folder }))
            }
            "FileChange" => call("apply_patch", json!({ "changes": payload.changes.take() })),
            "McpToolCall" => {
                let server = payload.server.as_deref()?.replace('-', "_");
                let tool = format!("mcp__{server}__{}", payload.tool.as_deref()?);
                call(&tool, payload.arguments.take())
            }
            _ => return None,
        })
    }

    pub(super) fn read(self, tool: String) -> Result<Call, Rejection> {
        match self.input["changes"].as_object().filter(|_| tool == "apply_patch") {
            Some(changes) => {
                let writes = changes.iter().flat_map(|(path, change)| writes(path, change));
                let steps = changes.iter().filter_map(|(path, change)| steps(path, change));
                let changes =
                    Changes { writes: writes.collect(), steps: steps.flatten().collect() };
                Ok(changes.into_call(tool, self.input))
            }
            None => tools::read_call(tool, self.input),
        }
    }
}

fn shell(arguments: &Json) -> RawCall {
    let command = arguments.get("cmd").unwrap_or(&arguments["command"]);
    // The client runs the agent's line as `<shell> -lc <line>`.
    let command = match command.as_array().map(Vec::as_slice) {
        Some([Json::String(shell), flag, line])
            if shell.ends_with("sh") && (flag == "-lc" || flag == "-c") =>
        {
            line
        }
        _ => command,
    };
    let cwd = arguments["workdir"].as_str().map(PathBuf::from);
    RawCall { tool: "Bash".to_owned(), cwd, input: json!({ "command": command }) }
}

fn writes(path: &str, change: &Json) -> Vec<Write> {
    let write = |path: &str, content| Write { path: Some(path.to_owned()), content };
    let content = match (change["type"].as_str(), change["unified_diff"].as_str()) {
        (Some("delete"), _) => Some(String::new()),
        (_, Some(diff)) => {
            let hunks = diff.split_inclusive('\n').skip_while(|line| !line.starts_with("@@"));
            Some(hunks.filter_map(|line| line.strip_prefix('+')).collect())
        }
        _ => change["content"].as_str().map(str::to_owned),
    };
    match change["move_path"].as_str() {
        Some(moved) => vec![write(path, Some(String::new())), write(moved, content)],
        None => vec![write(path, content)],
    }
}

fn steps(path: &str, change: &Json) -> Option<Vec<Step>> {
    let target = change["move_path"].as_str().unwrap_or(path);
    let edit = match (change["type"].as_str()?, change["unified_diff"].as_str()) {
        ("delete", _) => Edit::Delete,
        ("add", _) => Edit::Set(change["content"].as_str()?.to_owned()),
        (_, Some(diff)) if diff.contains("@@") => Edit::of_hunks(diff)?,
        _ => return Some(Step::moving(path, target).collect()),
    };
    Some(Step::moving(path, target).chain([Step::new(target, edit)]).collect())
}

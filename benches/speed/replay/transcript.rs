//! The tool calls in a Claude Code or Codex transcript, as that runtime's hook would receive them.

use std::path::Path;
use std::{fs, io};

use serde_json::{Value as Json, json};

/// One transcript's calls, and the folder in which its session started.
#[derive(Default)]
pub(super) struct Session {
    pub(super) root: String,
    pub(super) calls: Vec<Call>,
}

pub(super) struct Call {
    pub(super) runtime: &'static str,
    pub(super) id: String,
    pub(super) tool: String,
    pub(super) input: Json,
    /// Where it ran, if the transcript says.
    pub(super) folder: Option<String>,
}

/// A line that is damaged, or of another runtime, holds no call.
pub(super) fn read(path: &Path) -> io::Result<Session> {
    let mut session = Session::default();
    for line in String::from_utf8_lossy(&fs::read(path)?).lines() {
        let may_hold_a_call = line.contains("\"tool_use\"") || line.contains("_call\"");
        if !may_hold_a_call && !session.root.is_empty() {
            continue;
        }
        let Ok(record) = serde_json::from_str::<Json>(line) else { continue };
        if session.root.is_empty() {
            session.root =
                text(&record["cwd"]).or(text(&record["payload"]["cwd"])).unwrap_or_default();
        }
        session.calls.extend(claude_code_calls(&record).chain(codex_call(&record["payload"])));
    }
    Ok(session)
}

fn claude_code_calls(record: &Json) -> impl Iterator<Item = Call> {
    // Some versions nest a subagent's messages in progress records.
    let message = record.pointer("/data/message/message").unwrap_or(&record["message"]);
    let blocks = message["content"].as_array().into_iter().flatten();
    blocks.filter(|block| block["type"] == "tool_use").filter_map(|block| {
        Some(Call {
            runtime: "claude-code",
            id: text(&block["id"])?,
            tool: text(&block["name"])?,
            input: block["input"].clone(),
            folder: text(&record["cwd"]),
        })
    })
}

fn codex_call(item: &Json) -> Option<Call> {
    let mut input: Json = match item["type"].as_str()? {
        "function_call" => serde_json::from_str(item["arguments"].as_str()?).ok()?,
        "custom_tool_call" => json!({ "command": item["input"] }),
        _ => return None,
    };
    let folder = text(&input["workdir"]);
    let mut tool = text(&item["namespace"]).unwrap_or_default() + item["name"].as_str()?;
    if matches!(&*tool, "exec_command" | "shell_command" | "shell") {
        input = json!({ "command": input.get("cmd").unwrap_or(&input["command"]) });
        tool = "Bash".to_owned();
    }
    Some(Call { runtime: "codex", id: text(&item["call_id"])?, tool, input, folder })
}

fn text(value: &Json) -> Option<String> {
    value.as_str().map(str::to_owned)
}

//! Small Claude Code transcripts, written where the client would put them.

use std::path::PathBuf;

use serde_json::{Value as Json, json};

use crate::support::Sandbox;

/// A project whose user prices `small-model` at ten dollars for a million tokens of output.
pub(crate) fn priced_project(config: &str) -> Sandbox {
    let sandbox = Sandbox::new(config);
    let prices = "models.small-model = { input = 0.0, output = 10.0 }";
    sandbox.write(sandbox.home.join(".config/harness/prices.toml"), prices);
    sandbox
}

/// One agent's transcript.
pub(crate) struct Transcript<'a> {
    sandbox: &'a Sandbox,
    pub(crate) path: PathBuf,
    pub(crate) cwd: PathBuf,
    pub(crate) model: &'a str,
    pub(crate) day: &'a str,
    pub(crate) input: u64,
    session: String,
    lines: Vec<String>,
}

impl<'a> Transcript<'a> {
    pub(crate) fn session(sandbox: &'a Sandbox, id: &str) -> Transcript<'a> {
        Transcript {
            sandbox,
            path: sandbox.home.join(format!(".claude/projects/project/{id}.jsonl")),
            cwd: sandbox.root.clone(),
            model: "small-model",
            day: "2026-03-09",
            input: 1000,
            session: id.to_owned(),
            lines: Vec::new(),
        }
    }

    /// A subagent of the session `s1`.
    pub(crate) fn subagent(sandbox: &'a Sandbox, id: &str, role: &str) -> Transcript<'a> {
        let parent = Transcript::session(sandbox, "s1");
        let path = parent.path.with_extension("").join(format!("subagents/agent-{id}.jsonl"));
        sandbox.write(path.with_extension("meta.json"), json!({ "agentType": role }).to_string());
        Transcript { path, ..parent }
    }

    /// A response that runs these shell lines, as far as the transcript says.
    pub(crate) fn call(&mut self, output: u64, commands: &[&str]) -> &mut Self {
        let calls = commands.iter().enumerate().map(|(place, command)| {
            let id = format!("{}-{place}", self.next_id());
            json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } })
        });
        self.respond(Some(output), calls.collect())
    }

    pub(crate) fn reply(&mut self, output: impl Into<Option<u64>>) -> &mut Self {
        self.respond(output.into(), json!([{ "type": "text", "text": "done" }]))
    }

    fn respond(&mut self, output: Option<u64>, content: Json) -> &mut Self {
        let usage =
            output.map(|count| json!({ "input_tokens": self.input, "output_tokens": count }));
        let line = json!({
            "type": "assistant",
            "sessionId": self.session,
            "cwd": self.cwd,
            "timestamp": format!("{}T12:00:00Z", self.day),
            "message": { "id": self.next_id(), "model": self.model, "usage": usage, "content": content },
        });
        self.lines.push(format!("{line}\n"));
        self.sandbox.write(&self.path, self.lines.concat());
        self
    }

    fn next_id(&self) -> String {
        format!("{}-{}", self.path.file_stem().unwrap().display(), self.lines.len())
    }
}

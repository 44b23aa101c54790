//! Gemini CLI, run headless against the Gemini API.

use std::fs;

use harness_core::text::sha256;
use harness_project::supervision::Process;
use serde_json::{Value as Json, json};

use super::client::{
    Client, DUMMY_KEY, Launch, NOT_FILTERED, PROMPT, Purpose, Step, items, text_of,
};
use super::project::ROLE;
use super::report::{Capability, Shortfall};
use super::rig::Rig;
use super::server::Request;

pub(super) struct GeminiCli;

impl Client for GeminiCli {
    fn runtime(&self) -> &'static str {
        "gemini-cli"
    }

    fn start(&self, rig: &Rig, url: &str, launch: Launch) -> Result<Process, Shortfall> {
        let rules = launch.allowed.iter().map(|line| format!("run_shell_command({line})"));
        let settings = json!({
            // With another base URL, it does not infer the way to sign in.
            "security": { "auth": { "selectedType": "gemini-api-key" } },
            "privacy": { "usageStatisticsEnabled": false },
            "tools": { "allowed": Vec::from_iter(rules) },
        });
        rig.write("home/.gemini/settings.json", &settings.to_string())?;
        acknowledge_role(rig)?;

        let mut command = rig.command("gemini");
        command
            .args(["--model", "gemini-2.5-pro", "--prompt", PROMPT])
            .env("GEMINI_API_KEY", DUMMY_KEY)
            .env("GEMINI_CLI_NO_RELAUNCH", "true")
            .env("GEMINI_CLI_TRUST_WORKSPACE", "true")
            .env("GOOGLE_GEMINI_BASE_URL", url);
        Ok(Process::start(command)?)
    }

    fn reason_untested(&self, capability: Capability, _: &str) -> Option<&'static str> {
        (capability == Capability::Rewrite).then_some(NOT_FILTERED)
    }

    fn purpose(&self, request: &Request) -> Purpose {
        let is_step = request.path.ends_with(":streamGenerateContent");
        if is_step { Purpose::Step } else { Purpose::Unknown }
    }

    fn events(&self, _: &Json, id: &str, step: Step) -> Vec<Json> {
        let part = match step {
            Step::Run(line) => {
                // The description keeps it from taking a repeated line for a loop.
                let arguments = json!({ "command": line, "description": id });
                json!({ "functionCall": { "name": "run_shell_command", "args": arguments } })
            }
            Step::Say(text) => json!({ "text": text }),
        };
        let content = json!({ "role": "model", "parts": [part] });
        vec![json!({ "candidates": [{ "content": content, "finishReason": "STOP" }] })]
    }

    /// It gives calls ids of its own, so the result is the one that ends the request.
    fn result(&self, request: &Json, _: &str) -> Option<String> {
        let mut parts = items(&items(&request["contents"]).last()?["parts"]);
        parts.find_map(|part| part["functionResponse"].get("response")).map(text_of)
    }
}

/// Acknowledges the project's role, as the client's dialog would.
fn acknowledge_role(rig: &Rig) -> Result<(), Shortfall> {
    let definition = fs::read(rig.path(&format!("project/.gemini/agents/{ROLE}.md")))?;
    let project = rig.path("project").to_string_lossy().into_owned();
    let record = json!({ project: { ROLE: sha256(definition) } });
    Ok(rig.write("home/.gemini/acknowledgments/agents.json", &record.to_string())?)
}

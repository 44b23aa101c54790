//! OpenCode, version 1 or 2, run by `opencode run` against the chat completions API.

use harness_project::supervision::Process;
use serde_json::{Value as Json, json};

use super::chat;
use super::client::{Client, DUMMY_KEY, Launch, PROMPT, Purpose, Step};
use super::report::{Capability, Shortfall};
use super::rig::Rig;
use super::server::Request;

pub(super) struct OpenCode;

impl Client for OpenCode {
    fn runtime(&self) -> &'static str {
        "opencode"
    }

    fn announces_version(&self) -> bool {
        true
    }

    fn reason_untested(&self, capability: Capability, version: &str) -> Option<&'static str> {
        let holds_a_stop = matches!(
            capability,
            Capability::StopBlock | Capability::ChangeBlock | Capability::DutyBlock
        );
        (holds_a_stop && version.starts_with("1."))
            .then_some("in version 1, `opencode run` ends before a plugin can prompt it again")
    }

    /// By default it lets every scripted line run, so none needs an allow rule.
    fn start(&self, rig: &Rig, url: &str, launch: Launch) -> Result<Process, Shortfall> {
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": { "baseURL": format!("{url}/v1"), "apiKey": DUMMY_KEY },
            "models": { "model": {} },
        });
        let mut command = rig.command("opencode");
        command
            .args(["run", "--title", "trial", "--model", "scripted/model"])
            // Otherwise version 2 leaves a service running.
            .args((!launch.version.starts_with("1.")).then_some("--standalone"))
            .arg(PROMPT)
            .env(
                "OPENCODE_CONFIG_CONTENT",
                json!({ "provider": { "scripted": provider } }).to_string(),
            )
            .env("OPENCODE_DISABLE_AUTOUPDATE", "true")
            .env("OPENCODE_DISABLE_MODELS_FETCH", "true")
            // Plugins load only after an npm install has ended, which would retry for minutes.
            .env("npm_config_offline", "true");
        Ok(Process::start(command)?)
    }

    fn purpose(&self, request: &Request) -> Purpose {
        chat::purpose(request)
    }

    fn events(&self, request: &Json, id: &str, step: Step) -> Vec<Json> {
        chat::events(request, id, step)
    }

    fn result(&self, request: &Json, id: &str) -> Option<String> {
        chat::result(request, id)
    }
}

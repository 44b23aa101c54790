//! Gemini CLI's hooks. This adapter never replies `ask`, since that hangs a headless client.

pub(super) mod setup;
mod tools;
pub(super) mod transcript;

use std::path::PathBuf;

use harness_core::event::Event;
use serde_json::Value as Json;

use self::tools::Origin;
use crate::port::transcript::home_of;
use crate::port::wire::output::{Dialect, Output};
use crate::port::wire::payload::{Object, rename};
use crate::port::wire::{input, payload, tail};
use crate::port::{
    Adapter, Capability, Environment, Evidence, Hook, Installation, Moment, Rejection, Reply,
};

static EVIDENCE: Evidence = Evidence {
    runtime: "gemini-cli",
    program: "gemini",
    versions: &["0.72.0"],
    verified: {
        use Capability::*;
        &[Deny, Rewrite, Context, Notice, BlockStop]
    },
};

const DIALECT: Dialect = Dialect {
    text_limit: 10_000,
    width: char::len_utf16,
    role_key: "agent_name",
    brief_key: "prompt",
};

pub(super) struct GeminiCli<'a> {
    installation: Installation<'a>,
}

impl<'a> GeminiCli<'a> {
    pub(super) const fn new(environment: &'a dyn Environment) -> Self {
        GeminiCli { installation: Installation::new(&EVIDENCE, environment) }
    }
}

impl Adapter for GeminiCli<'_> {
    fn installation(&self) -> &Installation<'_> {
        &self.installation
    }

    fn moment(&self, event: &str) -> Option<Moment> {
        Some(match event {
            "SessionStart" => Moment::SessionStart,
            "BeforeAgent" => Moment::Prompt,
            "BeforeTool" => Moment::BeforeTool,
            "AfterTool" => Moment::AfterTool,
            "AfterAgent" => Moment::Stop,
            "SessionEnd" => Moment::SessionEnd,
            // `PreCompress` fires before every request, whether or not anything is compressed.
            "PreCompress"
            | "BeforeModel"
            | "AfterModel"
            | "BeforeToolSelection"
            | "Notification" => Moment::Other,
            _ => return None,
        })
    }

    fn launch_folder(&self) -> Option<PathBuf> {
        self.installation.environment.folder("GEMINI_PROJECT_DIR")
    }

    fn passes_context(&self, moment: Moment) -> bool {
        moment != Moment::BeforeTool
    }

    fn normalize(&self, event: &str, payload: &[u8]) -> Result<Hook, Rejection> {
        let moment = self.moment(event).ok_or(Rejection::UnknownEvent)?;
        let mut payload = payload::parse(payload)?;
        rename(&mut payload, "prompt_response", "last_assistant_message");
        let error = payload.get("tool_response").and_then(|response| response.get("error"));
        payload.extend(error.cloned().map(|error| ("error".to_owned(), error)));
        keep_what_the_model_reads(&mut payload);
        let read_call = |tool, input| tools::read_call(tool, input, Origin::Hook);
        let mut hook = input::read(event, moment, payload, read_call)?;
        input::enter_folder(&mut hook, &["dir_path"])?;
        input::read_exit(&mut hook, |_, result| tools::shell_status(result));
        Ok(Hook { can_rewrite: input::is_shell_or_spawn(&hook), ..hook })
    }

    fn check_files(&self, hook: &Hook) -> Result<(), Rejection> {
        match hook.event.as_ref().and_then(Event::as_call).zip(hook.cwd.as_deref()) {
            Some((call, cwd)) if tools::would_search(call, cwd) => Err(Rejection::AmbiguousPath(
                "no file is there, and the client would search for one",
            )),
            _ => Ok(()),
        }
    }

    /// `prompt_response` joins every reply since the prompt, even a blocked one, so the last is
    /// read from the transcript.
    fn final_reply(&self, stop: &Hook) -> Option<String> {
        let is_message = |line: Json| line["type"].is_string().then_some(line);
        let last = tail::find_last(stop.transcript.as_ref()?, is_message)?;
        let text = last["content"].as_str().filter(|_| last["type"] == "gemini")?;
        let all = stop.event.as_ref()?.reply_text()?;
        all.trim_end().ends_with(text.trim_end()).then(|| text.to_owned())
    }

    fn render(&self, event: &str, hook: Option<&Hook>, reply: &Reply) -> String {
        let moment = self.moment(event).unwrap_or(Moment::Other);
        let answer = DIALECT.answer(moment, hook, reply);
        let decision = if moment == Moment::BeforeTool { "deny" } else { "block" };
        let specific = Output::default()
            .with("tool_input", answer.input)
            .with("additionalContext", answer.context);
        Output::default()
            .with("decision", answer.refusal.as_ref().and(Some(decision)))
            .with("reason", answer.refusal)
            .with_specific(event, specific)
            .with("systemMessage", answer.notice)
            .into_stdout()
    }

    fn within<'a>(&self, environment: &'a dyn Environment) -> Box<dyn Adapter + 'a> {
        Box::new(GeminiCli::new(environment))
    }
}

/// The client's folder. `GEMINI_CLI_HOME` replaces the user's home folder, not `.gemini` itself.
fn home(environment: &dyn Environment) -> Option<PathBuf> {
    Some(home_of(environment, Some("GEMINI_CLI_HOME"), "")?.join(".gemini"))
}

/// Reduces a tool's response to `llmContent`, as the rest is for display. An edit's is skipped,
/// since it echoes the agent's text.
fn keep_what_the_model_reads(payload: &mut Object) {
    let is_edit = payload.get("tool_name").and_then(Json::as_str).is_some_and(tools::is_edit);
    if let Some(response) = payload.get_mut("tool_response").filter(|_| !is_edit)
        && let Some(content) = response.get_mut("llmContent")
    {
        *response = content.take();
    }
}

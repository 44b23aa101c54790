//! GitHub Copilot's hooks, under both spellings of their events.
//!
//! This adapter never replies `ask`, since a hook cannot tell whether a person would see it.

pub(super) mod setup;
mod tools;

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde_json::Value as Json;

use crate::port::wire::output::Dialect;
use crate::port::wire::payload::{Fields, Object, rename};
use crate::port::wire::{input, payload, tail};
use crate::port::{
    Adapter, Cancellation, Capability, Environment, Evidence, Hook, Installation, Moment,
    Rejection, Reply,
};

static EVIDENCE: Evidence = Evidence {
    runtime: "copilot",
    program: "copilot",
    versions: &["1.0.102"],
    verified: {
        use Capability::*;
        &[Deny, Rewrite, Context, BlockStop]
    },
};

const DIALECT: Dialect = Dialect {
    text_limit: 10_000,
    width: char::len_utf8,
    role_key: "agent_type",
    brief_key: "prompt",
};

/// Its other names for the fields of the common layout.
const SPELLINGS: [(&str, &str); 10] = [
    ("sessionId", "session_id"),
    ("transcriptPath", "transcript_path"),
    ("toolName", "tool_name"),
    ("toolArgs", "tool_input"),
    ("toolResult", "tool_result"),
    ("tool_result", "tool_response"),
    ("agentId", "agent_id"),
    ("agentType", "agent_type"),
    ("parentAgentId", "parent_agent_id"),
    ("hookEventName", "hook_event_name"),
];

pub(super) struct Copilot<'a> {
    installation: Installation<'a>,
}

impl<'a> Copilot<'a> {
    pub(super) const fn new(environment: &'a dyn Environment) -> Self {
        Copilot { installation: Installation::new(&EVIDENCE, environment) }
    }
}

impl Adapter for Copilot<'_> {
    fn installation(&self) -> &Installation<'_> {
        &self.installation
    }

    fn moment(&self, event: &str) -> Option<Moment> {
        Some(match event {
            "SessionStart" | "sessionStart" => Moment::SessionStart,
            "UserPromptSubmit" | "userPromptSubmitted" => Moment::Prompt,
            "PreToolUse" | "preToolUse" => Moment::BeforeTool,
            "PostToolUse" | "postToolUse" | "PostToolUseFailure" | "postToolUseFailure" => {
                Moment::AfterTool
            }
            "SubagentStart" | "subagentStart" => Moment::SubagentStart,
            "SubagentStop" | "subagentStop" => Moment::SubagentStop,
            "Stop" | "agentStop" => Moment::Stop,
            "PreCompact" | "preCompact" => Moment::Compaction,
            "SessionEnd" | "sessionEnd" => Moment::SessionEnd,
            "PermissionRequest" | "permissionRequest" | "Notification" | "notification"
            | "errorOccurred" => Moment::Other,
            _ => return None,
        })
    }

    fn launch_folder(&self) -> Option<PathBuf> {
        let names = ["COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"];
        names.into_iter().find_map(|name| self.installation.environment.folder(name))
    }

    fn enclosing_session(&self) -> Option<String> {
        self.installation.environment.variable("COPILOT_AGENT_SESSION_ID")?.into_string().ok()
    }

    fn own_registration(&self) -> Option<&'static str> {
        Some(".github/hooks/harness.json")
    }

    fn normalize(&self, event: &str, payload: &[u8]) -> Result<Hook, Rejection> {
        let moment = self.moment(event).ok_or(Rejection::UnknownEvent)?;
        let mut payload = payload::parse(payload)?;
        translate(&mut payload)?;
        // A call has no id, so its timestamp serves as one: every registration gets the same value.
        let time = payload.get("timestamp").filter(|_| payload.contains_key("tool_name"));
        let time = time.map(|time| time.as_str().map_or_else(|| time.to_string(), str::to_owned));
        payload.entry("tool_use_id").or_insert(time.into());
        let mut hook = input::read(event, moment, payload, tools::read_call)?;
        input::read_exit(&mut hook, tools::shell_status);
        // A subagent fires prompt and stop events as well as its own, so these duplicates are ignored.
        if hook.subagent.is_some() && matches!(moment, Moment::Prompt | Moment::Stop) {
            (hook.moment, hook.event) = (Moment::Other, None);
        }
        let version = self.installation.environment.variable("COPILOT_CLI_BINARY_VERSION");
        hook.client_version = version
            .and_then(|version| version.into_string().ok())
            .filter(|version| Installation::is_version(version));
        hook.can_rewrite = event == "PreToolUse"
            && input::is_shell_or_spawn(&hook)
            && !EVIDENCE.is_known_untested(hook.client_version.as_deref());
        Ok(hook)
    }

    fn final_reply(&self, stop: &Hook) -> Option<String> {
        let transcript = stop.transcript.as_ref().filter(|path| path.is_file())?;
        stop.time.iter().for_each(|time| wait_until_written(transcript, time));
        tail::find_last(transcript, |line| match line["type"].as_str()? {
            _ if !line["agentId"].is_null() => None,
            "assistant.message" => Some(line["data"]["content"].as_str().map(str::to_owned)),
            "user.message" => Some(None),
            _ => None,
        })?
    }

    /// The CLI reads most answers at the top and VS Code reads them nested, so they go in both places.
    fn render(&self, event: &str, hook: Option<&Hook>, reply: &Reply) -> String {
        let moment = self.moment(event).unwrap_or(Moment::Other);
        let answer = DIALECT.answer(moment, hook, reply);
        let denial = answer.refusal.as_deref().filter(|_| moment == Moment::BeforeTool);
        answer
            .nested(event, moment, None)
            .with("permissionDecision", denial.and(Some("deny")))
            .with("permissionDecisionReason", denial)
            .with("additionalContext", answer.context.as_deref())
            .into_stdout()
    }

    fn within<'a>(&self, environment: &'a dyn Environment) -> Box<dyn Adapter + 'a> {
        Box::new(Copilot::new(environment))
    }
}

/// The client writes its transcript about a tenth of a second late (1.0.102).
fn wait_until_written(transcript: &Path, time: &str) {
    let cancellation = Cancellation::after(Duration::from_secs(2));
    let is_behind = |line: Json| Some(line["timestamp"].as_str()? < time);
    while tail::find_last(transcript, is_behind) == Some(true) && !cancellation.is_cancelled() {
        thread::sleep(Duration::from_millis(20));
    }
}

/// Puts `payload` in the common layout.
fn translate(payload: &mut Object) -> Result<(), Rejection> {
    for (theirs, ours) in SPELLINGS {
        rename(payload, theirs, ours);
    }
    // A subagent has a session of its own, but works under its parent's stances and approvals.
    if let Some(parent) = Fields(payload).name("parent_agent_id")? {
        payload.insert("session_id".to_owned(), parent.into());
    }
    if let Some(Json::Object(result)) = payload.get_mut("tool_response")
        && let Some(text) =
            result.remove("text_result_for_llm").or_else(|| result.remove("textResultForLlm"))
    {
        payload.insert("tool_response".to_owned(), text);
    }
    if let Some(source) = payload.get_mut("source").filter(|source| *source == "new") {
        *source = "startup".into();
    }
    Ok(())
}

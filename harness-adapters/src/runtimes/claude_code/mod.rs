//! Claude Code's hooks, which Cursor and Copilot run too.

mod delegation;
mod records;
pub(super) mod setup;
mod tools;
pub(super) mod transcript;

use std::path::PathBuf;

use harness_core::event::{Call, Event, Status};

use crate::port::wire::output::Dialect;
use crate::port::wire::payload::{Fields, Object};
use crate::port::wire::{input, payload};
use crate::port::{
    Adapter, Cancellation, Capability, Environment, Evidence, Headless, Hook, Installation,
    Isolated, Moment, Rejection, Reply, Routing, Unconfinable,
};

// It has no wake: only a Stop hook that is already waiting could start a turn, and none waits.
static EVIDENCE: Evidence = Evidence {
    runtime: "claude-code",
    program: "claude",
    versions: &["2.1.358"],
    verified: {
        use Capability::*;
        &[Deny, Ask, Rewrite, Context, Notice, BlockStop]
    },
};

const DIALECT: Dialect = Dialect {
    // Above this limit, the model gets only a short preview and the path of a file.
    text_limit: 10_000,
    width: char::len_utf16,
    role_key: "subagent_type",
    brief_key: "prompt",
};

/// The permission modes in which a question opens a dialog.
const ASKING_MODES: [&str; 4] = ["default", "acceptEdits", "plan", "auto"];

pub(super) struct ClaudeCode<'a> {
    installation: Installation<'a>,
}

impl<'a> ClaudeCode<'a> {
    pub(super) const fn new(environment: &'a dyn Environment) -> Self {
        ClaudeCode { installation: Installation::new(&EVIDENCE, environment) }
    }

    /// The version in `AI_AGENT=claude-code_2-1-358_harness`.
    fn announced_version(&self) -> Option<String> {
        let agent = self.installation.environment.variable("AI_AGENT")?;
        let version = agent.to_str()?.strip_prefix("claude-code_")?.split('_').next()?;
        Some(version.replacen('-', ".", 2)).filter(|version| Installation::is_version(version))
    }

    /// The runtime that sent `payload`, if it was Cursor or Copilot. Both also set `CLAUDE_PROJECT_DIR`.
    fn other_sender(&self, payload: &Object) -> Option<&'static str> {
        if payload.contains_key("cursor_version") {
            return Some("cursor");
        }
        let is_copilot = payload.contains_key("timestamp")
            && (!payload.contains_key("transcript_path")
                || payload.contains_key("stop_reason")
                || self.installation.environment.variable("COPILOT_CLI").is_some());
        is_copilot.then_some("copilot")
    }

    fn is_attended(&self) -> bool {
        let attended = self.installation.environment.variable("CLAUDE_CODE_SESSION_ATTENDED");
        attended.is_none_or(|value| value != "0")
    }
}

impl Adapter for ClaudeCode<'_> {
    fn installation(&self) -> &Installation<'_> {
        &self.installation
    }

    fn moment(&self, event: &str) -> Option<Moment> {
        Some(match event {
            "SessionStart" => Moment::SessionStart,
            "UserPromptSubmit" => Moment::Prompt,
            "PreToolUse" => Moment::BeforeTool,
            "PostToolUse" | "PostToolUseFailure" => Moment::AfterTool,
            "SubagentStart" => Moment::SubagentStart,
            "SubagentStop" => Moment::SubagentStop,
            "Stop" => Moment::Stop,
            "PreCompact" | "PostCompact" => Moment::Compaction,
            "SessionEnd" => Moment::SessionEnd,
            "InstructionsLoaded"
            | "Notification"
            | "PermissionRequest"
            | "PostToolBatch"
            | "UserPromptExpansion" => Moment::Other,
            _ => return None,
        })
    }

    fn launch_folder(&self) -> Option<PathBuf> {
        self.installation.environment.folder("CLAUDE_PROJECT_DIR")
    }

    fn enclosing_session(&self) -> Option<String> {
        self.installation.environment.variable("CLAUDE_CODE_SESSION_ID")?.into_string().ok()
    }

    /// Claude Code's other shell tools stream their output or are not POSIX shells.
    fn is_plain_shell(&self, call: &Call) -> bool {
        call.tool == "Bash" && call.input["run_in_background"] != true
    }

    fn normalize(&self, event: &str, payload: &[u8]) -> Result<Hook, Rejection> {
        let moment = self.moment(event).ok_or(Rejection::UnknownEvent)?;
        let payload = payload::parse(payload)?;
        if let Some(other_sender) = self.other_sender(&payload) {
            return Err(Rejection::OtherRuntime(other_sender));
        }
        let mode = Fields(&payload).text("permission_mode")?.unwrap_or("default");
        let can_ask = ASKING_MODES.contains(&mode) && self.is_attended();
        let reported =
            payload.get("tool_response").map_or(Status::Succeeded, tools::reported_status);
        let mut hook = input::read(event, moment, payload, tools::read_call)?;
        if let Some(call) = hook.finished_call.as_ref().and_then(Event::as_call)
            && hook.status != Status::Failed
        {
            hook.status = tools::status_of(call, reported);
        }

        let client_version = self.announced_version();
        let can_rewrite = input::is_shell_or_spawn(&hook)
            && !EVIDENCE.is_known_untested(client_version.as_deref());
        Ok(Hook { can_ask, can_rewrite, client_version, ..hook })
    }

    fn render(&self, event: &str, hook: Option<&Hook>, reply: &Reply) -> String {
        let moment = self.moment(event).unwrap_or(Moment::Other);
        // Beside a rewrite, `allow` would skip the user's own permission check.
        DIALECT.answer(moment, hook, reply).nested(event, moment, None).into_stdout()
    }

    fn tells_version_quickly(&self) -> bool {
        true
    }

    fn routing(&self) -> Option<&'static Routing> {
        Some(&delegation::ROUTING)
    }

    fn orchestrating_tools(&self) -> &'static [&'static str] {
        &["Workflow"]
    }

    fn headless(&self, role: Isolated, _: &Cancellation) -> Result<Headless, Unconfinable> {
        Ok(Headless { program: EVIDENCE.program, arguments: delegation::headless(role) })
    }

    fn within<'a>(&self, environment: &'a dyn Environment) -> Box<dyn Adapter + 'a> {
        Box::new(ClaudeCode::new(environment))
    }
}

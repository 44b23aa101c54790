//! Claude Code's hooks, which Cursor and Copilot run too.

mod delegation;
mod guest;
mod records;
pub(super) mod setup;
mod tools;
pub(super) mod transcript;

use std::path::PathBuf;

use harness_core::event::{Action, Event};

use self::guest::Guest;
use crate::port::wire::output::Dialect;
use crate::port::wire::payload::Fields;
use crate::port::wire::{input, payload};
use crate::port::{
    Adapter, Cancellation, Capabilities, Capability, Discovery, DiscoveryError, Environment,
    Evidence, Headless, Hook, Isolated, Moment, Pointer, Receipt, Rejection, Reply, Routing,
    Unavailable, Unconfinable, WakeError,
};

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
    // One more, and the model gets a short preview and the path of a file.
    text_limit: 10_000,
    width: char::len_utf16,
    // `allow` would skip the user's own permission check.
    rewrite_decision: None,
    role_key: "subagent_type",
    brief_key: "prompt",
};

/// The permission modes in which a question opens a dialog.
const ASKING_MODES: [&str; 4] = ["default", "acceptEdits", "plan", "auto"];

pub(super) struct ClaudeCode<'a> {
    environment: &'a dyn Environment,
    discovery: Discovery,
}

impl<'a> ClaudeCode<'a> {
    pub(super) const fn new(environment: &'a dyn Environment) -> Self {
        ClaudeCode { environment, discovery: Discovery::new(&EVIDENCE) }
    }

    /// The version in `AI_AGENT=claude-code_2-1-358_harness`.
    fn announced_version(&self) -> Option<String> {
        let agent = self.environment.variable("AI_AGENT")?;
        let version = agent.to_str()?.strip_prefix("claude-code_")?.split('_').next()?;
        Some(version.replacen('-', ".", 2)).filter(|version| Discovery::is_version(version))
    }

    fn is_attended(&self) -> bool {
        self.environment.variable("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|value| value != "0")
    }
}

impl Adapter for ClaudeCode<'_> {
    fn name(&self) -> &'static str {
        EVIDENCE.runtime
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
        let folder = self.environment.variable("CLAUDE_PROJECT_DIR").map(PathBuf::from);
        folder.filter(|folder| folder.has_root())
    }

    fn enclosing_session(&self) -> Option<String> {
        self.environment.variable("CLAUDE_CODE_SESSION_ID")?.into_string().ok()
    }

    fn normalize(&self, event: &str, payload: &[u8]) -> Result<Hook, Rejection> {
        let moment = self.moment(event).ok_or(Rejection::UnknownEvent)?;
        let payload = payload::parse(payload)?;
        if let Some(guest) = Guest::behind(&payload, self.environment) {
            return guest.read(event, moment, payload);
        }
        let mode = Fields(&payload).text("permission_mode")?.unwrap_or("default");
        let can_ask = ASKING_MODES.contains(&mode) && self.is_attended();
        let hook = input::read(self.name(), event, moment, payload, tools::read_call)?;

        let client_version = self.announced_version();
        let is_untested = client_version.as_deref().is_some_and(|v| !EVIDENCE.of(v).is_tested());
        let action = hook.event.as_ref().and_then(Event::as_call).map(|call| &call.action);
        let can_rewrite =
            !is_untested && matches!(action, Some(Action::Shell { .. } | Action::Spawn { .. }));
        Ok(Hook { can_ask, can_rewrite, client_version, ..hook })
    }

    fn render(&self, event: &str, hook: Option<&Hook>, reply: &Reply) -> String {
        let Some(moment) = self.moment(event) else { return String::new() };
        let mut output = DIALECT.output(event, moment, hook, reply);
        if let Some(guest) = hook.and_then(|hook| Guest::named(hook.caller)) {
            guest.add_own_keys(moment, &mut output);
        }
        output.to_stdout()
    }

    fn capabilities(&self, cancellation: &Cancellation) -> Result<Capabilities, DiscoveryError> {
        self.discovery.capabilities(self.environment, cancellation)
    }

    fn capabilities_of(&self, version: &str) -> Capabilities {
        EVIDENCE.of(version)
    }

    /// Only a Stop hook that is already waiting inside a session can wake it, and none is registered.
    fn wake(&self, _: &Pointer, _: &Cancellation) -> Result<Receipt, WakeError> {
        Err(WakeError::Unavailable(Unavailable::NoTransport))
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

//! Codex's hooks. They cannot ask the user: Codex treats `ask` as a failed hook, and runs the call.

mod command_rules;
mod headless;
mod items;
mod records;
pub(super) mod setup;
mod status;
mod tools;
pub(super) mod transcript;

use std::path::{Path, PathBuf};

use harness_core::event::{Call, Event, Status};

use crate::port::wire::output::Dialect;
use crate::port::wire::payload::Fields;
use crate::port::wire::{input, payload};
use crate::port::{
    Adapter, Cancellation, Capability, Delivery, DiscoveryError, Environment, Evidence, Exit,
    Headless, Hook, Installation, Isolated, Moment, Pointer, Receipt, Rejection, Reply, RunError,
    Support, Unavailable, Unconfinable, WakeError,
};

static EVIDENCE: Evidence = Evidence {
    runtime: "codex",
    program: "codex",
    versions: &["0.177.3"],
    verified: {
        use Capability::*;
        &[Deny, Rewrite, Context, Notice, BlockStop, Wake]
    },
};

const DIALECT: Dialect = Dialect {
    // The client cuts the middle out above 2,500 tokens, which it reckons at four bytes each.
    text_limit: 10_000,
    width: char::len_utf8,
    role_key: "agent_type",
    brief_key: "message",
};

pub(super) struct Codex<'a> {
    installation: Installation<'a>,
}

impl<'a> Codex<'a> {
    pub(super) const fn new(environment: &'a dyn Environment) -> Self {
        Codex { installation: Installation::new(&EVIDENCE, environment) }
    }
}

impl Adapter for Codex<'_> {
    fn installation(&self) -> &Installation<'_> {
        &self.installation
    }

    fn moment(&self, event: &str) -> Option<Moment> {
        Some(match event {
            "SessionStart" => Moment::SessionStart,
            "UserPromptSubmit" => Moment::Prompt,
            "PreToolUse" => Moment::BeforeTool,
            "PostToolUse" => Moment::AfterTool,
            "SubagentStart" => Moment::SubagentStart,
            "SubagentStop" => Moment::SubagentStop,
            "Stop" => Moment::Stop,
            "PreCompact" | "PostCompact" => Moment::Compaction,
            "SessionEnd" => Moment::SessionEnd,
            "Interrupt" | "PermissionRequest" | "PreModelRequest" | "PostModelRequest" => {
                Moment::Other
            }
            _ => return None,
        })
    }

    /// Codex sets no variable for it, but starts the hook's process in that folder.
    fn launch_folder(&self) -> Option<PathBuf> {
        None
    }

    fn enclosing_session(&self) -> Option<String> {
        self.installation.environment.variable("CODEX_SESSION_ID")?.into_string().ok()
    }

    fn restrictions_survive_wrapping(&self, cwd: &Path) -> bool {
        !command_rules::restrict_anything(self.installation.environment, cwd)
    }

    fn is_plain_shell(&self, call: &Call) -> bool {
        call.tool == "Bash"
    }

    fn normalize(&self, event: &str, payload: &[u8]) -> Result<Hook, Rejection> {
        let moment = self.moment(event).ok_or(Rejection::UnknownEvent)?;
        let payload = payload::parse(payload)?;
        Fields(&payload).text("permission_mode")?;
        let hook = input::read(event, moment, payload, tools::read_call)?;
        let call = hook.event.as_ref().and_then(Event::as_call);
        Ok(Hook { can_rewrite: call.is_some_and(tools::can_rewrite), ..hook })
    }

    fn status(&self, hook: &Hook) -> Status {
        let is_untold = hook.moment == Moment::AfterTool && hook.status == Status::Unknown;
        let call = hook.call_id.as_deref().filter(|_| is_untold);
        let found = hook.transcript.as_deref().zip(call);
        found.and_then(|(path, call)| status::in_transcript(path, call)).unwrap_or(hook.status)
    }

    fn render(&self, event: &str, hook: Option<&Hook>, reply: &Reply) -> String {
        let moment = self.moment(event).unwrap_or(Moment::Other);
        // Codex needs `allow` with a rewrite. It approves nothing: the new call still gets the usual permission check.
        DIALECT.answer(moment, hook, reply).nested(event, moment, Some("allow")).into_stdout()
    }

    fn tells_version_quickly(&self) -> bool {
        true
    }

    /// `codex queue` succeeds alike for an idle, a busy and a closed thread, so it proves no more
    /// than that the message is queued.
    fn wake(&self, pointer: &Pointer, cancellation: &Cancellation) -> Result<Receipt, WakeError> {
        let capabilities = self.capabilities(cancellation)?;
        if capabilities.support(Capability::Wake) != Support::Verified {
            let version = capabilities.version().to_owned();
            return Err(WakeError::Unavailable(Unavailable::UntestedVersion(version)));
        }
        if cancellation.is_cancelled() {
            return Err(WakeError::Cancelled);
        }
        let program = EVIDENCE.program;
        let arguments = ["queue", "--thread", pointer.session(), "--message", &pointer.message()];
        let delivery = match self.installation.environment.run(program, &arguments, cancellation) {
            Ok(Exit { code: Some(0), .. }) => Delivery::Queued,
            Ok(Exit { code: Some(code), .. }) => return Err(WakeError::Refused(code)),
            Ok(Exit { code: None, .. }) | Err(RunError::Cancelled) => Delivery::Unknown,
            Err(cause) => return Err(DiscoveryError::NotRun { program, cause }.into()),
        };
        Ok(Receipt { transport: "codex queue", delivery })
    }

    fn headless(
        &self,
        role: Isolated,
        cancellation: &Cancellation,
    ) -> Result<Headless, Unconfinable> {
        headless::command_line(EVIDENCE.program, role, self.installation.environment, cancellation)
    }

    fn within<'a>(&self, environment: &'a dyn Environment) -> Box<dyn Adapter + 'a> {
        Box::new(Codex::new(environment))
    }
}

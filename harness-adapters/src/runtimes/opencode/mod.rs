//! OpenCode, versions 1 and 2. It has no command hooks, so both ends of this protocol are ours:
//! `templates/opencode/plugin.js.tera` is the other. A plugin cannot ask.

pub(super) mod setup;
mod tools;

use std::path::PathBuf;

use harness_core::event::{Call, Status};

use crate::port::wire::output::{Dialect, Output};
use crate::port::wire::payload::{Fields, Object, rename};
use crate::port::wire::{input, payload};
use crate::port::{
    Adapter, Capability, Environment, Evidence, Hook, Installation, Moment, Rejection, Reply,
};

static EVIDENCE: Evidence = Evidence {
    runtime: "opencode",
    program: "opencode",
    versions: &["1.19.5", "2.2.5"],
    verified: {
        use Capability::*;
        &[Deny, Rewrite, Context, BlockStop]
    },
};

/// No spawn is routed, so the role's key, which differs between the versions, is never written.
const DIALECT: Dialect = Dialect {
    text_limit: 10_000,
    width: char::len_utf16,
    role_key: "subagent_type",
    brief_key: "prompt",
};

/// The plugin's names for the fields of the common layout.
const SPELLINGS: [(&str, &str); 8] = [
    ("sessionID", "session_id"),
    ("callID", "tool_use_id"),
    ("id", "tool_use_id"),
    ("tool", "tool_name"),
    ("input", "tool_input"),
    ("output", "tool_response"),
    ("agent", "agent_type"),
    ("reply", "last_assistant_message"),
];

/// The client's own agents that a user talks to.
const MAIN_AGENTS: [&str; 2] = ["build", "plan"];

pub(super) struct OpenCode<'a> {
    installation: Installation<'a>,
}

impl<'a> OpenCode<'a> {
    pub(super) const fn new(environment: &'a dyn Environment) -> Self {
        OpenCode { installation: Installation::new(&EVIDENCE, environment) }
    }
}

impl Adapter for OpenCode<'_> {
    fn installation(&self) -> &Installation<'_> {
        &self.installation
    }

    fn moment(&self, event: &str) -> Option<Moment> {
        Some(match event {
            "session.created" => Moment::SessionStart,
            "chat.message" => Moment::Prompt,
            "tool.execute.before" | "execute.before" => Moment::BeforeTool,
            "tool.execute.after" | "execute.after" => Moment::AfterTool,
            "session.idle" => Moment::Stop,
            _ => return None,
        })
    }

    /// OpenCode sets no variable for it, but the plugin starts the hook in that folder.
    fn launch_folder(&self) -> Option<PathBuf> {
        None
    }

    /// Only version 2 sets this variable.
    fn enclosing_session(&self) -> Option<String> {
        self.installation.environment.variable("OPENCODE_SESSION_ID")?.into_string().ok()
    }

    fn passes_context(&self, moment: Moment) -> bool {
        moment != Moment::BeforeTool
    }

    fn is_plain_shell(&self, call: &Call) -> bool {
        cfg!(unix) && call.input["background"] != true
    }

    fn normalize(&self, event: &str, payload: &[u8]) -> Result<Hook, Rejection> {
        let moment = self.moment(event).ok_or(Rejection::UnknownEvent)?;
        let mut payload = payload::parse(payload)?;
        let version = Fields(&payload).name("version")?.filter(|it| Installation::is_version(it));
        translate(&mut payload)?;
        // A subagent's session fires the same events as the user's, so they are remapped.
        let moment = match (moment, payload.contains_key("agent_id")) {
            (Moment::SessionStart, true) => Moment::SubagentStart,
            (Moment::Prompt | Moment::Stop, true) => Moment::Other,
            (moment, _) => moment,
        };
        // A command that was killed has a null code.
        let exit =
            payload.get("exit").map(|code| input::status_of_code(code.as_i64().unwrap_or(-1)));
        let mut hook = input::read(event, moment, payload, tools::read_call)?;
        input::read_exit(&mut hook, |call, _| match call.input["background"] == true {
            true => Status::Running,
            false => exit.unwrap_or_default(),
        });
        input::enter_folder(&mut hook, &["workdir"])?;
        let can_rewrite =
            input::is_shell_or_spawn(&hook) && !EVIDENCE.is_known_untested(version.as_deref());
        Ok(Hook { can_rewrite, client_version: version, ..hook })
    }

    /// Always prints JSON, so that the plugin can treat any other output as a failure.
    fn render(&self, event: &str, hook: Option<&Hook>, reply: &Reply) -> String {
        let answer = DIALECT.answer(self.moment(event).unwrap_or(Moment::Other), hook, reply);
        Output::default()
            .with("deny", answer.refusal)
            .with("input", answer.input)
            .with("context", answer.context)
            .with("notice", answer.notice)
            .into_line()
    }

    fn within<'a>(&self, environment: &'a dyn Environment) -> Box<dyn Adapter + 'a> {
        Box::new(OpenCode::new(environment))
    }
}

/// Puts `payload` in the common layout. A subagent's session id becomes its agent id, and the root
/// session becomes its session.
fn translate(payload: &mut Object) -> Result<(), Rejection> {
    for (theirs, ours) in SPELLINGS {
        rename(payload, theirs, ours);
    }
    if payload.get("status").is_some_and(|status| *status == "error") {
        payload.insert("error".to_owned(), true.into());
    }
    let fields = Fields(payload);
    let (own, root) = (fields.name("session_id")?, fields.name("rootID")?);
    let is_in_role = payload.contains_key("tool_name")
        && fields.name("agent_type")?.is_some_and(|agent| !MAIN_AGENTS.contains(&agent.as_str()));
    if own.is_some() && (is_in_role || root.is_some()) {
        payload.insert("agent_id".to_owned(), own.into());
        payload.extend(root.map(|root| ("session_id".to_owned(), root.into())));
    }
    Ok(())
}

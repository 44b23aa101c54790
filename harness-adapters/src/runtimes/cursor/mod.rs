//! Cursor's hooks, written from its manual and never run against it.
//!
//! This adapter never replies `ask`, since Cursor would run the call in its automatic modes.

pub(super) mod setup;
mod tools;

use std::path::PathBuf;

use serde_json::{Value as Json, json};

use crate::port::wire::output::{Dialect, Output};
use crate::port::wire::payload::{Fields, Object, rename};
use crate::port::wire::{input, payload, tail};
use crate::port::{
    Adapter, Capability, Environment, Evidence, Hook, Installation, Moment, Rejection, Reply,
};

/// No version was tested, so each capability is only assumed.
static EVIDENCE: Evidence = Evidence {
    runtime: "cursor",
    program: "cursor-agent",
    versions: &[],
    verified: &[Capability::Deny, Capability::Context, Capability::BlockStop],
};

const DIALECT: Dialect = Dialect {
    text_limit: 10_000,
    width: char::len_utf16,
    role_key: "subagent_type",
    brief_key: "prompt",
};

/// Its names for the fields of the common layout.
const SPELLINGS: [(&str, &str); 5] = [
    ("conversation_id", "session_id"),
    ("subagent_id", "agent_id"),
    ("subagent_type", "agent_type"),
    ("tool_output", "tool_response"),
    ("error_message", "error"),
];

pub(super) struct Cursor<'a> {
    installation: Installation<'a>,
}

impl<'a> Cursor<'a> {
    pub(super) const fn new(environment: &'a dyn Environment) -> Self {
        Cursor { installation: Installation::new(&EVIDENCE, environment) }
    }
}

impl Adapter for Cursor<'_> {
    fn installation(&self) -> &Installation<'_> {
        &self.installation
    }

    /// The capitalised names are those of Claude Code's registration, which it runs too.
    fn moment(&self, event: &str) -> Option<Moment> {
        Some(match event {
            "sessionStart" | "SessionStart" => Moment::SessionStart,
            "beforeSubmitPrompt" | "UserPromptSubmit" => Moment::Prompt,
            "preToolUse" | "PreToolUse" | "beforeShellExecution" | "beforeMCPExecution" => {
                Moment::BeforeTool
            }
            "postToolUse" | "PostToolUse" | "postToolUseFailure" | "PostToolUseFailure" => {
                Moment::AfterTool
            }
            "stop" | "Stop" => Moment::Stop,
            "preCompact" | "PreCompact" => Moment::Compaction,
            "sessionEnd" | "SessionEnd" => Moment::SessionEnd,
            "subagentStart"
            | "SubagentStart"
            | "subagentStop"
            | "SubagentStop"
            | "beforeReadFile"
            | "afterFileEdit"
            | "afterShellExecution"
            | "afterMCPExecution"
            | "afterAgentResponse" => Moment::Other,
            _ => return None,
        })
    }

    fn launch_folder(&self) -> Option<PathBuf> {
        let names = ["CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR"];
        names.into_iter().find_map(|name| self.installation.environment.folder(name))
    }

    fn own_registration(&self) -> Option<&'static str> {
        Some(".cursor/hooks.json")
    }

    fn passes_context(&self, moment: Moment) -> bool {
        !matches!(moment, Moment::BeforeTool | Moment::Prompt)
    }

    fn normalize(&self, event: &str, payload: &[u8]) -> Result<Hook, Rejection> {
        let moment = self.moment(event).ok_or(Rejection::UnknownEvent)?;
        let mut payload = payload::parse(payload)?;
        let fields = Fields(&payload);
        // A turn that the user or an error ended must stay ended.
        let is_cut_short =
            moment == Moment::Stop && fields.text("status")?.is_some_and(|it| it != "completed");
        // A call that was denied is reported as a failure too, though it never ran.
        let is_denied = fields.text("failure_type")? == Some("permission_denied");
        if fields.text("hook_event_name")?.is_some_and(|named| self.moment(named) == Some(moment)) {
            payload.remove("hook_event_name");
        }
        translate(event, &mut payload)?;
        let moment = if is_cut_short || is_denied { Moment::Other } else { moment };
        let mut hook = input::read(event, moment, payload, tools::read_call)?;
        input::enter_folder(&mut hook, &["working_directory", "cwd"])?;
        input::read_exit(&mut hook, tools::shell_status);
        // Cursor's transcript has no token counts, so it is needed only for a stop's final reply.
        hook.transcript.take_if(|_| moment != Moment::Stop);
        Ok(hook)
    }

    fn final_reply(&self, stop: &Hook) -> Option<String> {
        let transcript = stop.transcript.as_ref()?;
        let last = tail::find_last(transcript, |line| line["role"].is_string().then_some(line))?;
        let blocks =
            last["message"]["content"].as_array().filter(|_| last["role"] == "assistant")?;
        Some(Vec::from_iter(blocks.iter().filter_map(|block| block["text"].as_str())).join("\n"))
    }

    /// No opinion is `{}`: under `failClosed` silence blocks the call, and `allow` could approve it.
    fn render(&self, event: &str, hook: Option<&Hook>, reply: &Reply) -> String {
        let moment = self.moment(event).unwrap_or(Moment::Other);
        let answer = DIALECT.answer(moment, hook, reply);
        let is_borrowed = event.starts_with(char::is_uppercase);
        let output =
            if is_borrowed { answer.nested(event, moment, None) } else { Output::default() };
        let refusal = answer.refusal.as_deref();
        let output = match moment {
            Moment::BeforeTool => output
                .with("permission", refusal.and(Some("deny")))
                .with("user_message", refusal)
                .with("agent_message", refusal),
            Moment::Stop => output.with("followup_message", refusal),
            Moment::Prompt => output,
            _ => output.with("additional_context", answer.context),
        };
        output.into_line()
    }

    fn within<'a>(&self, environment: &'a dyn Environment) -> Box<dyn Adapter + 'a> {
        Box::new(Cursor::new(environment))
    }
}

/// Puts `payload` in the common layout.
fn translate(event: &str, payload: &mut Object) -> Result<(), Rejection> {
    let fields = Fields(payload);
    // `cwd` can be empty. Of several roots, none is known to be the one that the call runs in.
    let only_root = match (fields.text("cwd")?, fields.list("workspace_roots")?) {
        (None | Some(""), [root]) => Some(root.clone()),
        _ => None,
    };
    let has_looped =
        payload.get("loop_count").and_then(Json::as_u64).is_some_and(|count| count > 0);
    if event == "beforeShellExecution" {
        let input = json!({ "command": fields.required_text("command")? });
        payload.extend([("tool_name".into(), "Shell".into()), ("tool_input".into(), input)]);
    } else if event == "beforeMCPExecution" {
        let tool = format!("MCP:{}", fields.required_text("tool_name")?);
        payload.insert("tool_name".to_owned(), tool.into());
    }
    payload.extend(only_root.map(|root| ("cwd".to_owned(), root)));
    payload.entry("stop_hook_active").or_insert(has_looped.into());
    for (theirs, ours) in SPELLINGS {
        rename(payload, theirs, ours);
    }
    Ok(())
}

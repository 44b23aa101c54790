//! Runtimes that run Claude Code's registration unasked, and send payloads of their own.
//!
//! Rejecting those would block every command there. A guest is never asked a question and never
//! sent a rewrite.

use serde_json::Value as Json;

use super::tools;
use crate::port::wire::input;
use crate::port::wire::output::Output;
use crate::port::wire::payload::{Fields, Object};
use crate::port::{Environment, Hook, Moment, Rejection};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Guest {
    Cursor,
    Copilot,
}

impl Guest {
    /// Who sent `payload`, if Claude Code did not. All three set `CLAUDE_PROJECT_DIR`.
    pub(super) fn behind(payload: &Object, environment: &dyn Environment) -> Option<Guest> {
        if payload.contains_key("cursor_version") {
            return Some(Guest::Cursor);
        }
        let is_copilot = payload.contains_key("timestamp")
            && (!payload.contains_key("transcript_path")
                || environment.variable("COPILOT_CLI").is_some());
        is_copilot.then_some(Guest::Copilot)
    }

    pub(super) fn named(name: &str) -> Option<Guest> {
        [Guest::Cursor, Guest::Copilot].into_iter().find(|guest| guest.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Guest::Cursor => "cursor",
            Guest::Copilot => "copilot",
        }
    }

    pub(super) fn read(
        self,
        event: &str,
        moment: Moment,
        mut payload: Object,
    ) -> Result<Hook, Rejection> {
        match self {
            Guest::Cursor => translate_cursor(event, &mut payload)?,
            Guest::Copilot => translate_copilot(&mut payload),
        }
        input::read(self.name(), event, moment, payload, tools::read_guest_call)
    }

    /// Repeats the answer under the keys that the guest reads in its own registration.
    pub(super) fn add_own_keys(self, moment: Moment, output: &mut Output) {
        let Some(specific) = &output.hook_specific_output else { return };
        let (reason, context) =
            (&specific.permission_decision_reason, &specific.additional_context);
        let keys: &[(&str, &str)] = match (self, moment, reason, context) {
            (Guest::Cursor, Moment::BeforeTool, Some(reason), _) => {
                &[("permission", "deny"), ("user_message", reason), ("agent_message", reason)]
            }
            (Guest::Copilot, Moment::SessionStart, _, Some(context)) => {
                &[("additionalContext", context)]
            }
            _ => &[],
        };
        output.extra.extend(keys.iter().map(|&(key, text)| (key.into(), text.into())));
    }
}

fn translate_cursor(event: &str, payload: &mut Object) -> Result<(), Rejection> {
    let fields = Fields(payload);
    let is_same_event = fields.text("hook_event_name")?.is_some_and(|named| {
        named.eq_ignore_ascii_case(event)
            || (named, event) == ("beforeSubmitPrompt", "UserPromptSubmit")
    });
    // `cwd` can be empty. Of several roots, none is known to be the one that the call runs in.
    let only_root = match (fields.text("cwd")?, fields.list("workspace_roots")?) {
        (None | Some(""), [root]) => Some(root.clone()),
        _ => None,
    };
    let has_looped =
        payload.get("loop_count").and_then(Json::as_u64).is_some_and(|count| count > 0);

    if is_same_event {
        payload.remove("hook_event_name");
    }
    payload.extend(only_root.map(|root| ("cwd".to_owned(), root)));
    payload.entry("stop_hook_active").or_insert(has_looped.into());
    rename(payload, "conversation_id", "session_id");
    rename(payload, "subagent_id", "agent_id");
    rename(payload, "subagent_type", "agent_type");
    rename(payload, "tool_output", "tool_response");
    rename(payload, "error_message", "error");
    Ok(())
}

fn translate_copilot(payload: &mut Object) {
    rename(payload, "tool_result", "tool_response");
    if let Some(source) = payload.get_mut("source").filter(|source| *source == "new") {
        *source = "startup".into();
    }
}

fn rename(payload: &mut Object, theirs: &str, ours: &str) {
    if let Some(value) = payload.remove(theirs) {
        payload.entry(ours).or_insert(value);
    }
}

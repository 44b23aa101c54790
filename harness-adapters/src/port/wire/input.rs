//! Reads a payload in the common layout, with fields such as `session_id`, `tool_name` and `tool_input`.

use std::path::Path;

use harness_core::event::{Action, Call, Event, Kind, McpTool, Status, path};
use serde_json::Value as Json;

use super::paths::{absolute, from_windows, is_rooted};
use super::payload::{Fields, Object};
use crate::port::{Hook, MAX_RESULT, Moment, Rejection, Start, Subagent};

/// Builds the [`Hook`] for `payload`. `can_ask` and `can_rewrite` are false, for the adapter to set.
pub(crate) fn read(
    event: &str,
    moment: Moment,
    mut payload: Object,
    read_call: impl FnOnce(String, Json) -> Result<Call, Rejection>,
) -> Result<Hook, Rejection> {
    let input = payload.remove("tool_input").filter(|input| !input.is_null());
    let fields = Fields(&payload);
    if fields.text("hook_event_name")?.is_some_and(|named| named != event) {
        return Err(Rejection::EventMismatch);
    }
    let role = fields.name("agent_type")?;
    let mut hook = Hook {
        moment,
        session: fields.name("session_id")?.ok_or(Rejection::MissingIdentity)?,
        subagent: fields.name("agent_id")?.map(|id| Subagent { id, role }),
        call_id: fields.name("tool_use_id")?,
        time: payload.get("timestamp").and_then(Json::as_str).map(str::to_owned),
        cwd: fields.text("cwd")?.and_then(absolute),
        transcript: fields.text("transcript_path")?.and_then(absolute),
        subagent_transcript: fields.text("agent_transcript_path")?.and_then(absolute),
        model: fields.name("model")?,
        event: None,
        finished_call: None,
        status: Status::Unknown,
        start: None,
        is_repeated_stop: fields.flag("stop_hook_active")?,
        can_ask: false,
        can_rewrite: false,
        client_version: None,
    };
    match moment {
        Moment::BeforeTool | Moment::AfterTool => {
            let tool = fields.name("tool_name")?.ok_or(Rejection::MissingField("tool_name"))?;
            let mut call = read_call(tool, input.ok_or(Rejection::MissingField("tool_input"))?)?;
            check_paths(&call, &hook)?;
            convert_windows_paths(&mut call, hook.cwd.as_deref());
            if moment == Moment::BeforeTool {
                hook.event = Some(Event::call(call));
            } else {
                hook.status = status(event, &call, &payload);
                hook.event = Some(result(&call, &payload));
                hook.finished_call = Some(Event::call(call));
            }
        }
        Moment::SessionStart => hook.start = fields.text("source")?.and_then(start),
        Moment::Prompt => {
            hook.event = fields.text("prompt")?.map(|text| Event::new(Kind::Prompt(text.into())));
        }
        Moment::Stop => {
            let model = hook.model.clone();
            hook.event = fields
                .text("last_assistant_message")?
                .map(|text| Event::new(Kind::Reply { text: text.into(), model, is_final: true }));
        }
        Moment::Compaction => hook.event = Some(Event::new(Kind::Compaction)),
        Moment::SubagentStart | Moment::SubagentStop | Moment::SessionEnd | Moment::Other => {}
    }
    Ok(hook)
}

/// Sets how a finished shell call ended, from the call and its result's text, unless it is known to have failed.
pub(crate) fn read_exit(hook: &mut Hook, read: impl FnOnce(&Call, &str) -> Status) {
    if let Some(call) = hook.finished_call.as_ref().and_then(Event::as_call)
        && let Some(Kind::Result { text, .. }) = hook.event.as_ref().map(Event::kind)
        && hook.status == Status::Unknown
    {
        hook.status = read(call, text);
    }
}

/// The status that an exit code stands for.
pub(crate) fn status_of_code(code: i64) -> Status {
    if code == 0 { Status::Succeeded } else { Status::Failed }
}

/// Whether the call is one of the two kinds that a [`crate::port::Rewrite`] can change.
pub(crate) fn is_shell_or_spawn(hook: &Hook) -> bool {
    let action = hook.event.as_ref().and_then(Event::as_call).map(|call| &call.action);
    matches!(action, Some(Action::Shell { .. } | Action::Spawn { .. }))
}

/// Moves `cwd` to the folder that a shell call names under one of `arguments`.
pub(crate) fn enter_folder(hook: &mut Hook, arguments: &[&'static str]) -> Result<(), Rejection> {
    let call = hook.call_or_event().and_then(Event::as_call);
    let Some(call) = call.filter(|call| matches!(call.action, Action::Shell { .. })) else {
        return Ok(());
    };
    let folder = Fields::of(&call.input, "tool_input")?.any_text(arguments)?;
    if let Some(folder) = folder.filter(|folder| !folder.is_empty()) {
        let whole = absolute(folder).or_else(|| Some(hook.cwd.as_ref()?.join(folder)));
        hook.cwd = whole.as_deref().map(path::normalize);
    }
    Ok(())
}

impl Hook {
    /// The call that has returned, or else the event.
    pub fn call_or_event(&self) -> Option<&Event> {
        self.finished_call.as_ref().or(self.event.as_ref())
    }

    /// Whether it is about a call of a tool that the adapter does not know.
    pub fn has_unknown_call(&self) -> bool {
        self.event.iter().chain(&self.finished_call).any(Event::is_unknown_call)
    }

    /// Interprets an unknown call by the stock MCP tool descriptions and the project's `own`.
    ///
    /// `can_rewrite` stays false, even if the call turns out to be a shell call.
    pub fn describe_call(&mut self, own: &[&McpTool], root: &Path) {
        let Some(event) = self.finished_call.as_mut().or(self.event.as_mut()) else { return };
        if let Some(call) = event.describe(own.iter().copied()) {
            convert_windows_paths(call, self.cwd.as_deref());
            // A server reports that it ran a line, and not how the line ended.
            if matches!(call.action, Action::Shell { .. }) && self.status == Status::Succeeded {
                self.status = Status::Unknown;
            }
            // An MCP server runs in the project's root, whatever the agent's working folder is.
            self.cwd = Some(root.to_owned());
        }
    }
}

fn convert_windows_paths(call: &mut Call, cwd: Option<&Path>) {
    let cwd = cwd.and_then(Path::to_str).unwrap_or_default();
    for path in call.paths_mut() {
        if let Some(converted) = from_windows(path, cwd) {
            *path = converted;
        }
    }
}

/// An edit must say which files it changes. A shell line need not, and is graded instead.
fn check_paths(call: &Call, hook: &Hook) -> Result<(), Rejection> {
    if !matches!(call.action, Action::Edit) {
        return Ok(());
    }
    let fault = |path: &str| match path {
        _ if path.trim().is_empty() => Some("it is empty"),
        _ if path.contains('\0') => Some("it holds a NUL"),
        _ if !is_rooted(path) && hook.cwd.is_none() => Some("it is relative and there is no `cwd`"),
        _ => None,
    };
    let first = call.writes.iter().find_map(|write| fault(write.path.as_deref().unwrap_or("")));
    first.map_or(Ok(()), |why| Err(Rejection::AmbiguousPath(why)))
}

fn start(source: &str) -> Option<Start> {
    Some(match source {
        "startup" => Start::Startup,
        "resume" => Start::Resume,
        "clear" => Start::Clear,
        "compact" => Start::Compact,
        "fork" => Start::Fork,
        _ => return None,
    })
}

/// A shell tool can succeed although its line failed, so that is left to [`read_exit`].
fn status(event: &str, call: &Call, payload: &Object) -> Status {
    let has_failed = event.ends_with("Failure")
        || payload.get("error").is_some_and(|error| !error.is_null())
        || payload.get("tool_response").is_some_and(|response| response["isError"] == true);
    match call.action {
        _ if has_failed => Status::Failed,
        Action::Shell { .. } => Status::Unknown,
        _ => Status::Succeeded,
    }
}

fn result(call: &Call, payload: &Object) -> Event {
    let response = payload.get("tool_response").or_else(|| payload.get("error"));
    // Spawn and edit responses echo the agent's own input, which is not part of the result.
    let answer = match (&call.action, response) {
        (Action::Spawn { .. }, Some(Json::Object(response))) => response.get("content"),
        (Action::Edit, Some(Json::Object(_))) => None,
        _ => response,
    };
    let (mut text, mut room) = (String::new(), MAX_RESULT);
    if let Some(answer) = answer {
        gather(answer, &mut text, &mut room);
    }
    Event::new(Kind::Result { text, is_from_subagent: matches!(call.action, Action::Spawn { .. }) })
}

/// Appends each string in `value` on its own line, up to `room` characters in all.
fn gather(value: &Json, text: &mut String, room: &mut usize) {
    match value {
        Json::String(piece) if !piece.is_empty() => {
            let separator = (!text.is_empty()).then_some('\n');
            let kept = separator.into_iter().chain(piece.chars()).take(*room);
            text.extend(kept.inspect(|_| *room -= 1));
        }
        Json::Array(items) => items.iter().for_each(|item| gather(item, text, room)),
        Json::Object(fields) => fields
            .iter()
            .filter(|(key, value)| !(*key == "type" && *value == "text"))
            .for_each(|(_, value)| gather(value, text, room)),
        _ => {}
    }
}

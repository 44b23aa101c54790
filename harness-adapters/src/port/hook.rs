//! One hook event, in a runtime-neutral form.

use std::path::PathBuf;

use harness_core::event::{Event, Status};
use serde::Serialize;

/// What a runtime's payload said.
#[derive(Debug, Clone)]
pub struct Hook {
    /// At which point it fired.
    pub moment: Moment,
    /// The runtime's own id for the session. Any printable text: hash it to name a file.
    pub session: String,
    /// The subagent that acts, if it is not the main agent.
    pub subagent: Option<Subagent>,
    /// The runtime's own id for the tool call, the same for each registration that the call fires.
    pub call_id: Option<String>,
    /// When it fired, where the payload says so in RFC 3339.
    pub time: Option<String>,
    /// The absolute folder that the call runs in. The model can choose it, so it does not identify the project.
    pub cwd: Option<PathBuf>,
    /// The transcript, which may not exist yet.
    pub transcript: Option<PathBuf>,
    /// At a subagent's stop, its own transcript.
    pub subagent_transcript: Option<PathBuf>,
    /// The model that acts.
    pub model: Option<String>,
    /// The call, its result, the prompt, the final reply or the compaction.
    pub event: Option<Event>,
    /// After a tool, the call that ran.
    pub finished_call: Option<Event>,
    /// After a tool, how the call ended, as far as the payload says. [`Adapter::status`](super::Adapter::status) may know more.
    pub status: Status,
    /// At a session's start, how it began.
    pub start: Option<Start>,
    /// Whether a hook has already blocked this stop.
    pub is_repeated_stop: bool,
    /// Whether a question would reach a person.
    pub can_ask: bool,
    /// Whether the runtime would run a changed call in place of this one.
    pub can_rewrite: bool,
    /// The client's version, where the hook is told it.
    pub client_version: Option<String>,
}

/// When a hook fires.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Moment {
    /// A session begins or goes on; see [`Start`].
    SessionStart,
    /// A prompt arrives. It may not be a person's, as runtimes send their own messages this way too.
    Prompt,
    /// A tool is about to run.
    BeforeTool,
    /// A tool ran, and succeeded or failed.
    AfterTool,
    /// A subagent begins.
    SubagentStart,
    /// A subagent wants to finish.
    SubagentStop,
    /// The agent wants to end its turn.
    Stop,
    /// The history is about to be replaced with a summary, or just was.
    Compaction,
    /// The session is over.
    SessionEnd,
    /// An event of the runtime's that takes no reply from us.
    Other,
}

/// How a session began.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Start {
    /// From nothing.
    Startup,
    /// From its own earlier history.
    Resume,
    /// After the user cleared the history.
    Clear,
    /// After a compaction.
    Compact,
    /// From a copy of another session's history.
    Fork,
}

/// An agent that another one started.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subagent {
    /// The runtime's own id for it.
    pub id: String,
    /// The role that it runs as.
    pub role: Option<String>,
}

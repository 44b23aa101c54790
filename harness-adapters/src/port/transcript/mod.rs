//! The boundary between a runtime's transcripts and everything that counts.
//!
//! A [`Reader`] translates one file into the [`Event`]s that a hook would have seen. It changes no
//! file, and skips what it does not understand.

pub(crate) mod content;
pub(crate) mod file;
pub(crate) mod lines;
pub(crate) mod pass;
pub(crate) mod recorder;
mod tokens;

use std::io;
use std::path::{Path, PathBuf};

pub use file::plain_path;
use harness_core::event::{Event, Status};
use harness_core::text::decode_utf8_lossy;
pub use pass::{Bookmark, Earlier, Pass};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
pub use tokens::{FAST, Response, Tokens};

use super::Environment;

/// Milliseconds since 1970.
pub type Time = i64;

/// One runtime's transcripts, translated.
///
/// ```
/// use harness_adapters::runtimes;
/// use harness_adapters::port::transcript::Detail;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("session.jsonl");
/// # std::fs::write(&path, r#"{"type":"assistant","message":{"id":"m","usage":{"output_tokens":9},"content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"ls"}}]}}"#)?;
/// let mut lines = Vec::new();
/// let transcript = runtimes::reader_of(&path)?.read(&path, Detail::Full, &mut |step| {
///     lines.extend(step.event.shell_line().map(str::to_owned));
/// })?;
/// assert_eq!(lines, ["ls"]);
/// assert_eq!(transcript.tokens().output, 9);
/// # Ok::<(), std::io::Error>(())
/// ```
pub trait Reader: Sync {
    /// The runtime's id, as in `harness.toml`.
    fn name(&self) -> &'static str;

    /// The folders under which the runtime keeps its transcripts, at any depth.
    fn folders(&self, environment: &dyn Environment) -> Vec<PathBuf>;

    /// Whether a file under one of those folders is a transcript.
    fn is_transcript(&self, path: &Path) -> bool;

    /// Whether a file that starts with this line is the runtime's.
    fn recognizes(&self, first_line: &Json) -> bool;

    /// Calls `visit` on each step of the file, once and in order, and returns the file's summary.
    fn read(
        &self,
        path: &Path,
        detail: Detail,
        visit: &mut dyn FnMut(Step),
    ) -> io::Result<Transcript> {
        let pass = self.read_after(None, path, detail, visit)?;
        pass.last_replies.into_iter().for_each(visit);
        Ok(pass.transcript)
    }

    /// As [`Reader::read`], for the steps between an `earlier` bookmark and a new one.
    ///
    /// It fails before the first step if the file has changed other than by growing.
    fn read_after(
        &self,
        earlier: Option<Earlier>,
        path: &Path,
        detail: Detail,
        visit: &mut dyn FnMut(Step),
    ) -> io::Result<Pass>;
}

/// How much tool output to read. That text is most of a transcript's bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Detail {
    /// Every result with its text.
    Full,
    /// Only a subagent's result is sure to have its text.
    WithoutOutput,
    /// As `Full`, and each step has its [`Step::branch`] and each result its [`Step::outcome`].
    Outcomes,
}

/// One event, and where in its transcript it stands.
#[derive(Debug, Clone)]
pub struct Step {
    /// What happened. Written paths are as the agent gave them; see [`Step::cwd`].
    pub event: Event,
    /// The same for every copy of this event, within a [`Lineage`].
    pub key: u64,
    /// The turn, from 1; 0 before the first.
    pub turn: u32,
    /// When it happened, or else the last time before it that the file shows.
    pub time: Option<Time>,
    /// The runtime's id for the tool call, on a call and on its result.
    pub call_id: Option<String>,
    /// On a call that may name files, the folder in which the session started.
    pub folder: Option<PathBuf>,
    /// On a call that may name files, the folder against which its relative paths resolve.
    pub cwd: Option<PathBuf>,
    /// The subagent that acted, where its lines lie in its parent's file.
    pub inline_agent: Option<String>,
    /// The git branch, where the runtime records it. Codex records only the one that the thread started on.
    pub branch: Option<String>,
    /// On a result, its call and how that ended. `folder` and `cwd` are then the call's.
    pub outcome: Option<Box<Outcome>>,
}

/// A call that has returned.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The call.
    pub call: Event,
    /// How it ended. One that was denied has failed.
    pub status: Status,
}

/// The summary of one transcript file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Transcript {
    /// The session's id as hooks get it; for a subagent, that of the session it serves.
    pub session: String,
    /// The subagent's id, if the file is one's.
    pub agent: Option<String>,
    /// The subagent's role, where the runtime shows it.
    pub role: Option<String>,
    /// The thread family within which its keys are unique; `None` if they are globally unique.
    pub lineage: Option<Lineage>,
    /// The folder in which it started.
    pub folder: Option<PathBuf>,
    /// Its first timestamp.
    pub started: Option<Time>,
    /// Its latest timestamp.
    pub ended: Option<Time>,
    /// How many turns it has.
    pub turns: u32,
    /// Each response of a model, once.
    #[serde(skip)]
    pub responses: Vec<Response>,
    /// The size in tokens of its own agent's context after the latest response.
    pub context: Option<u64>,
    /// The [`Step::key`] of each tool call of its own agent.
    #[serde(skip)]
    pub calls: Vec<u64>,
    /// The ids of the calls that a hook denied.
    #[serde(skip)]
    pub denied: Vec<String>,
    /// Lines that were damaged or too long. A half-written last line is not one.
    pub unreadable_lines: u32,
}

/// A thread, and the thread whose history it copies. Equal keys mark duplicates only in related threads.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    /// The runtime's id for this thread.
    pub thread: String,
    /// The thread that it was forked from.
    pub origin: Option<String>,
}

impl Transcript {
    /// The sum over the responses that show their tokens, those copied from another file included.
    pub fn tokens(&self) -> Tokens {
        self.responses.iter().filter_map(|response| response.tokens).sum()
    }
}

/// The folder that `variable` names, or else `name` in the home folder.
pub(crate) fn home_of(
    environment: &dyn Environment,
    variable: Option<&str>,
    name: &str,
) -> Option<PathBuf> {
    let folder = |variable: &str| {
        environment.variable(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
    };
    let home = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
    variable.and_then(folder).or_else(|| Some(folder(home)?.join(name)))
}

/// The file's name without its extensions.
pub(crate) fn stem(path: &Path) -> String {
    plain_path(path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The file's first line that is not blank; null if it is not a JSON object.
pub(crate) fn first_line(path: &Path) -> io::Result<Json> {
    let mut lines = lines::Lines::open(path)?;
    while let Some(line) = lines.next()? {
        let text = decode_utf8_lossy(line.bytes);
        if !text.trim_ascii().is_empty() {
            return Ok(super::wire::payload::parse(text.as_bytes())
                .map(Into::into)
                .unwrap_or_default());
        }
    }
    Ok(Json::Null)
}

//! A tool call, and the files that it reads and changes.

use std::path::Path;
use std::sync::OnceLock;

use serde_json::Value as Json;

use super::{Edit, Step, path};
use crate::change::Change;
use crate::shell::Script;

/// A tool call.
#[derive(Debug, Clone)]
pub struct Call {
    /// The runtime's own name for the tool.
    pub tool: String,
    /// The runtime's own arguments.
    pub input: Json,
    /// What the call does.
    pub action: Action,
    /// Every file that it changes, by whatever means.
    pub writes: Vec<Write>,
    /// What it does to files, in order. A write whose path has no step is known by its text alone.
    pub steps: Vec<Step>,
    /// Every file or folder whose text it reads, by whatever means.
    pub reads: Vec<Read>,
    /// Where this description of the call comes from.
    pub witness: Witness,
    /// Its files before and after, if the files that it starts from are known.
    pub(crate) predicted: Option<Change>,
    /// The same, as far as the call alone shows them.
    pub(super) shown: OnceLock<Change>,
}

/// What a tool call does.
#[derive(Debug, Clone)]
#[allow(
    clippy::large_enum_variant,
    reason = "most calls are shell lines, which a box would only slow"
)]
pub enum Action {
    /// Runs a shell line.
    Shell {
        /// The line as the agent wrote it.
        line: String,
        /// What the line would run.
        script: Script,
    },
    /// Creates, changes, moves or deletes files.
    Edit,
    /// Reads, searches or keeps the agent's own notes; changes nothing outside the session.
    Read,
    /// Starts a subagent.
    Spawn {
        /// The role asked for.
        role: Option<String>,
        /// The task, where the runtime shows it.
        brief: Option<String>,
    },
    /// Anything else, such as an MCP tool that nothing describes.
    Other,
}

/// The source of a call's description.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Witness {
    /// The runtime's adapter.
    Adapter,
    /// The stock description of a common MCP tool.
    Stock,
    /// A description in a `harness.toml`. It may be incomplete, so it cannot show a call to be
    /// harmless.
    Settings,
    /// A commit in the repository, which records its message and no more of the call that made it.
    Commit,
}

/// One change to one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Write {
    /// The file, where the call shows it.
    pub path: Option<String>,
    /// The new text, where the call shows it; empty for a deletion.
    pub content: Option<String>,
}

/// One read of a file, or one search of a folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Read {
    /// The file or folder, where the call shows it. It may be a glob.
    pub path: Option<String>,
    /// Whether its text comes back to the agent.
    pub is_printed: bool,
}

impl Call {
    /// A call of `tool` that reads nothing.
    pub fn new(tool: String, input: Json, action: Action, writes: Vec<Write>) -> Call {
        let (steps, reads, predicted, shown) = Default::default();
        Call {
            tool,
            input,
            action,
            writes,
            steps,
            reads,
            witness: Witness::Adapter,
            predicted,
            shown,
        }
    }

    /// A call of `tool` that only reads.
    pub fn reading(tool: String, input: Json, reads: Vec<Read>) -> Call {
        Call { reads, ..Call::new(tool, input, Action::Read, Vec::new()) }
    }

    /// A call of `tool` that runs `line`.
    pub fn shell(tool: &str, input: Json, line: &str) -> Call {
        let mut call = Call::new(tool.to_owned(), input, Action::Other, Vec::new());
        call.run(line.to_owned());
        call
    }

    /// Every path that it names, written or read.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let written = self.writes.iter_mut().map(|write| &mut write.path);
        let stepped = self.steps.iter_mut().flat_map(|Step { path, edit }| match edit {
            Edit::CopyOf(source) => [Some(path), Some(source)],
            _ => [Some(path), None],
        });
        let read = self.reads.iter_mut().map(|read| &mut read.path);
        written.chain(read).flatten().chain(stepped.flatten())
    }

    /// Makes it a shell call, and adds what the line writes and reads.
    pub(super) fn run(&mut self, line: String) {
        let mut script = Script::parse_for(&self.tool, &line);
        let tidy = |named: &str| path::within_project(named, Path::new(""), Path::new(""));
        for write in script.writes() {
            self.writes.push(Write {
                path: write.path.as_deref().map(tidy),
                content: write.content.clone(),
            });
        }
        for read in script.reads() {
            self.reads
                .push(Read { path: read.path.as_deref().map(tidy), is_printed: read.is_printed });
        }
        for Step { path, mut edit } in script.take_steps() {
            if let Edit::CopyOf(source) = &mut edit {
                *source = tidy(source);
            }
            self.steps.push(Step { path: tidy(&path), edit });
        }
        self.action = Action::Shell { line, script };
    }
}

impl Read {
    /// A read that shows the agent the text at `path`.
    pub fn printed(path: impl Into<String>) -> Read {
        Read { path: Some(path.into()), is_printed: true }
    }

    /// Its path, and for a glob the shortest paths that it matches: `.env*` reads `.env`, and `*.{pem,key}` reads `*.key`.
    pub(crate) fn names(&self) -> impl Iterator<Item = String> {
        const MOST_CHOICES: usize = 32;
        let spelt = self.path.iter().flat_map(|path| {
            let parts =
                path.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
            let (head, (choices, tail)) = parts.unwrap_or((path, ("", "")));
            choices.split(',').take(MOST_CHOICES).map(move |choice| format!("{head}{choice}{tail}"))
        });
        spelt.flat_map(|path| {
            let shortest = path.contains('*').then(|| path.replace("**/", "").replace('*', ""));
            [path].into_iter().chain(shortest.filter(|it| !it.is_empty() && !it.ends_with('/')))
        })
    }
}

//! Where a rule or a policy is asked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};

use crate::event::folder_of;
use crate::event::path::within_project;
use crate::shell::Command;

/// Where a rule or a policy is asked: the project, the branch, the stances and the agent.
///
/// The default, for tests, is a main agent at the project's root, with no branch and no stances.
///
/// ```
/// # use harness_core::{event::Event, function::Session};
/// let session = Session::default().with_branch("main").with_folder("web").with_role("reviewer");
/// assert_eq!(session.branch(), Some("main"));
/// assert!(session.is_subagent());
///
/// let event = Event::shell("cd ../api && make");
/// assert_eq!(session.folder_of(event.commands().last().unwrap()).as_deref(), Some("api"));
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Session {
    #[serde(serialize_with = "lossy")]
    root: PathBuf,
    folder: String,
    branch: Option<String>,
    stances: BTreeMap<String, String>,
    is_subagent: bool,
    role: Option<String>,
}

impl Session {
    /// The folder with `harness.toml`, to which paths are relative.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The branch that is checked out; `None` outside git, and for a past commit.
    pub fn branch(&self) -> Option<&str> {
        self.branch.as_deref()
    }

    /// The folder in which `command` would run, after any `cd` of its line. The project's root is `.`.
    ///
    /// It is `None` if only running the line would tell.
    pub fn folder_of(&self, command: &Command) -> Option<String> {
        let start = self.root.join(&self.folder);
        folder_of(command, &|path| within_project(path, &self.root, &start))
    }

    /// The variant in force for a stance, after every layer.
    pub fn stance(&self, id: &str) -> Option<&str> {
        self.stances.get(id).map(String::as_str)
    }

    /// Whether a subagent makes the call.
    pub fn is_subagent(&self) -> bool {
        self.is_subagent
    }

    /// The role of the subagent that makes the call.
    pub fn role(&self) -> Option<&str> {
        self.role.as_deref()
    }

    /// The same session in the project at `root`, for a test.
    pub fn with_root(self, root: impl Into<PathBuf>) -> Session {
        Session { root: root.into(), ..self }
    }

    /// The same session on `branch`, for a test.
    pub fn with_branch(self, branch: &str) -> Session {
        Session { branch: Some(branch.to_owned()), ..self }
    }

    /// The same session with its shell in `folder` of the project, for a test.
    pub fn with_folder(self, folder: &str) -> Session {
        Session { folder: folder.to_owned(), ..self }
    }

    /// The same session with a stance at `variant`, for a test.
    pub fn with_stance(mut self, id: &str, variant: &str) -> Session {
        self.stances.insert(id.to_owned(), variant.to_owned());
        self
    }

    /// The same session for a subagent of `role`, for a test.
    pub fn with_role(self, role: &str) -> Session {
        self.of_subagent(Some(role.to_owned()))
    }

    /// A main agent's session in the project at `root`.
    #[doc(hidden)]
    pub fn new(root: PathBuf, stances: BTreeMap<String, String>) -> Session {
        Session { root, stances, ..Session::default() }
    }

    /// The same session for a subagent, whose role may be unknown.
    #[doc(hidden)]
    pub fn of_subagent(self, role: Option<String>) -> Session {
        Session { is_subagent: true, role, ..self }
    }
}

fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

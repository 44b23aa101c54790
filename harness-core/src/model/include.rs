//! The git repositories that `include` names.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::finding::Span;
use crate::source::under;

/// One `{ git = … }` entry of `include`.
#[derive(Debug, Clone)]
pub struct GitInclude {
    /// What it asks for.
    pub source: GitSource,
    /// The URL as written, which only git is given: its user name may be a token.
    pub written_url: String,
    /// Where it stands.
    pub span: Span,
}

/// A folder of a repository, at a reference. A [pin](crate::pin) is stored under these fields.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GitSource {
    /// The repository's URL, without credentials.
    #[serde(rename = "git")]
    pub url: String,
    /// `None` for the repository's default branch.
    #[serde(flatten)]
    pub reference: Option<Reference>,
    /// The folder that holds the primitives; empty for the repository's root.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
}

/// What chooses a commit.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reference {
    /// The latest commit of a branch.
    Branch(String),
    /// A tag, which is expected never to move.
    Tag(String),
    /// A commit's hash, or its start.
    Rev(String),
}

impl GitSource {
    /// The repository's name, which is the folder that `git clone` would make.
    pub fn name(&self) -> &str {
        let url = self.url.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
        url.rsplit(['/', ':']).next().unwrap_or(url)
    }

    /// The name that findings give its folder. As for a pack, brackets mark what is not on disk.
    pub fn folder(&self) -> String {
        under(&format!("<{}>", self.name()), &self.path).trim_end_matches('/').to_owned()
    }
}

/// These words are part of a pin's digest, and so of its stored format.
impl fmt::Display for GitSource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.url)?;
        if let Some(reference) = &self.reference {
            write!(formatter, ", {reference}")?;
        }
        if self.path.is_empty() { Ok(()) } else { write!(formatter, ", path {}", self.path) }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reference::Branch(name) => write!(formatter, "branch {name}"),
            Reference::Tag(name) => write!(formatter, "tag {name}"),
            Reference::Rev(hash) => write!(formatter, "rev {hash}"),
        }
    }
}

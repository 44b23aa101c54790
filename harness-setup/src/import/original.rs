//! What an agent file says, and which runtimes load it.

use std::collections::BTreeMap;

use harness_core::model::Kind;
use harness_core::source::SourceFile;
use serde_json::{Map, Value as Json};

use super::outline::Block;
use super::sources::{Holds, Runtimes, Source};

/// One file, skill or server, as it was found.
pub(super) struct Original {
    pub(super) path: String,
    pub(super) source: &'static Source,
    /// The runtimes that the project is assumed to use, because it has this file.
    pub(super) owners: Runtimes,
    /// The runtimes that load it.
    pub(super) readers: Runtimes,
    /// Keys that only one runtime understands.
    pub(super) native: Native,
    pub(super) content: Content,
    /// Whether it is a short file that sends its readers to another.
    pub(super) is_pointer: bool,
    /// What the user should know, if it is imported.
    pub(super) notes: Vec<String>,
}

pub(super) type Native = BTreeMap<String, Map<String, Json>>;

pub(super) enum Content {
    Rules { scope: Scope, parts: Vec<Part> },
    Named(Named),
}

/// When a rule applies; with neither field, always.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Scope {
    pub(super) directory: String,
    pub(super) paths: Vec<String>,
}

/// A stretch of instructions: the file's own, or one that it imports.
pub(super) struct Part {
    pub(super) file: String,
    pub(super) blocks: Vec<Block>,
    pub(super) readers: Runtimes,
}

/// A role, skill, workflow or server.
pub(super) struct Named {
    pub(super) kind: Kind,
    pub(super) name: String,
    /// The primitive's keys, in the order in which they are written.
    pub(super) keys: Vec<(&'static str, Json)>,
    /// A skill's supporting files, by their paths inside it.
    pub(super) files: Vec<SourceFile>,
}

impl Original {
    pub(super) fn named(&self) -> Option<&Named> {
        match &self.content {
            Content::Named(named) => Some(named),
            Content::Rules { .. } => None,
        }
    }

    /// How the report names it.
    pub(super) fn label(&self) -> String {
        match self.named().filter(|named| named.kind == Kind::Mcp) {
            Some(server) => format!("{} (server `{}`)", self.path, server.name),
            None => self.path.clone(),
        }
    }

    /// The files that it is wholly made of.
    pub(super) fn files(&self) -> Vec<String> {
        let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let supporting = self.named().into_iter().flat_map(|named| &named.files);
        let own = (self.source.holds != Holds::Servers).then(|| self.path.clone());
        own.into_iter().chain(supporting.map(|file| format!("{folder}/{}", file.path))).collect()
    }
}

/// The digest of each supporting file, by its path.
pub(super) fn digests(files: &[SourceFile]) -> BTreeMap<&str, String> {
    files.iter().map(|file| (&*file.path, file.digest())).collect()
}

//! A primitive before it is read: its name, its origin and its untyped keys.

use std::fmt;
use std::sync::Arc;

use crate::document::{Node, Spanned};
use crate::finding::Span;
use crate::keyword::{Keyword, keywords};
use crate::source::SourceFile;
use crate::text::digest;

keywords! {
    /// A kind of primitive, spelt as its folder under `primitives/`.
    pub enum Kind {
        /// Standing behaviour.
        Rule = "rules",
        /// A detector that rules share by name.
        Detector = "detectors",
        /// A choice between variants.
        Stance = "stances",
        /// A subagent.
        Role = "roles",
        /// A procedure for the agent.
        Skill = "skills",
        /// A procedure that the user starts.
        Workflow = "workflows",
        /// The shape of replies.
        Presentation = "presentation",
        /// Stances that do not go together.
        Constraint = "constraints",
        /// Stances for `harness init` to start from.
        Preset = "presets",
        /// An MCP server entry.
        Mcp = "mcp",
        /// A Rust function that decides on every tool call.
        Policy = "policies",
        /// A Rust function that agents call.
        Tool = "tools",
        /// Where a tool's data comes from.
        Context = "context",
    }
}

impl Kind {
    /// The name of one such primitive, which is also its attribute's.
    pub fn singular(self) -> &'static str {
        if self == Kind::Policy { "policy" } else { self.word().trim_end_matches('s') }
    }

    /// Whether it has a text for a model to read.
    pub fn has_text(self) -> bool {
        use Kind::{Presentation, Role, Rule, Skill, Stance, Workflow};
        matches!(self, Rule | Stance | Role | Skill | Workflow | Presentation)
    }

    /// Whether it takes `runtimes` and `native`.
    pub fn can_be_aimed(self) -> bool {
        matches!(self, Kind::Rule | Kind::Role | Kind::Skill | Kind::Workflow | Kind::Mcp)
    }
}

/// A primitive's full name, such as `rules/no-force-push`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// Its kind.
    pub kind: Kind,
    /// Its id within that kind.
    pub id: String,
}

impl Key {
    /// The key of `id` among primitives of `kind`.
    pub fn new(kind: Kind, id: &str) -> Key {
        Key { kind, id: id.to_owned() }
    }

    /// Reads `rules/no-force-push`.
    pub fn parse(text: &str) -> Option<Key> {
        let (kind, id) = text.split_once('/')?;
        Some(Key::new(Kind::from_word(kind)?, id))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.kind, self.id)
    }
}

/// Who declared a primitive. A later origin may override an earlier one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The catalog that ships with `harness`.
    Stock,
    /// The pack with this package name.
    Pack(Arc<str>),
    /// The pinned copy of a repository that `include` names.
    Pinned {
        /// The name that findings give its folder of primitives.
        folder: Arc<str>,
        /// The repository and the commit, in words.
        source: Arc<str>,
    },
    /// The folder of primitives at this path, which `include` leads to.
    Included(Arc<str>),
    /// The project itself.
    Project,
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Origin::Stock => formatter.write_str("stock"),
            Origin::Pack(name) => write!(formatter, "pack {name}"),
            Origin::Pinned { source, .. } => write!(formatter, "included {source}"),
            Origin::Included(folder) => write!(formatter, "included {folder}"),
            Origin::Project => formatter.write_str("project"),
        }
    }
}

/// One TOML file, annotated item or entry of a pack.
#[derive(Debug, Clone)]
pub struct Declaration {
    /// Its name.
    pub key: Key,
    /// Who declared it.
    pub origin: Origin,
    /// Where it starts.
    pub span: Span,
    /// Its keys; `None` if it did not parse. It stays declared so that references to it are not
    /// errors too.
    pub document: Option<Node>,
    /// A skill's supporting files, by their paths inside the skill.
    pub files: Vec<SourceFile>,
    /// The Rust function that is its detector, policy or tool, as a binary's registry names it.
    pub function: Option<Spanned>,
}

impl Declaration {
    /// One with no supporting file and no function.
    pub fn new(key: Key, origin: Origin, span: Span, document: Option<Node>) -> Declaration {
        Declaration { key, origin, span, document, files: Vec::new(), function: None }
    }

    /// Changes when the meaning does, not with comments, layout or line ends.
    pub fn digest(&self) -> String {
        let mut content = self.document.as_ref().map(Node::to_json).unwrap_or_default().to_string();
        for file in &self.files {
            content += &format!("\n{} {}", file.path, file.digest());
        }
        digest(content.as_bytes())
    }

    /// The node under one of its keys.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.document.as_ref()?.get(key)
    }

    /// What the runtimes call it: its `name`, or else its id.
    pub fn name(&self) -> &str {
        self.get("name").and_then(|name| name.string().ok()).unwrap_or(&self.key.id)
    }

    /// Whether the project checks it and reports its findings. This covers includes, which
    /// have no build of their own.
    pub fn is_own(&self) -> bool {
        matches!(self.origin, Origin::Project | Origin::Included(_) | Origin::Pinned { .. })
    }

    /// Whether it says that it replaces another.
    pub fn overrides(&self) -> bool {
        self.get("overrides").is_some_and(|node| node.boolean() == Ok(true))
    }
}

//! The typed catalog that every check and template sees, however its primitives were spelt.
//!
//! This module holds data only: it reads no file and reports no finding.

mod aim;
mod catalog;
mod config;
mod cost;
mod declaration;
mod engine;
mod experiment;
mod include;
mod role;
mod rule;
mod stance;
mod tool;

pub use aim::Aim;
pub use catalog::{Catalog, Primitive};
pub use config::{Caps, CommandGrade, Config, Gate, OnMissing};
pub use cost::{COST, CostRow, CostTable, Costs, Feed, Spend, TurnFeed};
pub use declaration::{Declaration, Key, Kind, Origin};
pub use engine::{Cause, Limits, Routing};
pub use experiment::{Experiment, Varied};
pub use include::{GitInclude, GitSource, Reference};
pub use role::{Authority, Class, Effort, Role};
pub use rule::{DetectorUse, Enforce, Logic, Measure, NamedDetector, Policy, Rule};
pub use stance::{Condition, Constraint, Preset, RoleExclusion, Selection, Stance, Variant};
pub use tool::{Access, Allowlist, Approval, ContextSource, Effect, Pii, Risk, SourceKind, Tool};

use crate::document::Spanned;
use crate::keyword::keywords;

/// Text for a model to read.
#[derive(Debug, Clone)]
pub struct Prose {
    /// The text as written.
    pub written: Spanned,
    /// What the author wants a runtime to expand in it. Everything else stays literal.
    pub expand: Vec<Expansion>,
}

impl Prose {
    /// The text without the blank lines around it.
    pub fn text(&self) -> &str {
        let text = self.written.text.trim_end();
        let blank = &text[..text.len() - text.trim_start().len()];
        &text[blank.rfind('\n').map_or(0, |newline| newline + 1)..]
    }
}

keywords! {
    /// Something that a runtime does to text, which an author can ask for by name.
    pub enum Expansion {
        /// `@path` loads a file.
        Imports = "imports",
        /// A command runs when the text loads.
        Shell = "shell",
        /// `$1` stands for an argument.
        Arguments = "arguments",
        /// `${NAME}` stands for a value of the runtime's.
        Variables = "variables",
        /// An HTML comment is dropped.
        Comments = "comments",
        /// A word changes how the model is called.
        Keywords = "keywords",
    }
}

/// A procedure that the agent loads when it needs it.
#[derive(Debug, Clone)]
pub struct Skill {
    /// When to use it.
    pub description: Spanned,
    /// The governed tools that it may call.
    pub allowlist: Allowlist,
    /// What the engines route to it.
    pub routing: Routing,
    /// The procedure.
    pub text: Prose,
}

/// A procedure that the user starts by name.
#[derive(Debug, Clone)]
pub struct Workflow {
    /// What it does.
    pub description: Spanned,
    /// What to type after its name.
    pub argument_hint: Option<String>,
    /// The roles that it spawns.
    pub roles: Vec<Spanned>,
    /// The skills that it uses.
    pub skills: Vec<Spanned>,
    /// The procedure; `{{arguments}}` stands for what the user typed.
    pub text: Prose,
}

/// The shape of the agent's replies.
#[derive(Debug, Clone)]
pub struct Presentation {
    /// What it looks like.
    pub description: Spanned,
    /// The stances that select it.
    pub when: Condition,
    /// The instructions.
    pub text: Prose,
}

/// An MCP server that every runtime should know.
#[derive(Debug, Clone)]
pub enum McpServer {
    /// A program that speaks on its standard streams.
    Local {
        /// The program.
        command: String,
        /// Its arguments.
        args: Vec<String>,
        /// Variables set to fixed values.
        env: Vec<(String, String)>,
        /// Variables passed on from the user's environment.
        pass_env: Vec<String>,
    },
    /// A streamable HTTP endpoint.
    Remote {
        /// Its address.
        url: String,
        /// Fixed request headers.
        headers: Vec<(String, String)>,
        /// The variable that holds its bearer token.
        token_env: Option<String>,
    },
}

//! A runtime as data: `templates/<runtime>/runtime.toml`.

use std::collections::BTreeMap;

use super::expansion::Syntax;
use super::native::RiskyKeys;
use super::output::{Each, Output};
use super::user::UserLevel;
use crate::document::{Node, Spanned, Table};
use crate::finding::{Finding, Findings, suggest};
use crate::keyword::{Keyword, keywords};
use crate::model::{Class, Rule};
use crate::source::under;

/// What one runtime reads, and what it cannot express.
#[derive(Debug)]
pub struct Runtime {
    /// Its name in `harness.toml`.
    pub name: String,
    /// Its name in prose.
    pub title: String,
    /// What the user must do in the runtime before the hook runs.
    pub activation: Option<String>,
    /// The model for each class. A class that is absent takes the next stronger one's.
    pub models: BTreeMap<Class, String>,
    /// What becomes of each feature that it lacks.
    pub lacks: BTreeMap<Feature, String>,
    /// What it does about a stance beyond showing its text, by the stance's id.
    pub enforces: BTreeMap<String, String>,
    /// Globs of the files, ours or not, that decide its hooks, instructions and roles; they match at the end of a path.
    pub controls: Vec<String>,
    /// Whether its files follow the vendor's manual alone, and were never tried on the client.
    pub is_untested: bool,
    /// The paths of other runtimes' outputs that it loads too.
    pub(super) reads: Vec<String>,
    /// Native keys that let an agent act unasked.
    pub(super) grants: RiskyKeys,
    /// Native keys that let a read-only role change things.
    pub(super) widens: RiskyKeys,
    /// What it reads in the user's own folders.
    pub user: Option<UserLevel>,
    /// Whether `outputs` are those of the user's own folders.
    pub(super) is_user_level: bool,
    pub(super) outputs: Vec<Output>,
    pub(super) syntaxes: Vec<Syntax>,
}

keywords! {
    /// Something that a project may use and a runtime may lack.
    pub enum Feature {
        /// A rule with `paths`.
        ScopedRule = "scoped-rule",
        /// A rule with `directory`.
        DirectoryRule = "directory-rule",
        /// Any role.
        Role = "role",
        /// A role with a class.
        RoleClass = "role-class",
        /// A role that may not change the working tree.
        ConfinedRole = "confined-role",
        /// A role that may write documents and nothing else.
        ArtifactRole = "artifact-role",
        /// Any skill.
        Skill = "skill",
        /// Any workflow.
        Workflow = "workflow",
        /// A workflow with `{{arguments}}`.
        WorkflowArguments = "workflow-arguments",
        /// The selected presentation.
        Presentation = "presentation",
        /// Any MCP server.
        Mcp = "mcp",
        /// A rule with `enforce`.
        Enforcement = "enforcement",
        /// A rule with `enforce = "ask"`.
        Ask = "ask",
        /// An enforced rule, other than a stock one, about what files come to hold.
        ResultRule = "result-rule",
        /// An enforced rule with a `duty`.
        Duty = "duty",
    }
}

impl Runtime {
    pub(super) fn read(name: &str, node: &Node, findings: &mut Findings) -> Option<Runtime> {
        let keys = [
            "title",
            "default",
            "activation",
            "models",
            "lacks",
            "enforces",
            "controls",
            "untested",
            "reads",
            "grants",
            "widens",
            "output",
            "syntax",
            "user",
        ];
        let mut table = Table::open(node, &keys, findings);
        table.optional("default", Node::boolean);
        Some(Runtime {
            name: name.to_owned(),
            activation: table.optional("activation", string),
            models: table.optional("models", keyed).unwrap_or_default(),
            lacks: table.optional("lacks", keyed).unwrap_or_default(),
            controls: table.list("controls", string),
            enforces: table.optional("enforces", named).unwrap_or_default(),
            is_untested: table.flag("untested"),
            reads: table.list("reads", string),
            grants: table.optional("grants", RiskyKeys::read).unwrap_or_default(),
            widens: table.optional("widens", RiskyKeys::read).unwrap_or_default(),
            is_user_level: false,
            outputs: Output::read_all(name, &mut table),
            syntaxes: table.each("syntax", Syntax::read),
            user: node.get("user").and_then(|node| UserLevel::read(name, node, table.findings)),
            title: table.required("title", string)?,
        })
    }

    /// The model for `class`: its own, or else a stronger class's, never a weaker one's.
    pub fn model(&self, class: Class) -> Option<&str> {
        self.models.range(..=class).next_back().map(|(_, model)| model.as_str())
    }

    /// Where it reads a role, with `{id}` for the role's id.
    pub(crate) fn role_path(&self) -> Option<&str> {
        let output = self.outputs.iter().find(|output| output.each == Each::Role);
        output.map(|output| output.path.as_str())
    }

    /// Whether a rule with a scope gets a file that loads only when it applies.
    pub(crate) fn keeps_scope_of(&self, rule: &Rule) -> bool {
        self.renders(Each::ScopedRule)
            || (rule.directory.is_some() && self.outputs.iter().any(Output::is_nested))
    }

    /// Switches off each output whose `unless` names one of `targets`.
    pub(super) fn disable_redundant_outputs(&mut self, targets: &[String]) {
        for output in &mut self.outputs {
            output.is_active = !output.unless.iter().any(|name| targets.contains(name));
        }
    }

    /// Moves each output to its `other_name`, where `exists` finds a file at that path.
    pub(crate) fn adopt_other_names(&mut self, exists: impl Fn(&str) -> bool) {
        for output in &mut self.outputs {
            let folder = output.path.rsplit_once('/').map_or("", |(folder, _)| folder);
            let other = output.other_name.as_ref().map(|name| under(folder, name));
            if let Some(other) = other.filter(|other| exists(other)) {
                output.path = other;
            }
        }
    }

    pub(super) fn active_outputs(&self) -> impl Iterator<Item = &Output> {
        self.outputs.iter().filter(|output| output.is_active)
    }

    pub(super) fn writes(&self, path: &str) -> bool {
        self.active_outputs().any(|output| output.path == path)
    }

    /// Whether it loads what an output with this `path` gives, be that its own or not.
    pub(super) fn loads(&self, path: &str) -> bool {
        self.writes(path) || self.reads.iter().any(|read| read == path)
    }

    /// Whether an output can register the hook.
    pub(super) fn has_hook(&self) -> bool {
        self.outputs.iter().any(|output| {
            matches!(output.each, Each::Settings | Each::Plugin) && output.servers.is_none()
        })
    }

    pub(super) fn renders(&self, each: Each) -> bool {
        self.outputs.iter().any(|output| output.each == each)
    }
}

pub(super) fn string(node: &Node) -> Result<String, Finding> {
    node.string().map(str::to_owned)
}

pub(super) fn strings(node: &Node) -> Result<Vec<String>, Finding> {
    node.list(string)
}

fn named(node: &Node) -> Result<BTreeMap<String, String>, Finding> {
    node.entries()?.iter().map(|(name, value)| Ok((name.text.clone(), string(value)?))).collect()
}

pub(super) fn keyed<K: Keyword + Ord>(node: &Node) -> Result<BTreeMap<K, String>, Finding> {
    let entry =
        |(key, value): &(Spanned, Node)| match K::from_word(&key.text) {
            Some(key) => Ok((key, string(value)?)),
            None => Err(value
                .invalid(format!("unknown key `{}`", key.text), suggest(&key.text, K::words()))),
        };
    node.entries()?.iter().map(entry).collect()
}

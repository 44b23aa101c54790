//! A runtime as data: `templates/<runtime>/runtime.toml`.

use std::collections::BTreeMap;

use super::UserLevel;
use super::expansion::Syntax;
use super::native::Watched;
use crate::document::{Keyword, Node, Spanned, Table, keywords};
use crate::finding::{Finding, Findings, Span, suggest};
use crate::model::{Class, Rule};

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
    pub(super) grants: Watched,
    /// Native keys that let a read-only role change things.
    pub(super) widens: Watched,
    /// What it reads in the user's own folders.
    pub user: Option<UserLevel>,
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
    }
}

/// One template and the path, or paths, that it fills.
#[derive(Debug, Clone)]
pub(super) struct Output {
    pub(super) each: Each,
    /// Relative to `templates/`.
    pub(super) template: String,
    pub(super) path: String,
    pub(super) span: Span,
    /// The runtimes beside which it is not written, since their files do its work.
    unless: Vec<String>,
    /// Whether none of those is in force.
    pub(super) is_active: bool,
    /// Whether it takes only what the runtime's usual file would show to a runtime that it is not for.
    pub(super) is_aimed: bool,
    /// The table of a settings file that holds the MCP servers.
    pub(super) servers: Option<String>,
    /// Whether a skill's supporting files go beside it.
    pub(super) takes_files: bool,
    /// The size at which the runtime cuts this file, together with nested files of the same name.
    pub(super) byte_limit: Option<usize>,
    pub(super) description_limit: Option<usize>,
    pub(super) rules: SettingsRules,
}

keywords! {
    /// What a template is rendered for.
    pub(super) enum Each {
        Instructions = "instructions",
        Settings = "settings",
        Plugin = "plugin",
        ScopedRule = "scoped-rule",
        Role = "role",
        Skill = "skill",
        Workflow = "workflow",
        Presentation = "presentation",
    }
}

/// How a runtime treats a settings file that it shares with the user.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct SettingsRules {
    /// Keys that the runtime itself writes into our entries; they go when the entry does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runtime_keys: Vec<String>,
    /// Top-level keys outside this list void the file; empty if there is no such list.
    #[serde(skip)]
    pub only_keys: Vec<String>,
    /// A top-level key that turns every hook off.
    #[serde(skip)]
    pub hooks_off_key: Option<String>,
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
        let list = |key| node.get(key).map_or(&[][..], Node::one_or_many);
        Some(Runtime {
            name: name.to_owned(),
            activation: table.optional("activation", string),
            models: table.optional("models", keyed).unwrap_or_default(),
            lacks: table.optional("lacks", keyed).unwrap_or_default(),
            controls: table.optional("controls", strings).unwrap_or_default(),
            enforces: table.optional("enforces", named).unwrap_or_default(),
            is_untested: table.optional("untested", Node::boolean).unwrap_or_default(),
            reads: table.optional("reads", strings).unwrap_or_default(),
            grants: table.optional("grants", Watched::read).unwrap_or_default(),
            widens: table.optional("widens", Watched::read).unwrap_or_default(),
            outputs: list("output")
                .iter()
                .filter_map(|node| Output::read(name, node, table.findings))
                .flatten()
                .collect(),
            syntaxes: list("syntax")
                .iter()
                .filter_map(|node| Syntax::read(node, table.findings))
                .collect(),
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
    pub(super) fn stand_beside(&mut self, targets: &[String]) {
        for output in &mut self.outputs {
            output.is_active = !output.unless.iter().any(|name| targets.contains(name));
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

impl Output {
    /// Stands, in a path, for the folder of a rule.
    pub(super) const DIRECTORY: &str = "{directory}";
    const KEYS: &[&str] = &[
        "each",
        "template",
        "path",
        "nested",
        "unless",
        "aimed",
        "servers",
        "files",
        "byte_limit",
        "description_limit",
        "runtime_keys",
        "only_keys",
        "hooks_off_key",
    ];

    /// The output, and after it the one that its `nested` key stands for.
    pub(super) fn read(runtime: &str, node: &Node, findings: &mut Findings) -> Option<Vec<Output>> {
        let mut table = Table::open(node, Self::KEYS, findings);
        let (each, template, path) = (
            table.required("each", Node::keyword),
            table.required("template", string),
            table.required("path", string),
        );
        let output = Output {
            unless: table.optional("unless", strings).unwrap_or_default(),
            is_active: true,
            is_aimed: table.optional("aimed", Node::boolean).unwrap_or_default(),
            servers: table.optional("servers", string),
            takes_files: table.optional("files", Node::boolean).unwrap_or_default(),
            byte_limit: table.optional("byte_limit", Node::count),
            description_limit: table.optional("description_limit", Node::count),
            rules: SettingsRules {
                runtime_keys: table.optional("runtime_keys", strings).unwrap_or_default(),
                only_keys: table.optional("only_keys", strings).unwrap_or_default(),
                hooks_off_key: table.optional("hooks_off_key", string),
            },
            span: node.span.clone(),
            each: each?,
            template: template
                .map(|name| if name.contains('/') { name } else { format!("{runtime}/{name}") })?,
            path: path?,
        };
        let nested = table.optional("nested", string).map(|name| Output {
            path: format!("{}/{name}", Self::DIRECTORY),
            byte_limit: None,
            ..output.clone()
        });
        Some([output].into_iter().chain(nested).collect())
    }

    pub(super) fn is_nested(&self) -> bool {
        self.path.starts_with(Self::DIRECTORY)
    }
}

pub(super) fn string(node: &Node) -> Result<String, Finding> {
    node.string().map(str::to_owned)
}

pub(super) fn strings(node: &Node) -> Result<Vec<String>, Finding> {
    node.one_or_many().iter().map(string).collect()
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

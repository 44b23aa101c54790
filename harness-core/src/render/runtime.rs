//! A runtime as data: `templates/<runtime>/runtime.toml`.

use std::collections::BTreeMap;

use super::expansion::Syntax;
use crate::document::{Keyword, Node, Spanned, Table, keywords};
use crate::finding::{Finding, Findings, Span, suggest};
use crate::model::Class;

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
    pub(super) outputs: Vec<Output>,
    pub(super) syntaxes: Vec<Syntax>,
}

keywords! {
    /// Something that a project may use and a runtime may lack.
    pub enum Feature {
        /// A rule with `paths`.
        ScopedRule = "scoped-rule",
        /// Any role.
        Role = "role",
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
#[derive(Debug)]
pub(super) struct Output {
    pub(super) each: Each,
    /// Relative to `templates/`.
    pub(super) template: String,
    pub(super) path: String,
    pub(super) span: Span,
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
            "output",
            "syntax",
        ];
        let mut table = Table::open(node, &keys, findings);
        table.optional("default", Node::boolean);
        let list = |key| node.get(key).map_or(&[][..], Node::one_or_many);
        Some(Runtime {
            name: name.to_owned(),
            activation: table.optional("activation", string),
            models: table.optional("models", keyed).unwrap_or_default(),
            lacks: table.optional("lacks", keyed).unwrap_or_default(),
            controls: table
                .optional("controls", |node| node.one_or_many().iter().map(string).collect())
                .unwrap_or_default(),
            enforces: table.optional("enforces", named).unwrap_or_default(),
            outputs: list("output")
                .iter()
                .filter_map(|node| Output::read(name, node, table.findings))
                .collect(),
            syntaxes: list("syntax")
                .iter()
                .filter_map(|node| Syntax::read(node, table.findings))
                .collect(),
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

    /// Whether a scoped rule gets a file of its own, and so loads only when it applies.
    pub(crate) fn keeps_scopes(&self) -> bool {
        self.renders(Each::ScopedRule)
    }

    pub(super) fn renders(&self, each: Each) -> bool {
        self.outputs.iter().any(|output| output.each == each)
    }
}

impl Output {
    const KEYS: &[&str] = &[
        "each",
        "template",
        "path",
        "files",
        "byte_limit",
        "description_limit",
        "runtime_keys",
        "only_keys",
        "hooks_off_key",
    ];

    fn read(runtime: &str, node: &Node, findings: &mut Findings) -> Option<Output> {
        let mut table = Table::open(node, Self::KEYS, findings);
        let texts = |names: Option<Vec<Spanned>>| {
            names.into_iter().flatten().map(|name| name.text).collect()
        };
        let (each, template, path) = (
            table.required("each", Node::keyword),
            table.required("template", string),
            table.required("path", string),
        );
        Some(Output {
            takes_files: table.optional("files", Node::boolean).unwrap_or_default(),
            byte_limit: table.optional("byte_limit", Node::count),
            description_limit: table.optional("description_limit", Node::count),
            rules: SettingsRules {
                runtime_keys: texts(table.optional("runtime_keys", Node::strings)),
                only_keys: texts(table.optional("only_keys", Node::strings)),
                hooks_off_key: table.optional("hooks_off_key", string),
            },
            span: node.span.clone(),
            each: each?,
            template: template
                .map(|name| if name.contains('/') { name } else { format!("{runtime}/{name}") })?,
            path: path?,
        })
    }
}

pub(super) fn string(node: &Node) -> Result<String, Finding> {
    node.string().map(str::to_owned)
}

fn named(node: &Node) -> Result<BTreeMap<String, String>, Finding> {
    node.entries()?.iter().map(|(name, value)| Ok((name.text.clone(), string(value)?))).collect()
}

fn keyed<K: Keyword + Ord>(node: &Node) -> Result<BTreeMap<K, String>, Finding> {
    let entry =
        |(key, value): &(Spanned, Node)| match K::from_word(&key.text) {
            Some(key) => Ok((key, string(value)?)),
            None => Err(value
                .invalid(format!("unknown key `{}`", key.text), suggest(&key.text, K::words()))),
        };
    node.entries()?.iter().map(entry).collect()
}

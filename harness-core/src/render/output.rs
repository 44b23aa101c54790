//! One file, or kind of file, that a runtime reads: an `[[output]]` table of its `runtime.toml`.

use super::runtime::string;
use super::variables::Spelling;
use crate::document::{Node, Spanned, Table};
use crate::finding::{Finding, Findings, Span};
use crate::keyword::keywords;
use crate::model::Declaration;
use crate::parse::is_id;
use crate::settings::{JsonType, SettingsRules};

/// One template and the path, or paths, that it fills.
#[derive(Debug, Clone)]
pub(super) struct Output {
    pub(super) each: Each,
    /// Relative to `templates/`.
    pub(super) template: String,
    pub(super) path: String,
    /// Another name that the runtime takes for this file. If such a file exists, it is the one written.
    pub(super) other_name: Option<String>,
    pub(super) span: Span,
    /// Whether the runtime reads no subfolder here, so that a name cannot have a slash.
    is_flat: bool,
    /// For another runtime that reads this file, the front matter that makes it skip the file.
    pub(super) hide: Vec<(Spanned, Node)>,
    /// How its MCP servers name an environment variable.
    pub(super) variables: Spelling,
    /// It is not written if one of these runtimes is in force, since their files replace it.
    pub(super) unless: Vec<String>,
    /// Whether none of those is in force.
    pub(super) is_active: bool,
    /// Whether it holds only primitives that the usual, shared file would expose to other runtimes.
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

impl Output {
    /// Stands, in a path, for the folder of a rule.
    pub(super) const DIRECTORY: &str = "{directory}";
    const KEYS: &[&str] = &[
        "each",
        "template",
        "path",
        "other_name",
        "flat",
        "hide",
        "variables",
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
        "allows_comments",
        "key_types",
    ];

    /// Reads every `[[output]]` under `table`.
    pub(super) fn read_all(runtime: &str, table: &mut Table) -> Vec<Output> {
        table.each("output", |node, findings| Output::read(runtime, node, findings)).concat()
    }

    /// The output, and after it the one that its `nested` key stands for.
    fn read(runtime: &str, node: &Node, findings: &mut Findings) -> Option<Vec<Output>> {
        let mut table = Table::open(node, Self::KEYS, findings);
        let each = table.required("each", Node::keyword);
        let template = table.required("template", string);
        let path = table.required("path", string);
        let output = Output {
            unless: table.list("unless", string),
            other_name: table.optional("other_name", string),
            is_flat: table.flag("flat"),
            hide: table.optional("hide", tables).unwrap_or_default(),
            variables: table.optional("variables", Node::keyword).unwrap_or(Spelling::Shell),
            is_active: true,
            is_aimed: table.flag("aimed"),
            servers: table.optional("servers", string),
            takes_files: table.flag("files"),
            byte_limit: table.optional("byte_limit", Node::count),
            description_limit: table.optional("description_limit", Node::count),
            rules: SettingsRules {
                runtime_keys: table.list("runtime_keys", string),
                only_keys: table.list("only_keys", string),
                hooks_off_key: table.optional("hooks_off_key", string),
                allows_comments: table.flag("allows_comments"),
                key_types: table.optional("key_types", key_types).unwrap_or_default(),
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

    /// What the primitive is called in this output: its name, or its id where the name would not be valid.
    pub(super) fn name_of<'a>(&self, declaration: &'a Declaration) -> &'a str {
        let (name, is_skill) = (declaration.name(), self.path.contains("{id}/"));
        // A skill keeps the name that its folder had, but a command's is seldom valid for a skill.
        let is_valid = match self.each {
            Each::Workflow if is_skill => is_id(name),
            _ => !((is_skill || self.is_flat) && name.contains('/')),
        };
        if is_valid { name } else { &declaration.key.id }
    }

    pub(super) fn is_nested(&self) -> bool {
        self.path.starts_with(Self::DIRECTORY)
    }
}

fn key_types(node: &Node) -> Result<Vec<(String, JsonType)>, Finding> {
    node.entries()?.iter().map(|(key, node)| Ok((key.text.clone(), node.keyword()?))).collect()
}

fn tables(node: &Node) -> Result<Vec<(Spanned, Node)>, Finding> {
    node.entries()?.iter().try_for_each(|(_, table)| table.entries().map(drop))?;
    node.entries().map(<[_]>::to_vec)
}

//! Reads `harness.toml`.

use std::path::Path;
use std::time::Duration;

use super::engine::read_limits;
use super::experiment::read_experiments;
use super::include::read_includes;
use super::tool::read_surface;
use super::version::check_min_version;
use super::{read_line, read_string, rule::read_glob, stance::read_selection};
use crate::document::{Node, Table, Value, parse_toml};
use crate::event::McpTool;
use crate::finding::{Finding, Findings, Level, Lint, suggest};
use crate::keyword::Keyword;
use crate::model::{CommandGrade, Config, Gate};
use crate::source::{SourceFile, find_misnamed, is_contained, misnamed};

const KEYS: &[&str] = &[
    "runtimes",
    "catalog",
    "disable",
    "out",
    "crate",
    "include",
    "packs",
    "pack",
    "default_surface",
    "engines",
    "stances",
    "caps",
    "lints",
    "hook",
    "gate",
    "commands",
    "mcp_tools",
    "floors",
    "experiments",
    "export",
    "identity",
    "min_version",
    "drafted",
];
const IDENTITY_KEYS: &[&str] =
    &["name", "pronouns", "email", "role", "expertise", "github", "timezone", "language"];

/// Parses the `harness.toml` in `folder`; `None` if there is none. Findings call it `shown_as`.
pub fn load(folder: &Path, shown_as: &str) -> Result<Option<Node>, Finding> {
    let file = SourceFile::read(folder, Config::FILE).map_err(|mut finding| {
        finding.span.path = shown_as.into();
        finding
    })?;
    if let Some(file) = file {
        return parse_toml(shown_as, &file.text(shown_as)?).map(Some);
    }
    let Some(found) = find_misnamed(folder, Config::FILE) else { return Ok(None) };
    Err(misnamed(&Path::new(shown_as).with_file_name(found).to_string_lossy(), Config::FILE))
}

/// Reads the settings. A key with a mistake keeps its default.
pub fn read_config(node: &Node, findings: &mut Findings) -> Config {
    // First, because the hook shows only the first mistake.
    findings.take(check_min_version(node));
    let mut table = Table::open(node, KEYS, findings);
    let (include, git_includes) = read_includes(&mut table);
    let defaults = Config::default();
    let read_catalog = |node: &Node| match node.value {
        Value::Array(_) => Ok((false, node.strings()?)),
        _ => Ok((node.boolean()?, Vec::new())),
    };
    let (catalog, picked) =
        table.optional("catalog", read_catalog).unwrap_or((defaults.catalog, Vec::new()));
    // Only `harness enforce` and `harness import` read this table.
    table.optional("drafted", |node| node.entries().map(drop));
    let mut config = Config {
        runtimes: table.optional("runtimes", Node::strings),
        catalog,
        picked,
        disable: table.list("disable", Node::spanned),
        out: table.optional("out", read_folder).unwrap_or_default(),
        crate_folder: table.optional("crate", read_folder).unwrap_or_default(),
        include,
        git_includes,
        packs: table.list("packs", Node::spanned),
        is_pack: table.flag("pack"),
        default_surface: table.optional("default_surface", read_surface).map(|name| name.text),
        limits: table.get("engines").map(|it| read_limits(it, table.findings)).unwrap_or_default(),
        stances: read_selection(&mut table, "stances"),
        lints: read_lints(&mut table),
        gate: table.get("gate").and_then(|node| read_gate(node, table.findings)),
        commands: table.each("commands", read_command),
        mcp_tools: McpTool::read_all(&mut table),
        floors: read_selection(&mut table, "floors"),
        experiments: read_experiments(&mut table),
        ..defaults
    };
    if let Some(node) = table.get("caps") {
        let mut caps = Table::open(node, &["tokens", "lines"], table.findings);
        config.caps.tokens = caps.optional("tokens", Node::count).unwrap_or(config.caps.tokens);
        config.caps.lines = caps.optional("lines", Node::count).unwrap_or(config.caps.lines);
    }
    if let Some(node) = table.get("export") {
        let mut export = Table::open(node, &["endpoint"], table.findings);
        config.export_endpoint = export.required("endpoint", read_line);
    }
    if let Some(node) = table.get("identity") {
        let mut identity = Table::open(node, IDENTITY_KEYS, table.findings);
        let read = |key: &&'static str| Some((*key, identity.optional(key, read_line)?.text));
        config.identity = IDENTITY_KEYS.iter().filter_map(read).collect();
    }
    if let Some(node) = table.get("hook") {
        let keys = ["on_missing", "install", "install_file", "strict", "filter_output"];
        let mut hook = Table::open(node, &keys, table.findings);
        config.on_missing = hook.optional("on_missing", Node::keyword).unwrap_or(config.on_missing);
        config.is_strict = hook.flag("strict");
        config.filters_output = hook.flag("filter_output");
        config.install = hook.optional("install", read_line).map(|line| line.text);
        config.has_install_file = hook.optional("install_file", Node::boolean).unwrap_or(true);
    }
    table.explain_misplaced_keys(KEYS);
    config
}

fn read_gate(node: &Node, findings: &mut Findings) -> Option<Gate> {
    let mut table = Table::open(node, &["command", "timeout"], findings);
    let timeout = table.optional("timeout", |node| {
        let fits = |timeout: &Duration| !timeout.is_zero() && *timeout <= Gate::LONGEST;
        let help = format!("use 1 to {} seconds", Gate::LONGEST.as_secs());
        Some(Duration::from_secs(node.count()? as u64))
            .filter(fits)
            .ok_or_else(|| node.invalid("this timeout is out of range", help))
    });
    let command = table.required("command", read_string)?;
    Some(Gate { command, timeout: timeout.unwrap_or(Gate::LONGEST) })
}

fn read_command(node: &Node, findings: &mut Findings) -> Option<CommandGrade> {
    let mut table = Table::open(node, &["shell", "flags", "paths", "grade", "reason"], findings);
    let shell = table.required("shell", |node| match read_string(node)? {
        shell if shell.split_whitespace().any(|word| word.starts_with('-')) => Err(node.invalid(
            "`shell` is a program and its leading operands",
            "move the flag into `flags`",
        )),
        shell => Ok(shell),
    });
    let flags = table.list("flags", read_string);
    let paths = table.list("paths", read_glob);
    let reason = table.optional("reason", read_line).map(|line| line.text).unwrap_or_default();
    let grade = table.required("grade", |node| {
        let grade = u8::try_from(node.count()?).ok().filter(|grade| *grade <= 3);
        grade.ok_or_else(|| node.invalid("there is no such grade", "use 0, 1, 2 or 3"))
    })?;
    Some(CommandGrade { shell: shell?, flags, paths, grade, reason })
}

fn read_folder(node: &Node) -> Result<String, Finding> {
    read_folder_outside(node, &["primitives", "templates"])
}

/// Reads a folder that must be inside the project and outside `sources`, so that a cloned project
/// cannot make a build write elsewhere.
pub(super) fn read_folder_outside(node: &Node, sources: &[&str]) -> Result<String, Finding> {
    let written = read_string(node)?;
    let folder =
        written.split('/').filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/");
    if written.starts_with(['/', '~']) || !(folder.is_empty() || is_contained(&folder)) {
        return Err(node.invalid(
            format!("`{written}` is not a folder inside the project"),
            "use a relative path without `..`",
        ));
    }
    if sources.contains(&folder.split('/').next().unwrap_or_default()) {
        return Err(
            node.invalid(format!("`{written}` holds the project's sources"), "use another folder")
        );
    }
    Ok(folder)
}

fn read_lints(table: &mut Table) -> Vec<(Lint, Level)> {
    let warnings = || Lint::ALL.iter().filter(|lint| lint.is_adjustable()).map(|lint| lint.word());
    let mut levels = Vec::new();
    for (name, level) in table.optional("lints", Node::entries).unwrap_or_default() {
        let level = table.findings.take(level.keyword());
        // Cargo takes a lint's name with either separator.
        match Lint::from_word(&name.text.replace('_', "-")) {
            Some(lint) if lint.is_adjustable() => levels.extend(level.map(|level| (lint, level))),
            Some(lint) => {
                let message = format!("`{lint}` is always an error");
                let help = "remove this line; only warnings have a level";
                table.findings.report(Lint::InvalidValue, &name.span, message, help);
            }
            None => {
                let message = format!("unknown lint `{}`", name.text);
                let help = suggest(&name.text, warnings());
                table.findings.report(Lint::UnknownKey, &name.span, message, help);
            }
        }
    }
    levels
}

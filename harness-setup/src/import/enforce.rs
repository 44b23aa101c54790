//! Plans `harness enforce`: rules for the instruction files, which stay as they are and stay the source.

use std::collections::BTreeSet;
use std::path::Path;

use harness_core::compile::{Compilation, Request, compile_with};
use harness_core::finding::Findings;
use harness_core::install::{Change, OnConflict};
use harness_core::model::{Config, Enforce};
use harness_core::source::SourceFile;
use serde_json::json;
use toml_edit::{DocumentMut, table, value};

use super::draft::text_file;
use super::output::changes;
use super::project::BARE;
use super::sourced::{Drafts, Level, instructions};
use super::sources::{Holds, Runtimes, SOURCES};
use super::tree::Tree;

const CATALOG: &str = "\
# No stock text is added to yours. The one skill lets your agent draft more rules.
catalog = [\"skills/rule-drafting\"]
";
const LENIENT: &str = " # Rules only warn, so a teammate without `harness` is not blocked.";

/// The plan for enforcing a project's instruction files.
#[derive(Debug)]
pub struct Enforcement {
    /// The instruction files that were read.
    pub read: Vec<String>,
    /// The rules that are drafted, and the statements that are left.
    pub drafts: Drafts,
    /// The sources to write.
    pub changes: Vec<Change>,
    /// The project with those sources. Its plan registers the hook.
    pub compilation: Compilation,
}

/// Plans rules for the project at `root`. With a `level`, earlier drafts move to it too.
///
/// Fails if the project's own sources or settings have errors.
pub fn plan(
    root: &Path,
    stock: &[SourceFile],
    level: Option<Enforce>,
) -> Result<Enforcement, Findings> {
    let tree = Tree::walk(root);
    let compile = |files: &[SourceFile]| {
        let request =
            Request { root: &tree.root, stock, packs: None, plan: Some(OnConflict::Keep) };
        let compilation = compile_with(request, files)?;
        if compilation.findings.has_errors() { Err(compilation.findings) } else { Ok(compilation) }
    };
    let old = SourceFile::read_text(&tree.root, Config::FILE)?;
    let before = compile(&[text_file(Config::FILE, old.clone().unwrap_or(BARE.to_owned()))])?;
    let new = || {
        format!(
            "runtimes = {}\n{CATALOG}",
            json!(runtimes(&tree, &before)).to_string().replace(',', ", ")
        )
    };
    let mut config: DocumentMut = old.clone().unwrap_or_else(new).parse().unwrap_or_default();
    let enforce = level.unwrap_or(Enforce::Warn);
    choose_on_missing(&mut config, &before, enforce);
    leave_out_install_file(&mut config, &before);

    let texts = instructions(&tree, &before);
    let level = Level { enforce: Some(enforce), is_chosen: level.is_some() };
    let drafts = Drafts::plan(&tree, &texts, &before, &mut config, level, BTreeSet::new());
    let mut files = Vec::from_iter(drafts.files());
    if old.is_none() || !files.is_empty() || has_new_record(old.as_deref(), &config) {
        files.push(text_file(Config::FILE, config.to_string()));
    }
    Ok(Enforcement {
        read: texts.into_iter().map(|it| it.path).collect(),
        drafts,
        compilation: compile(&files)?,
        changes: changes(&tree, files)?,
    })
}

fn has_new_record(old: Option<&str>, config: &DocumentMut) -> bool {
    let size = |it: &DocumentMut| it.get(super::sourced::RECORD)?.as_table().map(|it| it.len());
    old.and_then(|it| size(&it.parse::<DocumentMut>().ok()?)) != size(config)
}

/// Lets calls run without the binary while rules only warn. A choice that a person made stays.
fn choose_on_missing(config: &mut DocumentMut, before: &Compilation, enforce: Enforce) {
    let chosen = config.get("hook").and_then(|hook| hook.get("on_missing"));
    let is_ours = chosen.is_some_and(|it| it.to_string().contains(LENIENT));
    if enforce == Enforce::Warn && chosen.is_none() && !before.registers_hook {
        let mut lenient = value("warn");
        let hook = config.entry("hook").or_insert_with(table);
        if let Some(lenient) = lenient.as_value_mut().filter(|_| hook.is_table()) {
            lenient.decor_mut().set_suffix(LENIENT);
        }
        hook["on_missing"] = lenient;
    } else if let Some(hook) = config.get_mut("hook").and_then(|it| it.as_table_mut())
        && is_ours
        && enforce > Enforce::Warn
    {
        hook.remove("on_missing");
        hook.set_implicit(true);
    }
}

/// Saves a file, but changes Codex's line. So a hook that may have been approved keeps both.
fn leave_out_install_file(config: &mut DocumentMut, before: &Compilation) {
    if !before.registers_hook
        && let Some(hook) = config.entry("hook").or_insert_with(table).as_table_like_mut()
    {
        hook.entry("install_file").or_insert(value(false));
    }
}

/// The runtimes whose own files the project has, and those that read its instructions for want of their own.
fn runtimes(tree: &Tree, bare: &Compilation) -> Runtimes {
    let defaults = || bare.runtimes.iter().map(|runtime| runtime.name.clone());
    let files = tree.files.iter().filter(|(_, exclusion)| exclusion.is_none());
    let mut runtimes = Runtimes::new();
    for (path, source) in files.filter_map(|(path, _)| Some((path, SOURCES.of(path)?))) {
        runtimes.extend(source.owner.clone());
        if source.holds == Holds::Instructions {
            let rows = SOURCES.rows.iter().filter(|row| row.name_in(path).is_some());
            let readers = Runtimes::from_iter(rows.flat_map(|row| row.readers.clone()));
            runtimes.extend(defaults().filter(|runtime| readers.contains(runtime)));
        }
    }
    if runtimes.is_empty() {
        runtimes.extend(defaults());
    }
    runtimes
}

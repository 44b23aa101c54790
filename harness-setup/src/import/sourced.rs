//! Rules that point at a sentence of an instruction file, and the record of those already drafted.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use harness_core::compile::Compilation;
use harness_core::finding::Lint;
use harness_core::keyword::Keyword;
use harness_core::links;
use harness_core::markdown::Code;
use harness_core::model::{DetectorUse, Enforce, Key, Kind, Logic, Origin, Primitive, Rule};
use harness_core::parse::files::FOLDER;
use harness_core::source::SourceFile;
use harness_core::text::digest;
use harness_core::wording::Wording;
use serde_json::{Value as Json, json};
use toml_edit::{DocumentMut, InlineTable, Item, Table, value};

use super::draft::{slug, text_file, write_entry};
use super::front_matter;
use super::project::MARK;
use super::sources::{Holds, SOURCES};
use super::tree::Tree;
use crate::drafting::{Check, Demand, Instructions, demands};

/// The table of `harness.toml` that lists what has been drafted.
pub(super) const RECORD: &str = "drafted";
const RECORD_COMMENT: &str = "\n# Each sentence that a rule was drafted from, so that a rule which you delete stays deleted.\n";

/// A statement of an instruction file.
#[derive(Debug)]
pub struct Statement {
    /// The file, relative to the project.
    pub path: String,
    /// The line on which its paragraph starts.
    pub line: usize,
    /// The statement, after the line that it completes, if any.
    pub text: String,
}

/// What a run does about the statements of the instruction files.
#[derive(Debug, Default)]
pub struct Drafts {
    /// Each new rule's id, and its statement.
    pub new: Vec<(String, Statement)>,
    /// What happens to earlier drafts.
    pub notes: Vec<String>,
    /// The firm statements that have no rule.
    pub left: Vec<Statement>,
    /// The rules' files to write, by path.
    files: BTreeMap<String, String>,
}

/// The hand-written instructions: files, those that they import, and imported rules.
pub(super) fn instructions(tree: &Tree, before: &Compilation) -> Vec<Instructions> {
    let mut found = Vec::from_iter(tree.files.iter().filter_map(|(path, exclusion)| {
        let source = SOURCES.of(path).filter(|_| exclusion.is_none())?;
        let is_nested = source.holds == Holds::Instructions;
        (is_nested || source.holds == Holds::Rules).then_some(())?;
        let text = tree.text(path).ok()?;
        let (keys, _) = front_matter::split(&text);
        let key = |name: &Option<String>| keys.get(name.as_ref()?);
        let is_always = key(&source.always).is_some_and(front_matter::is_true);
        let paths = key(&source.scope).filter(|_| !is_always).map(front_matter::list);
        let mut paths = paths.unwrap_or_default();
        (is_always || !source.on_request || !paths.is_empty()).then_some(())?;
        paths.retain(|glob| !["**", "**/*"].contains(&&**glob));
        let directory = source.name_in(path).filter(|_| is_nested).unwrap_or_default().to_owned();
        Some(Instructions { path: tree.real(path)?, directory, paths, text })
    }));
    found.sort_by_key(|it| (it.directory.clone(), it.path.starts_with('.')));
    let (mut texts, mut seen) = (Vec::new(), BTreeSet::new());
    found.reverse();
    while let Some(file) = found.pop() {
        let is_generated =
            file.text.contains(MARK) || before.written.files.contains_key(&file.path);
        if !is_generated && seen.insert((file.path.clone(), file.directory.clone())) {
            found.extend(imports(tree, &file));
            texts.push(file);
        }
    }
    let imported = before.catalog.rules.iter().filter(|rule| !rule.is_reviewed);
    texts.extend(imported.filter(|rule| rule.declaration.origin == Origin::Project).map(|rule| {
        Instructions {
            path: rule.text.written.span.path.to_string(),
            directory: rule.directory.clone().unwrap_or_default(),
            paths: rule.paths.clone(),
            text: rule.text.text().to_owned(),
        }
    }));
    texts
}

/// The Markdown files that `file` loads with `@`.
fn imports(tree: &Tree, file: &Instructions) -> Vec<Instructions> {
    let (code, folder) = (Code::of(&file.text), file.path.rsplit_once('/').map_or("", |it| it.0));
    let marks = file.text.match_indices('@').filter(|(offset, _)| !code.contains(*offset));
    let targets = marks.filter_map(|(offset, _)| file.text[offset + 1..].split_whitespace().next());
    let targets =
        targets.map(|it| it.trim_end_matches(['.', ',', ')'])).filter(|it| it.ends_with(".md"));
    let read = |target| {
        let path = tree.real(links::anchor(target, folder)?.strip_prefix(links::PROJECT)?)?;
        // An instruction file keeps its own scope.
        (tree.exclusion(&path).is_none() && SOURCES.of(&path).is_none()).then_some(())?;
        let (directory, paths) = (file.directory.clone(), file.paths.clone());
        Some(Instructions { text: tree.text(&path).ok()?, path, directory, paths })
    };
    targets.filter_map(read).collect()
}

/// The level of new drafts, and whether earlier ones move to it.
#[derive(Clone, Copy)]
pub(super) struct Level {
    /// `None` only measures.
    pub(super) enforce: Option<Enforce>,
    pub(super) is_chosen: bool,
}

impl Drafts {
    /// Drafts what the record in `config` lacks, and adds it there. `taken` are ids that are about to be used.
    pub(super) fn plan(
        tree: &Tree,
        texts: &[Instructions],
        before: &Compilation,
        config: &mut DocumentMut,
        level: Level,
        mut taken: BTreeSet<String>,
    ) -> Drafts {
        let rules = &before.catalog.rules;
        let mut record =
            config.get(RECORD).and_then(Item::as_table).cloned().unwrap_or_else(|| {
                let mut record = Table::new();
                record.decor_mut().set_prefix(RECORD_COMMENT);
                record
            });
        taken.extend(rules.iter().map(|rule| rule.id().to_owned()));
        taken
            .extend(record.iter().filter_map(|(_, it)| Some(it.get("rule")?.as_str()?.to_owned())));
        let sourced = Vec::from_iter(rules.iter().filter(|rule| rule.aim.source.is_some()));
        let quoted =
            BTreeSet::from_iter(sourced.iter().flat_map(|rule| {
                rule.text.text().lines().map(|line| Wording::of(line).to_string())
            }));
        // Each detector's criterion and folder, and the rule that has it.
        let mut known: Vec<(Json, String, String)> = Vec::new();
        for rule in &sourced {
            let folder = rule.directory.clone().unwrap_or_default();
            known.extend(criteria(rule).map(|it| (it, folder.clone(), rule.id().to_owned())));
        }
        let (mut drafts, mut seen) = (Drafts::default(), BTreeSet::new());
        for mut demand in demands(&tree.root, texts) {
            let folder = &demand.from.directory;
            let key = digest(format!("{folder}\n{}", Wording::of(&demand.quote)).as_bytes());
            if !seen.insert(key.clone()) {
                continue;
            }
            let enforce = level.enforce.map(|it| it.min(demand.strictest));
            let rule = |id: &str| sourced.iter().copied().find(|rule| rule.id() == id);
            if let Some(entry) = record.get_mut(&key).and_then(Item::as_inline_table_mut) {
                let drafted_at = entry.get("level").and_then(|it| Enforce::from_word(it.as_str()?));
                let rule = entry.get("rule").and_then(|it| rule(it.as_str()?));
                // A level that a person has changed stays.
                let moved = rule.filter(|it| {
                    it.enforce == drafted_at && (level.is_chosen || drafted_at.is_none())
                });
                if let Some((rule, enforce)) = moved.zip(enforce).filter(|_| enforce != drafted_at)
                {
                    entry.insert("level", enforce.word().into());
                    entry.fmt();
                    drafts.edit(
                        tree,
                        rule,
                        &[("enforce", enforce.word())],
                        &format!("is now at `{enforce}`"),
                    );
                }
                continue;
            }
            let is_quoted =
                demand.quote.lines().all(|line| quoted.contains(&Wording::of(line).to_string()));
            if demand.checks.is_empty() {
                drafts.left.extend((!is_quoted).then(|| statement(&demand)));
                continue;
            }
            let holder = |check: &Check| {
                let mut same =
                    known.iter().filter(|(criterion, ..)| criterion == check.criterion());
                same.find(|(_, other, _)| other == folder || other.is_empty())
                    .map(|(.., id)| id.clone())
            };
            let old = holder(&demand.checks[0]);
            demand.checks.retain(|check| holder(check).is_none());
            let id = match old.filter(|_| demand.checks.is_empty()) {
                Some(id) => {
                    if let Some(rule) = rule(&id).filter(|it| is_stale(it, before)) {
                        let keys = [("text", &*demand.quote), ("source", &*demand.from.path)];
                        drafts.edit(
                            tree,
                            rule,
                            &keys,
                            "now quotes its sentence as it was reworded",
                        );
                    }
                    id
                }
                None => {
                    let id = free_id(&demand, &mut taken);
                    known.extend(
                        demand
                            .checks
                            .iter()
                            .map(|it| (it.criterion().clone(), folder.clone(), id.clone())),
                    );
                    let path = format!("{FOLDER}/{}.toml", Key::new(Kind::Rule, &id));
                    drafts.files.insert(path, to_toml(&demand, enforce));
                    drafts.new.push((id.clone(), statement(&demand)));
                    id
                }
            };
            let level = enforce.map(|it| ("level", it.word()));
            record.insert(
                &key,
                value(InlineTable::from_iter([("rule", &*id)].into_iter().chain(level))),
            );
        }
        if !record.is_empty() {
            // In the order of their digests, two branches' entries seldom meet.
            record.sort_values();
            config.insert(RECORD, Item::Table(record));
        }
        drafts
    }

    pub(super) fn files(&self) -> impl Iterator<Item = SourceFile> {
        self.files.iter().map(|(path, text)| text_file(path, text.clone()))
    }

    /// Sets keys of an earlier draft, and keeps every other byte.
    fn edit(&mut self, tree: &Tree, rule: &Primitive<Rule>, keys: &[(&str, &str)], note: &str) {
        let path = rule.declaration.span.path.to_string();
        let is_open = rule.declaration.origin == Origin::Project && !self.files.contains_key(&path);
        let text = tree.text(&path).ok().filter(|_| is_open);
        let Some(mut document) = text.and_then(|it| it.parse::<DocumentMut>().ok()) else { return };
        keys.iter().for_each(|(key, text)| document[*key] = value(*text));
        self.files.insert(path, document.to_string());
        self.notes.push(format!("`{}` {note}", rule.id()));
    }
}

fn criteria(rule: &Rule) -> impl Iterator<Item = Json> {
    rule.detectors().iter().filter_map(|detector| match detector {
        DetectorUse::Own(logic) => match &**logic {
            Logic::Matcher { written, .. } => Some(written.to_json()),
            Logic::Function { .. } => None,
        },
        DetectorUse::Named(_) => None,
    })
}

fn is_stale(rule: &Primitive<Rule>, before: &Compilation) -> bool {
    let mut findings = before.findings.iter();
    findings.any(|it| it.lint == Lint::StaleSource && it.span.path == rule.declaration.span.path)
}

fn statement(demand: &Demand) -> Statement {
    Statement { path: demand.from.path.clone(), line: demand.line, text: demand.quote.clone() }
}

fn free_id(demand: &Demand, taken: &mut BTreeSet<String>) -> String {
    let folder = demand.from.directory.rsplit('/').next().unwrap_or_default();
    let id = slug(&format!("{folder} {}", demand.checks[0].name)).unwrap_or("rule".to_owned());
    let mut ids = [id.clone()].into_iter().chain((2..).map(|number| format!("{id}-{number}")));
    ids.find(|id| taken.insert(id.clone())).expect("the numbers never end")
}

fn to_toml(demand: &Demand, enforce: Option<Enforce>) -> String {
    let Instructions { path, directory, paths, .. } = demand.from;
    let mut toml = String::new();
    let keys = [
        ("text", json!(demand.quote)),
        ("source", json!(path)),
        ("directory", json!(Some(directory).filter(|it| !it.is_empty()))),
        ("paths", json!(Some(paths).filter(|it| !it.is_empty()))),
        ("enforce", json!(enforce)),
    ];
    keys.iter().for_each(|(key, value)| write_entry(&mut toml, key, value));
    for check in &demand.checks {
        let _ = writeln!(
            toml,
            "\n{}",
            if demand.checks.len() > 1 { "[[detector]]" } else { "[detector]" }
        );
        for key in ["violation", "duty", "fires", "quiet"] {
            write_entry(&mut toml, key, &check.table[key]);
        }
    }
    toml
}

//! Turns a project's agent files into `harness.toml` and primitives. It plans, and writes nothing.
//!
//! `tree` finds the files that `sources` lists, `edits` takes changes of generated ones back to their
//! primitives, `read` says what each holds and who loads it, `passages` and `drafter` take each text
//! once, and `trial` compiles the result. The originals are not touched:
//! a record of them lets the next `generate` move them aside, and `uninstall` restores them.

mod align;
mod config;
mod draft;
mod drafter;
mod edits;
pub mod enforce;
#[doc(hidden)]
pub mod front_matter;
mod notes;
mod offers;
mod original;
mod outline;
mod output;
mod passages;
mod project;
mod read;
mod record;
mod report;
mod sourced;
mod sources;
mod tree;
mod trial;
mod yaml;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use harness_core::finding::{Findings, Lint};
use harness_core::install::{Change, Conflict, Imported};
use harness_core::model::{Config, Key};
use harness_core::parse::files::FOLDER;
use harness_core::source::SourceFile;

use self::draft::text_file;
use self::edits::Edits;
use self::original::Original;
use self::output::{changes, refusal};
use self::project::Project;
use self::report::Report;
use self::sourced::Level;
pub use self::sourced::{Drafts, Statement};
use self::tree::Tree;
use self::trial::{Start, Trial};

/// The plan for importing a project.
#[derive(Debug)]
pub struct Import {
    /// The files to write, in order.
    pub changes: Vec<Change>,
    /// The primitives that each file gives, in whole or in part.
    pub primitives: BTreeMap<String, Vec<Key>>,
    /// Copies that differ.
    pub differences: Vec<String>,
    /// Each file or server that is not imported, with the reason.
    pub left: Vec<String>,
    /// What else was decided.
    pub notes: Vec<String>,
    /// What will still be in the way of `generate`.
    pub conflicts: Vec<Conflict>,
}

/// Plans the import of the project at `root`. Fails if its own sources or settings have errors.
pub fn plan(root: &Path, stock: &[SourceFile]) -> Result<Import, Findings> {
    let tree = Tree::walk(root);
    let project = Project::open(&tree, stock)?;
    if !project.before.config.out.is_empty() || project.before.config.is_pack {
        let message = "this project's files are not generated where the runtimes read them";
        let help = "import into a project with neither `out` nor `pack`";
        return Err(refusal(Lint::InvalidValue, Config::FILE, message, help));
    }
    let mut report = Report::default();
    let edits = Edits::find(&tree, &project, stock);
    let mut originals = read::read_all(&tree, &project, &edits, &mut report);
    let start = Start { tree: &tree, project: &project, stock, edits: &edits };
    let mut trial = Trial::settle(start, &mut originals, &mut report)?;

    let mut notes =
        trial.settings.fit(&project, trial.compilation.budget, &trial.compilation.findings);
    notes.extend(notes::notes(&tree, &originals, &project, &trial));
    let drafts = attach_drafts(&tree, &project, &mut trial);
    if !drafts.new.is_empty() {
        let count = drafts.new.len();
        notes.push(format!("{count} of the statements got a rule with a detector, which only measures until you run `harness enforce`"));
    }
    let mut primitives: BTreeMap<String, Vec<Key>> = BTreeMap::new();
    for original in &originals {
        primitives.entry(original.path.clone()).or_default();
    }
    for (path, edit) in edits.accepted() {
        if let Some(keys) = primitives.get_mut(path) {
            keys.clone_from(&edit.keys);
            let written = edit.sources.keys();
            notes.extend(written.map(|source| format!("the edit of {path} goes into {source}")));
        }
    }
    for draft in &trial.drafts {
        for file in &draft.from {
            primitives.entry(file.clone()).or_default().push(draft.key.clone());
        }
    }
    let mut taken = BTreeSet::from_iter(originals.iter().flat_map(Original::files));
    taken.extend(trial.tool_outputs.iter().cloned());
    Ok(Import {
        changes: changes(&tree, files(&project, &trial))?,
        primitives,
        differences: trial.comparison.differences(),
        left: report.left(&tree, &project, &taken),
        notes,
        conflicts: trial.compilation.plan.conflicts,
    })
}

/// Drafts what `harness enforce` would from the files that are read, as rules that only measure.
fn attach_drafts(tree: &Tree, project: &Project, trial: &mut Trial) -> Drafts {
    let mut texts = sourced::instructions(tree, &project.before);
    texts.retain(|text| !trial.drafts.is_empty() && !text.path.starts_with(FOLDER));
    let taken = trial.drafts.iter().map(|draft| draft.key.id.clone()).collect();
    let level = Level { enforce: None, is_chosen: false };
    let config = &mut trial.settings.document;
    let drafts = Drafts::plan(tree, &texts, &project.before, config, level, taken);
    trial.sources.extend(drafts.files());
    drafts
}

/// The files to write. The record goes last, so that an interrupted import marks nothing as replaced.
fn files(project: &Project, trial: &Trial) -> Vec<SourceFile> {
    let config = trial.settings.text();
    let mut files = trial.sources.clone();
    files.extend(
        (project.config.as_ref() != Some(&config)).then(|| text_file(Config::FILE, config)),
    );
    files.extend(
        (project.record != trial.record).then(|| text_file(Imported::FILE, trial.record.to_text())),
    );
    files
}

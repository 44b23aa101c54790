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
#[doc(hidden)]
pub mod front_matter;
mod notes;
mod offers;
mod original;
mod outline;
mod passages;
mod project;
mod read;
mod record;
mod report;
mod sources;
mod tree;
mod trial;
mod yaml;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use harness_core::finding::{Finding, Findings, Lint, Span};
use harness_core::install::{Action, Change, Conflict, Imported};
use harness_core::model::{Config, Key};
use harness_core::parse::files::FOLDER;
use harness_core::source::{SourceFile, literal_pattern, read_lossy};

use self::draft::text_file;
use self::edits::Edits;
use self::original::Original;
use self::project::Project;
use self::report::Report;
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
        changes: changes(&tree, &project, &trial)?,
        primitives,
        differences: trial.comparison.differences(),
        left: report.left(&tree, &project, &taken),
        notes,
        conflicts: trial.compilation.plan.conflicts,
    })
}

/// The files to write. The record goes last, so that an interrupted import marks nothing as replaced.
fn changes(tree: &Tree, project: &Project, trial: &Trial) -> Result<Vec<Change>, Findings> {
    let config = trial.settings.text();
    let mut files = trial.sources.clone();
    files.extend(exceptions(tree, &files)?);
    files.extend(
        (project.config.as_ref() != Some(&config)).then(|| text_file(Config::FILE, config)),
    );
    files.extend(
        (project.record != trial.record).then(|| text_file(Imported::FILE, trial.record.to_text())),
    );
    let change = |file: SourceFile| {
        if let Some(link) = tree.link_to(&file.path).filter(|link| tree.real(link).is_none()) {
            let (message, help) =
                ("this link leaves the project", "replace it with a file or folder");
            return Err(refusal(Lint::UnreadableFile, link, message, help));
        }
        let (is_new, is_executable) = (!tree.has(&file.path), file.is_executable.then_some(true));
        let action = Action::Write { bytes: file.bytes.into_owned(), is_executable, is_new };
        Ok(Change { path: file.path.into_owned(), action })
    };
    files.into_iter().map(change).collect()
}

/// A `.gitignore` that re-includes each new file that git would ignore, since ignored files are not compiled.
fn exceptions(tree: &Tree, files: &[SourceFile]) -> Result<Option<SourceFile>, Findings> {
    let ignored = files.iter().filter(|file| tree.is_ignored(&file.path));
    // Git does not look inside an ignored folder, so each parent is re-included too.
    let steps = ignored.filter_map(|file| Path::new(&*file.path).strip_prefix(FOLDER).ok());
    let steps = steps.flat_map(Path::ancestors).filter_map(Path::to_str);
    let steps = BTreeSet::from_iter(steps.filter(|step| !step.is_empty()));
    if steps.is_empty() {
        return Ok(None);
    }
    if tree.ignores.ignores(FOLDER, true) {
        let message = format!("git ignores `{FOLDER}`, so nothing in it would be a source");
        let help = format!("add `!/{FOLDER}/` to `.gitignore`");
        return Err(refusal(Lint::InvalidValue, FOLDER, &message, &help));
    }
    let path = format!("{FOLDER}/.gitignore");
    let old = read_lossy(&tree.root.join(&path)).unwrap_or_default();
    let new = steps.into_iter().map(|step| format!("!{}", literal_pattern(step)));
    let lines = old.lines().map(str::to_owned).chain(new);
    Ok(Some(text_file(&path, lines.map(|line| line + "\n").collect())))
}

fn refusal(lint: Lint, path: &str, message: &str, help: &str) -> Findings {
    Finding::new(lint, &Span::file(path), message, help).into()
}

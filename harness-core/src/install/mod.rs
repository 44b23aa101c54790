//! Brings the files on disk in line with a projection, without ever losing what a person wrote.
//!
//! Making a [`Plan`] only compares. Checking for drift and writing are two uses of the same plan.

mod apply;
mod code;
mod files;
mod hook;
mod ignored;
mod imported;
mod inert;
mod kept;
mod merge;
mod settings;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

pub use apply::{WriteError, draft_of, exclusive, write_atomically, write_durably};
pub use hook::runs_our_hook;
pub(crate) use ignored::check_ignored;
pub use imported::Imported;
pub use kept::restorations;

use crate::finding::Findings;
use crate::lock::{self, Owned};
use crate::render::{Content, Landing, Projection};
use crate::source::{Ignores, is_contained, leads_inside};

/// What it takes to bring a project up to date.
#[derive(Debug, Default)]
pub struct Plan {
    /// What to do, in order.
    pub changes: Vec<Change>,
    /// What is in the way, and stays as it is.
    pub conflicts: Vec<Conflict>,
    /// What the user should know, such as a preference that they set otherwise and keep.
    pub notes: Vec<String>,
    /// Whether the changes only follow a formatter's changes to the sources.
    pub(crate) is_cosmetic: bool,
    /// Records what the changes will write, for as long as they are under way.
    pub(crate) announcement: Option<Change>,
}

/// One step of a [`Plan`], on a path relative to the project.
#[derive(Debug)]
pub struct Change {
    /// The file.
    pub path: String,
    /// What happens to it.
    pub action: Action,
}

/// What happens to a file.
#[derive(Debug)]
pub enum Action {
    /// It gets these bytes.
    Write {
        /// Its new content.
        bytes: Vec<u8>,
        /// Whether it may be run; `None` keeps the mode that it has.
        is_executable: Option<bool>,
        /// Whether it did not exist.
        is_new: bool,
    },
    /// It is ours and no longer generated.
    Remove,
    /// It moves to this path.
    MoveTo(String),
}

impl Action {
    /// Writes a file, and leaves its mode alone.
    pub fn write(bytes: impl Into<Vec<u8>>, is_new: bool) -> Action {
        Action::Write { bytes: bytes.into(), is_executable: None, is_new }
    }
}

/// A hand-written file or entry at a place that we would write.
#[derive(Debug)]
pub struct Conflict {
    /// The file, relative to the project.
    pub path: String,
    /// What is the matter with it.
    pub problem: String,
    /// What the user can do.
    pub help: &'static str,
}

impl Conflict {
    /// Whether `--adopt` would resolve it.
    pub fn is_adoptable(&self) -> bool {
        self.help == ADOPT || self.is_an_entry()
    }

    /// Whether it is a person's entry in a settings file, and not the whole file.
    pub fn is_an_entry(&self) -> bool {
        self.help == ADOPT_ENTRY
    }
}

/// What to do about a [`Conflict`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnConflict {
    /// Leave the file as it is, and say so.
    Keep,
    /// Back the file up under `.harness/`, and write ours.
    Adopt,
}

const ADOPT: &str = "move what it says into `primitives/`, by hand or with `harness import`, then run `harness generate --adopt`, which keeps a copy under `.harness/`";
const ADOPT_ENTRY: &str =
    "remove that entry, or run `harness generate --adopt`, which keeps a copy under `.harness/`";

impl Plan {
    /// Compares `projection` with the disk. Also returns what is ours once the plan is applied.
    pub(crate) fn new(
        root: &Path,
        projection: Projection,
        landings: &[Landing],
        before: &Owned,
        on_conflict: OnConflict,
        findings: &mut Findings,
    ) -> (Plan, Owned) {
        let gathering = landings.iter().filter(|landing| landing.gathers_rules);
        let gathering = gathering.map(|landing| landing.path.clone()).collect();
        let outputs = projection.outputs.into_iter().map(|(path, it)| (path, it.content));
        Planner { gathering, ..Planner::new(root, before, on_conflict, findings) }
            .run(outputs.collect())
    }

    /// The same for a user's files, which may be anywhere. Every path is absolute and free of
    /// links.
    ///
    /// [`OnConflict::Adopt`] here only overwrites entries of settings: the caller keeps the copies.
    pub fn for_user(
        outputs: BTreeMap<String, Content>,
        before: &Owned,
        on_conflict: OnConflict,
        findings: &mut Findings,
    ) -> (Plan, Owned) {
        let planner = Planner::new(Path::new(""), before, on_conflict, findings);
        Planner { is_project: false, ..planner }.run(outputs)
    }

    /// Whether the generated files are up to date.
    pub fn is_current(&self) -> bool {
        self.drift().is_empty() && self.conflicts.is_empty()
    }

    /// The changes for want of which the files are stale.
    pub fn drift(&self) -> &[Change] {
        if self.is_cosmetic { &[] } else { &self.changes }
    }
}

impl Owned {
    /// Whether `bytes` say only what was generated at a project's `path`, formatted or not.
    pub fn includes(&self, path: &str, bytes: &[u8]) -> bool {
        let findings = &mut Findings::default();
        Planner::new(Path::new(""), self, OnConflict::Keep, findings).is_ours(path, bytes)
    }
}

struct Planner<'a> {
    root: &'a Path,
    /// Whether every path must stay under `root`.
    is_project: bool,
    before: &'a Owned,
    on_conflict: OnConflict,
    plan: Plan,
    after: Owned,
    /// The files that hold many rules, and are recorded section by section.
    gathering: BTreeSet<String>,
    /// How many of the changes alter only a file's layout.
    cosmetic_changes: usize,
    /// Folders known to lie inside the project.
    inside: BTreeSet<String>,
    /// Imported files and links that the plan moves away first.
    vacated: BTreeSet<String>,
    /// Loaded when the first backup is planned.
    ignores: OnceCell<Ignores>,
    findings: &'a mut Findings,
}

impl<'a> Planner<'a> {
    fn new(
        root: &'a Path,
        before: &'a Owned,
        on_conflict: OnConflict,
        findings: &'a mut Findings,
    ) -> Self {
        let (plan, after, inside, vacated, ignores) = Default::default();
        Planner {
            root,
            is_project: true,
            before,
            on_conflict,
            plan,
            after,
            gathering: BTreeSet::new(),
            cosmetic_changes: 0,
            inside,
            vacated,
            ignores,
            findings,
        }
    }

    fn run(mut self, outputs: BTreeMap<String, Content>) -> (Plan, Owned) {
        self.back_up_imported();
        self.remove_drafts();
        let (before, is_project) = (self.before, self.is_project);
        // The lock file may come from a cloned repository, so its paths are untrusted.
        let is_stale =
            |path: &&String| !outputs.contains_key(*path) && (!is_project || is_contained(path));
        for path in before.files.keys().filter(is_stale) {
            self.retire_file(path);
        }
        for (path, shared) in before.settings.iter().filter(|(path, _)| is_stale(path)) {
            self.merge_settings(path, &serde_json::json!({}), &shared.rules);
        }
        for (path, content) in outputs {
            match content {
                Content::File { bytes, is_executable } => {
                    self.write_file(&path, bytes, is_executable)
                }
                Content::Settings { entries, rules } => {
                    self.merge_settings(&path, &entries, &rules)
                }
            }
        }
        self.plan.is_cosmetic = self.cosmetic_changes == self.plan.changes.len();
        if is_project {
            self.plan.changes.sort_by_key(|change| !change.is_backup());
        }
        (self.plan, self.after)
    }

    /// Removes the half-written files of runs that were killed.
    fn remove_drafts(&mut self) {
        let before = self.before;
        for &writer in &before.writers {
            let paths = before.files.keys().chain(before.settings.keys()).map(String::as_str);
            for path in paths.chain([lock::FILE]).filter(|path| is_contained(path)) {
                let draft = draft_of(Path::new(path), writer).display().to_string();
                if self.root.join(&draft).is_file() && self.stays_inside(&draft) {
                    self.change(&draft, Action::Remove);
                }
            }
        }
    }

    fn change(&mut self, path: &str, action: Action) {
        self.plan.changes.push(Change { path: path.to_owned(), action });
    }

    fn conflict(&mut self, path: &str, problem: impl Into<String>, help: &'static str) {
        self.plan.conflicts.push(Conflict { path: path.to_owned(), problem: problem.into(), help });
    }

    /// Whether writing at `path` stays in the project. A committed link must not lead a build out of it.
    fn stays_inside(&mut self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        for folder in folders.filter(|folder| !self.inside.contains(*folder)).collect::<Vec<_>>() {
            let on_disk = self.root.join(folder);
            match on_disk.symlink_metadata() {
                Ok(metadata) if metadata.is_symlink() && !leads_inside(self.root, &on_disk) => {
                    let problem = format!("lies behind `{folder}`, a link that leaves the project");
                    self.conflict(path, problem, "replace the link with a folder");
                    return false;
                }
                Ok(metadata) if metadata.is_file() => {
                    let problem = format!("needs the folder `{folder}`, which is a file");
                    self.conflict(path, problem, "move that file away");
                    return false;
                }
                _ => self.inside.insert(folder.to_owned()),
            };
        }
        true
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = crate::text::one_line(&self.path);
        match &self.action {
            Action::Write { is_new: true, .. } => write!(formatter, "create {path}"),
            Action::Write { .. } => write!(formatter, "update {path}"),
            Action::Remove => write!(formatter, "remove {path}"),
            Action::MoveTo(to) => write!(formatter, "move {path} to {}", crate::text::one_line(to)),
        }
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Conflict { path, problem, help } = self;
        formatter.write_str(&crate::text::one_line(&format!(
            "{path} {problem}, so it is kept as it is; help: {help}"
        )))
    }
}

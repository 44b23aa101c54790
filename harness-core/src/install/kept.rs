//! The backup folders under `.harness/` that hold adopted files.

use std::path::Path;

use super::{Action, Change, Planner};
use crate::source::{Ignores, entries_in, literal_pattern, read_lossy};

/// Files that were there before ours; they come back on uninstall.
pub(super) const ORIGINALS: &str = ".harness/originals";
/// Our files with somebody's edits in them.
pub(super) const EDITS: &str = ".harness/edits";
/// Keeps a runtime from loading a backed-up `AGENTS.md`.
const SUFFIX: &str = ".kept";

/// Lists each backup whose original git ignored.
const IGNORE_FILE: &str = ".gitignore";
/// The file ignores itself, because even the file names in it are private.
const IGNORE_HEADER: &str =
    "# Written by harness: git ignored the files that these are copies of.\n/.gitignore\n";

impl Change {
    /// Whether it puts something of a person's away.
    pub(super) fn is_backup(&self) -> bool {
        matches!(self.action, Action::MoveTo(_))
            || [ORIGINALS, EDITS].iter().any(|folder| self.path.starts_with(folder))
    }
}

impl Planner<'_> {
    /// A free backup path for `path`, git-ignored if `path` is; `None` if it is unsafe to write.
    pub(super) fn backup_path(&mut self, backup_folder: &str, path: &str) -> Option<String> {
        let place = free_path(self.root, backup_folder, path);
        if !self.stays_inside(&place) {
            return None;
        }
        let ignores = self.ignores.get_or_init(|| Ignores::of(self.root));
        let on_disk = self.root.join(path);
        let is_folder = on_disk.is_dir() && !on_disk.is_symlink();
        let real = on_disk.canonicalize().unwrap_or_else(|_| path.into());
        let is_private = ignores.ignores(path, is_folder) || ignores.ignores(real, is_folder);
        if is_private && !ignores.ignores(&place, is_folder) {
            self.ignore(backup_folder, &place[backup_folder.len() + 1..])?;
        }
        Some(place)
    }

    /// Adds `name` to the folder's `.gitignore`. This is planned before the backup, so that an
    /// interrupted run leaves no private file unignored.
    fn ignore(&mut self, backup_folder: &str, name: &str) -> Option<()> {
        let path = format!("{backup_folder}/{IGNORE_FILE}");
        if self.is_link(&path) {
            self.conflict(&path, "is a link", "delete it");
            return None;
        }
        let line = format!("{}\n", literal_pattern(name));
        match self.plan.changes.iter_mut().find(|change| change.path == path) {
            Some(Change { action: Action::Write { bytes, .. }, .. }) => bytes.extend(line.bytes()),
            _ => {
                let old = read_lossy(&self.root.join(&path));
                let text =
                    format!("{}\n{line}", old.as_deref().unwrap_or(IGNORE_HEADER).trim_end());
                self.change(&path, Action::write(text, old.is_none()));
            }
        }
        Some(())
    }
}

/// An unused path for `path` in `backup_folder`.
fn free_path(root: &Path, backup_folder: &str, path: &str) -> String {
    let first = format!("{backup_folder}/{path}{SUFFIX}");
    let numbered = (2..).map(|copy| format!("{first}.{copy}"));
    let is_free = |candidate: &String| root.join(candidate).symlink_metadata().is_err();
    [first.clone()].into_iter().chain(numbered).find(is_free).expect("the candidates never end")
}

/// The moves that restore each original whose path is free. The backup folder's `.gitignore` is
/// removed if nothing else is left.
pub fn restorations(root: &Path) -> Vec<Change> {
    let (mut changes, mut staying) = (Vec::new(), Vec::new());
    let mut folders = vec![ORIGINALS.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in entries_in(root.join(&folder)) {
            let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
            match path[ORIGINALS.len() + 1..].strip_suffix(SUFFIX) {
                Some(home)
                    if crate::source::is_contained(home)
                        && root.join(home).symlink_metadata().is_err() =>
                {
                    changes.push(Change { action: Action::MoveTo(home.to_owned()), path });
                }
                None if entry.file_type().is_ok_and(|kind| kind.is_dir()) => folders.push(path),
                _ => staying.push(path),
            }
        }
    }
    changes.sort_by(|left, right| left.path.cmp(&right.path));
    if staying == [format!("{ORIGINALS}/{IGNORE_FILE}")] {
        changes.extend(staying.pop().map(|path| Change { path, action: Action::Remove }));
    }
    changes
}

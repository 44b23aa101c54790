//! The shelves under `.harness/` where adopted files wait, whole.

use std::fs;
use std::path::Path;

use super::{Action, Change};

/// Files that were there before ours; they come back on uninstall.
pub(super) const ORIGINALS: &str = ".harness/originals";
/// Our files with somebody's edits in them.
pub(super) const EDITS: &str = ".harness/edits";
/// Keeps a runtime from loading a shelved `AGENTS.md`.
const SUFFIX: &str = ".kept";

/// A place on `shelf` for `path` that holds nothing yet.
pub(super) fn free_path(root: &Path, shelf: &str, path: &str) -> String {
    let candidates = (1..).map(|copy| {
        if copy == 1 {
            format!("{shelf}/{path}{SUFFIX}")
        } else {
            format!("{shelf}/{path}{SUFFIX}.{copy}")
        }
    });
    candidates
        .into_iter()
        .find(|candidate| root.join(candidate).symlink_metadata().is_err())
        .expect("the candidates never end")
}

/// The moves that bring back each original whose place is free.
pub fn restorations(root: &Path) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut folders = vec![ORIGINALS.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder)).into_iter().flatten().flatten() {
            let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
            match path[ORIGINALS.len() + 1..].strip_suffix(SUFFIX) {
                Some(home)
                    if crate::source::is_contained(home)
                        && root.join(home).symlink_metadata().is_err() =>
                {
                    changes.push(Change { action: Action::MoveTo(home.to_owned()), path });
                }
                None if entry.file_type().is_ok_and(|kind| kind.is_dir()) => folders.push(path),
                _ => {}
            }
        }
    }
    changes.sort_by(|left, right| left.path.cmp(&right.path));
    changes
}

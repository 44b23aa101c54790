//! Finds the files that a line's words stand for.

use std::path::{Path, PathBuf};
use std::time::Instant;

use fast_glob::glob_match;
use harness_core::shell::Command;
use harness_core::shell::internal::Value;
use harness_core::source::entries_in;

use super::repository::deadline;
use crate::grade::Place;

/// The folder that `command` runs in, with no link in the path, if it exists.
pub(super) fn folder_of(command: &Command, place: &Place) -> Option<PathBuf> {
    place.absolute(&command.locate(&Value::literal(".")))?.canonicalize().ok()
}

/// Whether `path` is a folder, and not a link to one.
pub(super) fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

/// What exists at `glob`. Links are followed as `rm` follows them: the last only before a slash.
///
/// A name counts both as a pattern and as it is, since `[id].tsx` may have been quoted.
pub(super) fn expand(glob: &Path) -> Vec<PathBuf> {
    let mut paths = vec![PathBuf::new()];
    for name in glob {
        let pattern = name.to_str().filter(|name| name.contains(['*', '?', '[']));
        let inside = paths.iter().flat_map(|folder| {
            let matched = pattern.map(|pattern| matching(folder, pattern)).unwrap_or_default();
            matched.into_iter().chain([folder.join(name)])
        });
        paths = inside.filter(|path| path.symlink_metadata().is_ok()).collect();
    }
    let follows_last = glob.to_string_lossy().ends_with('/');
    let real = |path: PathBuf| match path.is_symlink() && !follows_last {
        true => Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)),
        false => path.canonicalize().ok(),
    };
    paths.into_iter().filter_map(real).collect()
}

/// The entries of `folder` that match. As in zsh, `**` is the folder and all that is under it.
fn matching(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let is_deep = pattern == "**";
    let mut found = Vec::from_iter(is_deep.then(|| folder.to_owned()));
    let mut pending = vec![folder.to_owned()];
    while let Some(folder) = pending.pop().filter(|_| Instant::now() < deadline()) {
        for entry in entries_in(folder) {
            let name = entry.file_name().into_encoded_bytes();
            if glob_match(pattern, &name) && (pattern.starts_with('.') || !name.starts_with(b".")) {
                pending.extend((is_deep && is_folder(&entry.path())).then(|| entry.path()));
                found.push(entry.path());
            }
        }
    }
    found
}

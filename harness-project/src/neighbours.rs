//! The other projects of a repository. Each path is judged by every project above it, and not only by the session's.
//!
//! Each of them judges from its own root, under its own trust, and can only add objections.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use harness_core::model::Config;
use harness_core::source::{SourceFile, tracked_files_named};

use crate::discovery::{Found, is_the_users};
use crate::locator::Locator;
use crate::paths::canonical;
use crate::worktrees::top_of;

/// The folders with a `harness.toml` that lie above `root`, or at or above one of `paths`, in `root`'s repository.
///
/// A relative path starts at `root`, which is never among the results.
pub fn above(root: &Path, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> BTreeSet<PathBuf> {
    let has_config = |folder: &Path| folder.join(Config::FILE).exists();
    // Most projects are at the top of their repository, which spares following every link.
    let root = if root.join(".git").exists() { root.to_owned() } else { canonical(root) };
    let outermost = || root.ancestors().filter(|folder| has_config(folder)).last();
    let top = top_of(&root).or_else(outermost).unwrap_or(&root);

    let mut are_folders = HashMap::new();
    for path in paths.into_iter().map(|path| root.join(path)).chain([root.clone()]) {
        let Ok(below) = path.strip_prefix(top) else { continue };
        let mut folder = top.to_owned();
        for name in below {
            folder.push(name);
            if !*are_folders.entry(folder.clone()).or_insert_with(|| folder.is_dir()) {
                break;
            }
        }
    }
    let folders = are_folders.into_iter().filter_map(|(path, is_folder)| is_folder.then_some(path));
    let found = folders.chain([top.to_owned()]).filter(|it| *it != root && has_config(it));
    // A project's copy in a worktree is that same project.
    let locator = Locator::new(root.clone());
    let located = found.filter_map(|folder| locator.resolve(folder.to_str()?));
    located
        .filter(|folder| !folder.is_empty())
        .map(|folder| canonical(&root.join(folder)))
        .collect()
}

/// The folders under `root` in which git tracks a `harness.toml`. It reads git's whole index.
pub fn below(root: &Path) -> BTreeSet<PathBuf> {
    let root = canonical(root);
    let files = tracked_files_named(&root, Config::FILE);
    let folders = files.iter().filter_map(|file| file.parent());
    folders
        .filter(|folder| folder.starts_with(&root) && *folder != root)
        .map(Path::to_owned)
        .collect()
}

/// The project in `folder`, if it was generated and has rules of its own. Load it with [`Found::load_alone`].
pub fn open(folder: &Path, stock: &[SourceFile]) -> Option<Found> {
    let found = (!is_the_users(folder)).then(|| Found::at(folder.to_owned()))?;
    (!found.config.is_pack && folder.join(Config::FILE).exists() && found.was_generated(stock))
        .then_some(found)
}

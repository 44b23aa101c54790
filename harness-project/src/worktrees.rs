//! The git worktrees of a project, read from git's own files without starting it.

use std::path::{Path, PathBuf};

use harness_core::source::{entries_in, read_lossy};

use crate::paths::canonical;

/// The project's folder in the main worktree, which is the same from every worktree.
pub fn identity(root: &Path) -> PathBuf {
    let root = canonical(root);
    let in_main = top_of(&root).and_then(|worktree| {
        Some(main_worktree(worktree)?.join(root.strip_prefix(worktree).ok()?))
    });
    in_main.map_or(root.clone(), |path| path.components().collect())
}

/// The linked worktree that holds `root`, and its repository's main one.
pub fn linked(root: &Path) -> Option<(PathBuf, PathBuf)> {
    let root = canonical(root);
    let worktree = top_of(&root)?;
    Some((worktree.to_owned(), main_worktree(worktree)?))
}

/// The nearest folder at or above `path` that has a `.git`.
pub fn top_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Git's own folder for the worktree that holds `path`.
pub(crate) fn git_folder(path: &Path) -> Option<PathBuf> {
    let top = top_of(path)?;
    follow(top, ".git", "gitdir:").or_else(|| Some(top.join(".git")))
}

/// The folder that git shares among all the worktrees of the repository that holds `path`.
pub(crate) fn common_folder(path: &Path) -> Option<PathBuf> {
    let own = git_folder(path)?;
    follow(&own, "commondir", "").or(Some(own))
}

/// Where the pointer in `file` leads.
fn follow(folder: &Path, file: &str, prefix: &str) -> Option<PathBuf> {
    let pointer = read_lossy(&folder.join(file))?;
    folder.join(pointer.strip_prefix(prefix)?.trim()).canonicalize().ok()
}

fn main_worktree(worktree: &Path) -> Option<PathBuf> {
    let own = follow(worktree, ".git", "gitdir:")?;
    let common = follow(&own, "commondir", "")?;
    // Any folder can point at a repository, so the repository must point back at the worktree.
    let is_registered = own.parent() == Some(&common.join("worktrees"))
        && follow(&own, "gitdir", "")? == worktree.join(".git");
    let top = common.parent().filter(|_| common.ends_with(".git"));
    is_registered.then(|| top.unwrap_or(&common).to_owned())
}

/// The project's folder in the worktree that holds `path`, if that is one of the same repository.
pub fn checkout_holding(path: &Path, root: &Path) -> Option<PathBuf> {
    let (theirs, root) = (top_of(path)?, canonical(root));
    let checkout: PathBuf =
        theirs.join(root.strip_prefix(top_of(&root)?).ok()?).components().collect();
    (checkout == root || identity(&checkout) == identity(&root)).then_some(checkout)
}

/// The project's folder in each other worktree of its repository.
pub fn others(root: &Path) -> Vec<PathBuf> {
    let main = identity(root);
    let Some(git) = top_of(&main).map(|top| top.join(".git")) else {
        return Vec::new();
    };
    let linked = entries_in(git.join("worktrees")).filter_map(|record| {
        Some(record.path().join(read_lossy(&record.path().join("gitdir"))?.trim()))
    });
    let checkouts = linked.filter_map(|link| checkout_holding(&link.canonicalize().ok()?, root));
    checkouts.chain([main.clone()]).filter(|checkout| *checkout != canonical(root)).collect()
}

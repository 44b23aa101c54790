//! A temporary checkout of the index or of a commit, in which a rule's command can read it and even rewrite it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::commits::{GitError, ask};
use crate::git;
use crate::worktrees::{common_folder, top_of};

const SHA256_DIGITS: usize = 64;

/// A repository that borrows the project's objects. It is made on first use, and removed on drop.
#[derive(Debug, Default)]
pub struct Replica(Option<Made>);

#[derive(Debug)]
struct Made {
    _folder: TempDir,
    top: PathBuf,
    /// What git ignores in the real checkout, such as `node_modules`. A command may need it.
    ignored: Vec<PathBuf>,
}

impl Replica {
    /// Checks `tree` out, as if staged on top of `head`, and returns the project's folder there.
    pub(super) fn show(
        &mut self,
        root: &Path,
        tree: &str,
        head: Option<&str>,
    ) -> Result<PathBuf, GitError> {
        let real = top_of(root).ok_or(GitError::NoRepository)?;
        let Made { top, ignored, .. } = match &mut self.0 {
            Some(made) => made,
            none => none.insert(Made::new(real, tree)?),
        };
        let mut checkout = git::command(top, &["read-tree", "--reset", "-u", tree]);
        // Large File Storage would download its files.
        checkout.env("GIT_LFS_SKIP_SMUDGE", "1");
        ask(checkout)?;
        let head = head.unwrap_or("ref: refs/heads/unborn");
        fs::write(top.join(".git/HEAD"), format!("{head}\n")).map_err(failed)?;
        for path in ignored.iter() {
            let place = top.join(path);
            // A link in the way would lead out of the replica.
            if place.parent().is_some_and(|it| it.canonicalize().is_ok_and(|real| real == it)) {
                link(&real.join(path), &place);
            }
        }
        Ok(top.join(root.strip_prefix(real).unwrap_or(root)).components().collect())
    }
}

impl Made {
    fn new(real: &Path, any_id: &str) -> Result<Made, GitError> {
        let folder = tempfile::Builder::new().prefix("harness-").tempdir().map_err(failed)?;
        let top = folder.path().canonicalize().map_err(failed)?;
        let hash = if any_id.len() == SHA256_DIGITS { "sha256" } else { "sha1" };
        let mut init = git::command(&top, &["init", "--quiet", "--template="]);
        init.env("GIT_DEFAULT_HASH", hash).env("GIT_DEFAULT_REF_FORMAT", "files");
        ask(init)?;
        let objects = common_folder(real).ok_or(GitError::NoRepository)?.join("objects");
        fs::write(top.join(".git/objects/info/alternates"), objects.as_os_str().as_encoded_bytes())
            .map_err(failed)?;
        let listing =
            ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let listed = ask(git::command(real, &listing))?;
        let ignored =
            git::records(&listed).map(|path| git::path_from(path).components().collect()).collect();
        Ok(Made { _folder: folder, top, ignored })
    }
}

/// It fails where the tree has a file of its own, which is then the right one.
#[cfg(unix)]
fn link(target: &Path, place: &Path) {
    let _ = std::os::unix::fs::symlink(target, place);
}

#[cfg(not(unix))]
fn link(_: &Path, _: &Path) {}

fn failed(cause: io::Error) -> GitError {
    GitError::Failed(format!("no temporary checkout could be made: {cause}"))
}

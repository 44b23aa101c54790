//! A worktree's content when a task was saved, in enough detail to say what has changed since.
//!
//! Only files that differ from the commit are read. Modification times are ignored.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Instant;

use harness_core::model::Role;
use harness_core::source::{entries_in, is_contained, is_executable, under};
use harness_core::text::digest;
use serde::{Deserialize, Serialize};

use super::repository::{Existence, Repository, Status};
use super::store;
use crate::git::is_tools_folder;
use crate::state::key;

/// What a handoff writes, which counts even where git ignores it.
const ALWAYS_READ: [&str; 2] = [".harness/progress.md", Role::DOCUMENTS];
/// For a larger file, only this many leading bytes and the length are hashed.
const LARGEST_READ: u64 = 16 << 20;
/// With more, the task's own file would be too large to read back.
const MOST_PATHS: usize = 20_000;
const MAX_DEPTH: usize = 64;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub(super) head: Option<String>,
    pub(super) branch: Option<String>,
    /// The digest of each path that differs from the commit or is not in it; `None` if it is deleted.
    files: BTreeMap<String, Option<String>>,
    staged: BTreeMap<String, String>,
}

/// One difference between then and now.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "what", rename_all = "lowercase")]
#[expect(missing_docs, reason = "the fields are named for what they hold")]
pub enum Change {
    /// Another branch is checked out.
    Branch { from: Option<String>, to: Option<String> },
    /// Another commit is checked out.
    Head { from: Option<String>, to: Option<String> },
    /// A file differs, whether or not that has been committed.
    File { path: String, how: How },
}

/// How a file differs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    /// It was not there.
    Added,
    /// Its content or its mode has changed.
    Modified,
    /// It is gone.
    Deleted,
    /// Only what is staged for it differs.
    Restaged,
}

impl Snapshot {
    /// `None` if the tree could not be read by `deadline`.
    pub(super) fn take(root: &Path, artifacts: &[String], deadline: Instant) -> Option<Snapshot> {
        let tree = Tree { root, deadline };
        let repository = Repository::holding(root, deadline);
        let Status { head, branch, paths, staged } = tree.status(repository.as_ref(), artifacts)?;
        let files = paths.into_keys().map(|path| Some((path.clone(), tree.digest(&path)?)));
        Some(Snapshot { head, branch, files: files.collect::<Option<_>>()?, staged })
    }

    /// `None` if the tree could not be read by `deadline`.
    pub(super) fn changes(
        &self,
        root: &Path,
        artifacts: &[String],
        deadline: Instant,
    ) -> Option<Vec<Change>> {
        let tree = Tree { root, deadline };
        let repository = Repository::holding(root, deadline);
        let Status { head, branch, mut paths, staged } =
            tree.status(repository.as_ref(), artifacts)?;
        let has_moved = head != self.head;
        let mut changes = Vec::new();
        if branch != self.branch {
            changes.push(Change::Branch { from: self.branch.clone(), to: branch });
        }
        if has_moved {
            changes.push(Change::Head { from: self.head.clone(), to: head });
            let since = repository.zip(self.head.as_ref());
            paths.extend(
                since.and_then(|(git, then)| git.committed_since(then)).unwrap_or_default(),
            );
        }
        paths.extend(self.files.keys().map(|path| (path.clone(), Existence::Known)));
        for (path, existence) in paths {
            let before = self.files.get(&path).or((existence == Existence::New).then_some(&None));
            let how = match (before, tree.digest(&path)?) {
                (Some(before), now) if *before == now => {
                    // A commit empties the index of changes, which is not worth reporting separately.
                    let is_restaged = !has_moved && self.staged.get(&path) != staged.get(&path);
                    is_restaged.then_some(How::Restaged)
                }
                (Some(None), _) => Some(How::Added),
                (_, None) => Some(How::Deleted),
                _ => Some(How::Modified),
            };
            changes.extend(how.map(|how| Change::File { path, how }));
        }
        Some(changes)
    }
}

struct Tree<'a> {
    root: &'a Path,
    deadline: Instant,
}

impl Tree<'_> {
    /// Outside a repository, every file is new.
    fn status(&self, repository: Option<&Repository>, artifacts: &[String]) -> Option<Status> {
        let mut status = repository.map_or(Some(Status::default()), Repository::status)?;
        let artifacts = artifacts.iter().map(|path| path.trim_start_matches("./"));
        let listed = artifacts.filter(|path| is_contained(path) && self.root.join(path).is_file());
        for path in ALWAYS_READ.into_iter().chain(listed).chain(repository.is_none().then_some(""))
        {
            self.walk(path, &mut status.paths)?;
        }
        status.paths.retain(|path, _| !Path::new(path).starts_with(store::FOLDER));
        (status.paths.len() <= MOST_PATHS).then_some(status)
    }

    fn walk(&self, path: &str, paths: &mut BTreeMap<String, Existence>) -> Option<()> {
        let is_within_limits = paths.len() <= MOST_PATHS && path.matches('/').count() <= MAX_DEPTH;
        (is_within_limits && Instant::now() < self.deadline).then_some(())?;
        let on_disk = self.root.join(path);
        let Ok(metadata) = on_disk.symlink_metadata() else { return Some(()) };
        if !metadata.is_dir() {
            paths.entry(path.to_owned()).or_insert(Existence::New);
            return Some(());
        }
        entries_in(on_disk).filter(|entry| !is_tools_folder(&entry.path())).try_for_each(|entry| {
            self.walk(&under(path, &entry.file_name().to_string_lossy()), paths)
        })
    }

    /// `Some(None)` if nothing is at `path`; `None` if the deadline has passed.
    fn digest(&self, path: &str) -> Option<Option<String>> {
        (Instant::now() < self.deadline).then_some(())?;
        let path = self.root.join(path);
        Some(path.symlink_metadata().ok().map(|metadata| {
            let target = path.read_link().map(|target| key::quoted(&target.to_string_lossy()));
            let mut content =
                target.map_or("None".to_owned(), |target| format!("Some({target})")).into_bytes();
            // Reading a named pipe would never end.
            if metadata.is_file() {
                content.extend(format!("{} {} ", metadata.len(), is_executable(&metadata)).bytes());
                // An unreadable file is hashed by its length and mode alone.
                let _ = File::open(&path)
                    .and_then(|file| file.take(LARGEST_READ).read_to_end(&mut content));
            }
            digest(&content)
        }))
    }
}

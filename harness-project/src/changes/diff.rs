//! The working tree, the index or a commit as a change, for judging with no session.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use harness_core::change::{Change, Content, FileChange, Opacity};
use harness_core::event::path::slashed;
use harness_core::source::SourceFile;

use super::commits::{Commit, GitError, answer, ask, resolve};
use super::history;
use super::objects;
use super::replica::Replica;
use super::status::{self, Blind};
use super::version::{Held, Rewrite};
use crate::git::{self, Object};
use crate::neighbours;
use crate::worktrees::top_of;

/// Which uncommitted and committed work to read.
#[derive(Debug, Clone, Copy, Default)]
pub struct Selection<'a> {
    /// Read the index in place of the working tree.
    pub is_staged: bool,
    /// Start from the merge base with this revision, in place of `HEAD`.
    pub since: Option<&'a str>,
}

/// Some files of a project before and after, and the commits between.
#[derive(Debug)]
pub struct Diff {
    /// The files, relative to the project.
    pub change: Change,
    /// The commits that are part of it, without merges; `None` if it starts at `HEAD`.
    pub commits: Option<Vec<Commit>>,
    root: PathBuf,
    end: End,
}

/// Where the files are as the change leaves them.
#[derive(Debug)]
enum End {
    WorkingTree,
    Index,
    Commit(Commit),
}

/// What a path holds after the change.
enum After {
    OnDisk,
    InGit(Option<Object>),
}

type Listing = BTreeMap<PathBuf, (Option<Object>, After)>;

impl Diff {
    /// The work in the project at `root`, without what a merge in progress brings.
    pub fn of_work(root: &Path, selection: Selection) -> Result<Diff, GitError> {
        top_of(root).ok_or(GitError::NoRepository)?;
        let since = selection.since.map(|revision| Commit::since(root, revision)).transpose()?;
        let (base, commits) = since.unzip();
        let (listing, end) = match selection.is_staged {
            true => (list_index(root, base.as_deref())?, End::Index),
            false => (list_tree(root, base.as_deref()).map_err(explain(root))?, End::WorkingTree),
        };
        let mut rewrites = read(root, &listing)?;
        history::discount_merge(&mut rewrites, root, deadline()).map_err(explain(root))?;
        let commits = commits.map(|all| all.into_iter().filter(|it| !it.is_merge()).collect());
        Ok(Diff { change: as_change(rewrites), commits, root: root.to_owned(), end })
    }

    /// One commit, against its first parent.
    pub fn of_commit(root: &Path, commit: &Commit) -> Result<Diff, GitError> {
        let ends = [commit.parents.first().map(String::as_str), Some(&*commit.id)];
        let objects = status::between(root, ends, deadline()).map_err(explain(root))?;
        Ok(Diff {
            change: as_change(read(root, &in_git(objects))?),
            commits: Some(vec![commit.clone()]),
            root: root.to_owned(),
            end: End::Commit(commit.clone()),
        })
    }

    /// A past commit with no file and no message, which shows what can be checked at all.
    pub fn of_no_commit(root: &Path) -> Diff {
        let end = End::Commit(Commit::default());
        Diff { change: Change::default(), commits: Some(Vec::new()), root: root.to_owned(), end }
    }

    /// The repository's other projects that lie above this one, or above one of the changed files.
    pub fn neighbours(&self, stock: &[SourceFile]) -> Vec<PathBuf> {
        let folders = self.change.files().filter_map(|file| Some(file.path().rsplit_once('/')?.0));
        let found = neighbours::above(&self.root, BTreeSet::from_iter(folders));
        found.into_iter().filter(|folder| neighbours::open(folder, stock).is_some()).collect()
    }

    /// Whether it is one commit of the history, and not work in the checkout.
    pub fn is_past(&self) -> bool {
        matches!(self.end, End::Commit(_))
    }

    /// Whether it ends at the files on the disk.
    pub fn is_of_working_tree(&self) -> bool {
        matches!(self.end, End::WorkingTree)
    }

    /// Whether the file that it adds at `path` is staged or committed.
    pub fn is_tracked(&self, path: &str) -> bool {
        let arguments = ["ls-files", "--cached", "--", &format!(":(literal){path}")];
        !self.is_of_working_tree()
            || ask(git::command(&self.root, &arguments)).is_ok_and(|listed| !listed.is_empty())
    }

    /// A folder in which a command finds `files` as the change leaves them.
    ///
    /// That is the project's own where it holds just that. Otherwise it is in `replica`, and the working tree stays as it is.
    pub fn folder_with<'a>(
        &self,
        mut files: impl Iterator<Item = &'a FileChange>,
        replica: &mut Replica,
    ) -> Result<PathBuf, GitError> {
        let is_on_disk =
            |file: &FileChange| Held::at(&self.root.join(file.path())).content == *file.after();
        match &self.end {
            End::WorkingTree => Ok(self.root.clone()),
            End::Index if files.all(is_on_disk) => Ok(self.root.clone()),
            End::Index => {
                let tree = answer(git::command_on_index(&self.root, &["write-tree"]))?;
                let head = resolve(&self.root, "HEAD")?;
                replica.show(&self.root, &tree.unwrap_or_default(), head.as_deref())
            }
            End::Commit(Commit { id, parents, .. }) => {
                replica.show(&self.root, id, parents.first().map(String::as_str))
            }
        }
    }
}

fn list_tree(root: &Path, base: Option<&str>) -> Result<Listing, Blind> {
    let status = status::of(root, deadline())?;
    let committed = base.map(|_| status::between(root, [base, status.head.as_deref()], deadline()));
    let mut listing = in_git(committed.transpose()?.unwrap_or_default());
    for (path, in_head) in status.files {
        listing.entry(path).or_insert((in_head, After::OnDisk)).1 = After::OnDisk;
    }
    Ok(listing)
}

fn list_index(root: &Path, base: Option<&str>) -> Result<Listing, GitError> {
    let mut arguments = vec!["diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames"];
    arguments.extend(["--relative", "--ignore-submodules=dirty"].into_iter().chain(base));
    arguments.push("--");
    Ok(in_git(git::read_raw_diff(&ask(git::command_on_index(root, &arguments))?)))
}

fn in_git(objects: BTreeMap<PathBuf, [Option<Object>; 2]>) -> Listing {
    objects.into_iter().map(|(path, [old, new])| (path, (old, After::InGit(new)))).collect()
}

/// Reads the disk while git reads its objects.
fn read(root: &Path, listing: &Listing) -> Result<Vec<Rewrite>, GitError> {
    let objects = listing.values().flat_map(|(old, after)| match after {
        After::OnDisk => [old.as_ref(), None],
        After::InGit(new) => [old.as_ref(), new.as_ref()],
    });
    let on_disk = listing.iter().map(|(path, (_, after))| {
        matches!(after, After::OnDisk).then(|| Held::at(&root.join(path)))
    });
    let (in_git, on_disk) = thread::scope(|scope| {
        let in_git = scope.spawn(|| objects::read(root, &Vec::from_iter(objects), deadline()));
        let on_disk = Vec::from_iter(on_disk);
        (in_git.join().unwrap_or_else(|panic| resume_unwind(panic)), on_disk)
    });
    let in_git = in_git.map_err(explain(root))?;
    let files = listing.keys().zip(in_git.as_chunks().0).zip(on_disk);
    let rewrites = files.map(|((path, [old, new]), on_disk)| {
        let (path, new) = (slashed(path), on_disk.unwrap_or_else(|| new.clone()));
        match [old, &new].iter().any(|held| held.content == Content::Unknown) {
            true => Err(GitError::Partial(path)),
            false => Ok(Rewrite { path, old: old.clone(), new }),
        }
    });
    rewrites.collect()
}

fn as_change(rewrites: Vec<Rewrite>) -> Change {
    // Huge files are known by their start alone, so git's word that they differ stands.
    let is_huge = |held: &Held| held.content == Content::Opaque(Opacity::Huge);
    let changed = rewrites.into_iter().filter(|it| !it.old.is_same_as(&it.new) || is_huge(&it.new));
    changed.map(FileChange::from).collect()
}

/// A distant deadline, which only keeps an unattended run from hanging. A person can interrupt sooner.
fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(3600)
}

/// Asks again for git's own words, which the hook's readers do not keep.
fn explain(root: &Path) -> impl Fn(Blind) -> GitError {
    move |blind| {
        let again = ask(git::command(root, &["status", "--short"]));
        again.err().unwrap_or_else(|| GitError::Failed(blind.to_string()))
    }
}

//! Gives each checkout an id that survives a move, but not a copy.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use harness_core::model::Config;
use harness_core::source::entries_in;
use harness_core::text::hex;

use crate::git;
use crate::worktrees::identity;

/// One project in one clone, with that clone's git worktrees.
///
/// It is identified by the inode and creation time of the repository's `.git`, or outside git of
/// the project's folder. A rename keeps both, and no copy, clone or archive can reproduce them.
#[derive(Debug)]
pub struct Checkout {
    /// 32 hexadecimal digits, fit to name a file.
    pub id: String,
    /// The project's folder in its repository's main worktree.
    pub(crate) project: PathBuf,
}

impl Checkout {
    /// The checkout of the project at `root`. It writes nothing.
    pub fn of(root: &Path) -> io::Result<Checkout> {
        let project = identity(root);
        // A `.git` link or file is not followed, since anyone can point one at a trusted repository.
        let in_git = project.ancestors().find_map(|top| id(&top.join(".git"), top, &project).ok());
        // The project of a bare repository's worktree has no folder of its own there.
        let folder = || project.ancestors().find(|it| it.exists()).unwrap_or(&project);
        let id = in_git.map_or_else(|| id(folder(), folder(), &project), Ok)?;
        Ok(Checkout { id, project })
    }

    /// The id that it had before `git init`, if it was a plain folder then.
    ///
    /// A clone into the emptied folder has the same one; [`Checkout::existed_at`] tells them apart.
    pub fn id_outside_git(&self) -> Option<String> {
        id(&self.project, &self.project, &self.project).ok()
    }

    /// The id under which to store a record. It may start git, so [`Checkout::of`] does not work it out.
    ///
    /// A repository does not vouch for a folder that only lies in it, as in a versioned home folder.
    pub(crate) fn lasting_id(&self) -> String {
        let tracked = ["ls-files", "--error-unmatch", Config::FILE];
        let deadline = Instant::now() + Duration::from_secs(1);
        let is_untracked = !self.project.join(".git").exists()
            && git::output(&self.project, &tracked, deadline).is_none();
        self.id_outside_git().filter(|_| is_untracked).unwrap_or_else(|| self.id.clone())
    }

    /// Whether anything in the project's folder was there at `time`, or the file system cannot say.
    pub fn existed_at(&self, time: SystemTime) -> bool {
        entries_in(&self.project)
            .any(|entry| entry.metadata().is_ok_and(|it| created(&it) <= Some(time)))
    }
}

/// Hashes the inode and creation time of `anchor` with the path of `project` under `top`.
fn id(anchor: &Path, top: &Path, project: &Path) -> io::Result<String> {
    let metadata = anchor.symlink_metadata()?;
    // Inode numbers are reused at once, so without the time the next clone could get the same id.
    let time = match created(&metadata).and_then(|it| it.duration_since(UNIX_EPOCH).ok()) {
        Some(time) => time.as_nanos().to_string(),
        None => last_change(age_proxy(anchor).as_ref().unwrap_or(&metadata)),
    };
    let mut hash = hmac_sha256::Hash::new();
    hash.update(format!("{} {time} ", inode(&metadata)));
    hash.update(project.strip_prefix(top).unwrap_or(project).as_os_str().as_encoded_bytes());
    Ok(hex(&hash.finalize()[..16]))
}

/// A disk image may give every file the time 0.
fn created(metadata: &Metadata) -> Option<SystemTime> {
    metadata.created().ok().filter(|time| *time > UNIX_EPOCH)
}

/// A file as old as `anchor` that seldom changes, for file systems with no creation time.
fn age_proxy(anchor: &Path) -> Option<Metadata> {
    let names = if anchor.ends_with(".git") { ["description", "HEAD"] } else { [Config::FILE; 2] };
    names.iter().find_map(|name| fs::metadata(anchor.join(name)).ok())
}

/// The device is left out, as its number can change when the machine restarts.
#[cfg(unix)]
fn inode(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(metadata)
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> u64 {
    0
}

/// The inode's change time, which no program can set.
#[cfg(unix)]
fn last_change(metadata: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    format!("{}.{}", metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn last_change(metadata: &Metadata) -> String {
    metadata.modified().map(crate::state::key::time).unwrap_or_default()
}

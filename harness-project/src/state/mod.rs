//! What the hook remembers between calls, under `$XDG_STATE_HOME/harness/`.
//!
//! It holds counts, ids and digests, never a prompt, a command or a payload; only [`crate::changes`]
//! keeps copies of files. Every JSON record carries the version of its format.

pub mod assignments;
pub mod awaited;
pub mod databases;
pub mod feed;
pub mod gate;
pub mod in_force;
pub mod key;
pub mod log;
pub mod session;
pub mod trust;
pub mod worktrees;
pub mod writes;

use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use harness_core::document::Header;
use harness_core::install::write_atomically;
use harness_core::resolve::user_folder;
use harness_core::source::{entries_in, is_absent};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// A file of the state folder could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum StateError {
    /// The system refused, or the file is damaged.
    #[error(
        "cannot use {0}: {1}; help: repair or remove it, or set XDG_STATE_HOME to a writable folder"
    )]
    Unusable(PathBuf, #[source] io::Error),
    /// It has a version that this binary does not know.
    #[error("a newer `harness` wrote {0}; help: upgrade `harness`")]
    Newer(PathBuf),
}

impl StateError {
    /// For `map_err`.
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> StateError {
        let path = path.to_owned();
        |cause| StateError::Unusable(path, cause)
    }

    pub(crate) fn newer(path: &Path) -> StateError {
        StateError::Newer(path.to_owned())
    }
}

/// The state folder, which may not exist yet.
pub fn folder() -> Result<PathBuf, StateError> {
    let no_home = || {
        StateError::at(Path::new("the state folder"))(io::Error::other("there is no home folder"))
    };
    user_folder("XDG_STATE_HOME", ".local/state").ok_or_else(no_home)
}

/// Fails unless the hook could write each of its records. It leaves nothing behind.
pub fn check_writable() -> Result<(), StateError> {
    let folder = folder()?;
    let [_, log] = log::paths()?;
    if log.symlink_metadata().is_ok() {
        File::options().append(true).open(&log).map_err(StateError::at(&log))?;
    }
    [
        "",
        "sessions",
        "changes",
        "projects",
        "databases",
        "experiments",
        "feed",
        "in-force",
        "worktrees",
    ]
    .into_iter()
    .try_for_each(|name| {
        // A folder that is missing would be made in the nearest one above it.
        let wanted = folder.join(name);
        let nearest = wanted.ancestors().find(|it| it.symlink_metadata().is_ok());
        let nearest = nearest.unwrap_or(&wanted);
        let probe = nearest.join(format!(".harness-probe-{}", std::process::id()));
        let written = fs::write(&probe, "\n").map_err(StateError::at(nearest));
        let _ = fs::remove_file(probe);
        written
    })
}

/// Creates the folders above `path`, which only the user may read.
pub fn create_parent(path: &Path) -> Result<(), StateError> {
    path.parent().map_or(Ok(()), |parent| create_private(parent).map_err(StateError::at(parent)))
}

/// Creates `folder`, which only the user may read.
pub fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Waits for the lock at `path`, and holds it until dropped.
pub fn lock(path: &Path) -> Result<File, StateError> {
    create_parent(path)?;
    File::create(path).and_then(|file| file.lock().map(|()| file)).map_err(StateError::at(path))
}

/// Seconds since 1970.
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs())
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// Reads one record; `None` if there is none.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, StateError> {
    let bytes = match fs::read(path) {
        Err(error) if is_absent(&error) => return Ok(None),
        read => read.map_err(StateError::at(path))?,
    };
    match serde_json::from_slice(&bytes) {
        Ok(Versioned { version: VERSION, content }) => Ok(Some(content)),
        _ if is_newer(&bytes) => Err(StateError::newer(path)),
        Ok(_) => Err(StateError::at(path)(io::Error::other("no release wrote its version"))),
        Err(cause) => Err(StateError::at(path)(io::Error::other(cause))),
    }
}

/// Every readable record in `folder`, with its path.
fn read_all<T: DeserializeOwned>(folder: &Path) -> Vec<(PathBuf, T)> {
    let records = records_in(folder).into_iter();
    records.filter_map(|path| read(&path).ok()?.map(|record| (path, record))).collect()
}

/// The path of each record in `folder`.
pub(crate) fn records_in(folder: &Path) -> Vec<PathBuf> {
    let files = entries_in(folder).map(|entry| entry.path());
    files.filter(|path| path.extension().is_some_and(|it| it == "json")).collect()
}

/// Whether `entry` was last modified more than `age` ago.
pub(crate) fn is_older_than(age: Duration, entry: &fs::DirEntry) -> bool {
    let modified = entry.metadata().and_then(|file| file.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age))
}

fn is_newer(record: &[u8]) -> bool {
    serde_json::from_slice(record).is_ok_and(|Header { version }| version > VERSION)
}

/// Replaces one record atomically, unless a newer release wrote it.
pub fn write(path: &Path, content: &impl Serialize) -> Result<(), StateError> {
    if fs::read(path).is_ok_and(|record| is_newer(&record)) {
        return Err(StateError::newer(path));
    }
    create_parent(path)?;
    encode(content)
        .and_then(|bytes| write_atomically(path, &bytes, None))
        .map_err(StateError::at(path))
}

/// A record's bytes, with the version of its format.
pub fn encode(content: &impl Serialize) -> io::Result<Vec<u8>> {
    serde_json::to_vec(&Versioned { version: VERSION, content }).map_err(io::Error::other)
}

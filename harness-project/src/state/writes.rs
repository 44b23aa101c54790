//! The journal of a session's calls that may have written files.
//!
//! Each such call appends one line as it starts and one as it ends, so hooks need no lock and read
//! nothing. A line holds times and hashes, never a path or a file's text.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use harness_core::event::key;
use harness_core::text::decode;
use serde::{Deserialize, Serialize};

use super::session::{Session, forget_old_sessions};
use super::{StateError, VERSION, Versioned};

/// A larger file is known by its size and its time of modification.
pub const LARGEST_HASHED: u64 = 512 << 10;

/// The start or the end of one call.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Mark {
    /// Whether the call has ended.
    pub is_end: bool,
    /// A hash of the runtime's id for the call.
    pub id: Option<u64>,
    /// A hash of what the call does.
    pub signature: u64,
    /// Whether a file that is born during the call counts as its work.
    pub creates: bool,
    /// When it was appended, on the clock of [`Stamp`].
    pub time: u64,
    /// The [`path_key`] of each file that the call names, and its version if it exists.
    pub files: Vec<(u64, Option<Version>)>,
}

/// What a file holds at one time.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Version {
    /// The [`content_key`] of its bytes. For a link or a large file, a hash of its size and time.
    pub content: u64,
    /// Its times.
    pub stamp: Stamp,
}

/// A file's times, in nanoseconds since 1970.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Stamp {
    /// When it was created, if the file system keeps that.
    pub born: Option<u64>,
    /// When its bytes were last written.
    pub modified: u64,
    /// When its bytes, its mode or its name last changed.
    pub changed: u64,
}

impl Mark {
    /// Sets the time, and adds the mark to the session's journal.
    pub fn append(mut self, session: &Session) -> Result<(), StateError> {
        let path = session.path()?.with_extension("writes");
        if !path.exists() {
            super::create_parent(&path)?;
            path.parent().into_iter().for_each(forget_old_sessions);
        }
        let mut append = || {
            let mut journal = File::options().append(true).create(true).open(&path)?;
            self.time = file_time(&journal)?;
            // The line break comes first, so that a line which was cut short spoils no other.
            journal.write_all(&[b"\n", &*super::encode(&self)?].concat())
        };
        append().map_err(StateError::at(&path))
    }

    /// Those of its files that exist.
    pub fn present(&self) -> impl Iterator<Item = (u64, Version)> {
        self.files.iter().filter_map(|(path, version)| Some((*path, (*version)?)))
    }

    /// The session's marks, in order. A line that cannot be read is passed over.
    pub fn all(session: &Session) -> Vec<Mark> {
        let journal = session.path().ok().and_then(|it| fs::read(it.with_extension("writes")).ok());
        let lines = journal.iter().flat_map(|journal| journal.split(|byte| *byte == b'\n'));
        Vec::from_iter(lines.filter_map(|line| match serde_json::from_slice(line) {
            Ok(Versioned { version: VERSION, content }) => Some(content),
            _ => None,
        }))
    }
}

impl Version {
    /// The version of the file at `path`, whose `metadata` was read without following a link.
    pub fn of(path: &Path, metadata: &Metadata) -> Version {
        let stamp = Stamp::of(metadata);
        let is_hashed = metadata.is_file() && metadata.len() <= LARGEST_HASHED;
        let content = match is_hashed.then(|| fs::read(path)) {
            Some(Ok(bytes)) => content_key(&bytes),
            _ => key(&[&metadata.len().to_string(), &stamp.modified.to_string()]),
        };
        Version { content, stamp }
    }
}

impl Stamp {
    /// The times in `metadata`.
    pub fn of(metadata: &Metadata) -> Stamp {
        let modified = metadata.modified().ok().and_then(nanoseconds).unwrap_or_default();
        let born = metadata.created().ok().and_then(nanoseconds).filter(|time| *time > 0);
        Stamp { born, modified, changed: change_time(metadata).unwrap_or(modified) }
    }
}

/// Stands for a path that is absolute and has no link among its folders.
pub fn path_key(path: &Path) -> u64 {
    key(&[&path.to_string_lossy()])
}

/// Stands for a file's bytes. Line ends do not count, since git may convert them.
pub fn content_key(bytes: &[u8]) -> u64 {
    key(&[&decode(bytes).unwrap_or_else(|| bytes.iter().copied().map(char::from).collect())])
}

/// The time now, as the file system tells it: its clock lags the system's by up to a tick.
///
/// Linux 6.13 and later give an exact time to a file that changes again just after its time was
/// read, and no earlier time to any file from then on. So the second round is exact there.
fn file_time(file: &File) -> io::Result<u64> {
    let touch = || {
        file.set_modified(SystemTime::now())?;
        Ok(Stamp::of(&file.metadata()?).changed)
    };
    touch().and_then(|_| touch())
}

fn nanoseconds(time: SystemTime) -> Option<u64> {
    time.duration_since(UNIX_EPOCH).ok()?.as_nanos().try_into().ok()
}

#[cfg(unix)]
fn change_time(metadata: &Metadata) -> Option<u64> {
    use std::os::unix::fs::MetadataExt;
    let seconds = metadata.ctime().checked_mul(1_000_000_000)?;
    seconds.checked_add(metadata.ctime_nsec())?.try_into().ok()
}

#[cfg(not(unix))]
fn change_time(_: &Metadata) -> Option<u64> {
    None
}

//! Finds transcripts.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{fs, io, panic, thread};

use harness_adapters::port::Environment;
use harness_adapters::port::transcript::{Reader, plain_path};
use harness_adapters::port::walk::each_file;
use harness_adapters::runtimes;

/// Deeper than any runtime keeps its files.
const DEEPEST: usize = 8;
/// Increase this when a reader's results change, so that every file is read again.
const READERS_REVISION: u32 = 3;

/// A transcript's file, and the reader for its runtime.
#[derive(Clone)]
pub struct Source {
    /// Its runtime's reader.
    pub reader: &'static dyn Reader,
    /// The file.
    pub path: PathBuf,
    /// Its size in bytes.
    pub size: u64,
    /// Nanoseconds since 1970.
    modified: u128,
}

impl Source {
    /// Every transcript in the folders that `environment` names, and nowhere else.
    ///
    /// A folder that cannot be listed is returned as a source itself, so that reading it reports
    /// the error.
    pub fn all(environment: &dyn Environment) -> Vec<Source> {
        let mut sources = Vec::new();
        for &reader in runtimes::READERS {
            for folder in reader.folders(environment) {
                let list = |entry| sources.extend(Source::listed(reader, &entry));
                for path in each_file(&folder, DEEPEST, list) {
                    sources.push(Source { reader, path, size: 0, modified: 0 });
                }
            }
        }
        sources
    }

    /// [`Source::all`], found on another thread while `work` runs on this one.
    pub fn all_while<T>(
        environment: &dyn Environment,
        work: impl FnOnce() -> T,
    ) -> (Vec<Source>, T) {
        thread::scope(|scope| {
            let finding = scope.spawn(|| Source::all(environment));
            let done = work();
            (finding.join().unwrap_or_else(|cause| panic::resume_unwind(cause)), done)
        })
    }

    /// The transcript at `path`. Its first line identifies the runtime.
    pub fn sniff(path: &Path) -> io::Result<Source> {
        Ok(Source::new(runtimes::reader_of(path)?, path.to_owned(), &path.metadata()?))
    }

    fn listed(reader: &'static dyn Reader, entry: &fs::DirEntry) -> Option<Source> {
        let path = Some(entry.path()).filter(|path| reader.is_transcript(path))?;
        // Skip a compressed file if the plain one exists. Codex briefly has both as it compresses
        // or resumes a thread.
        if matches!(plain_path(&path), Cow::Owned(plain) if plain.exists()) {
            return None;
        }
        let is_plain_file = entry.file_type().is_ok_and(|kind| kind.is_file());
        let metadata = if is_plain_file { entry.metadata() } else { path.metadata() };
        Some(Source::new(reader, path, &metadata.ok().filter(fs::Metadata::is_file)?))
    }

    fn new(reader: &'static dyn Reader, path: PathBuf, metadata: &fs::Metadata) -> Source {
        let age = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Source { reader, path, size: metadata.len(), modified: age.unwrap_or_default().as_nanos() }
    }

    /// Differs once the file has changed, or another version would read it.
    pub(super) fn stamp(&self) -> String {
        format!("{} {} {}", self.size, self.modified, readers_version())
    }
}

pub(super) fn readers_version() -> String {
    format!("{} {READERS_REVISION}", env!("CARGO_PKG_VERSION"))
}

//! Reads a project's inputs from disk, within limits. Nothing here writes.

mod bounded;
mod folder;
mod git;
mod misnamed;
mod sources;

use std::borrow::Cow;
use std::fs::Metadata;
use std::io;
use std::path::Path;

pub use bounded::{LARGEST_FILE, open, read_lossy, regular_file};
pub use folder::{entries_in, is_litter, read_folder};
pub use git::{Ignores, literal_pattern, tracked_files_named};
pub use misnamed::{find_misnamed, misnamed};
pub(crate) use sources::Sources;

use crate::finding::{Finding, Lint, Span};
use crate::text::{decode, digest};

/// One input file, from disk or embedded in the binary.
#[derive(Debug, Clone)]
pub struct SourceFile {
    /// Relative, with forward slashes.
    pub path: Cow<'static, str>,
    /// Its content.
    pub bytes: Cow<'static, [u8]>,
    /// Whether it may be run.
    pub is_executable: bool,
}

impl SourceFile {
    /// A file compiled into the binary.
    pub const fn embedded(
        path: &'static str,
        bytes: &'static [u8],
        is_executable: bool,
    ) -> SourceFile {
        SourceFile { path: Cow::Borrowed(path), bytes: Cow::Borrowed(bytes), is_executable }
    }

    /// Reads `path` under `root`; `None` if there is no such file.
    pub fn read(root: &Path, path: &str) -> Result<Option<SourceFile>, Finding> {
        match bounded::read(&root.join(path)) {
            Ok((bytes, metadata)) => Ok(Some(SourceFile {
                path: path.to_owned().into(),
                bytes: bytes.into(),
                is_executable: is_executable(&metadata),
            })),
            Err(error) if is_absent(&error) => Ok(None),
            Err(error) => Err(unreadable(path, &error)),
        }
    }

    /// The text of the file at `path` under `root`, if there is such a file.
    pub fn read_text(root: &Path, path: &str) -> Result<Option<String>, Finding> {
        SourceFile::read(root, path)?.map(|file| file.text(path)).transpose()
    }

    /// Its content as clean text; `shown_as` is the name that a finding carries.
    pub fn text(&self, shown_as: &str) -> Result<String, Finding> {
        decode(&self.bytes).ok_or_else(|| not_utf8(&self.bytes, shown_as))
    }

    /// See [`content_digest`].
    pub fn digest(&self) -> String {
        content_digest(&self.bytes)
    }
}

/// A digest that is the same whether or not git or an editor changed the line ends or added a byte-order mark.
pub fn content_digest(bytes: &[u8]) -> String {
    decode(bytes)
        .map_or_else(|| digest(bytes), |text| digest(text.trim_end_matches('\n').as_bytes()))
}

/// The finding for `bytes` that are in another encoding, at the first line that shows it.
pub(crate) fn not_utf8(bytes: &[u8], shown_as: &str) -> Finding {
    let clean = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let line = clean.split('\0').next().unwrap_or_default().matches('\n').count() + 1;
    let span = Span::at(shown_as, line, 1);
    Finding::new(Lint::UnreadableFile, &span, "this is not UTF-8 text", "save the file as UTF-8")
}

/// Whether `error` means that nothing is at the path.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

fn unreadable(path: &str, error: &io::Error) -> Finding {
    let help = match error.kind() {
        io::ErrorKind::FileTooLarge => "make it smaller, or move it away",
        _ => "repair it, or move it away",
    };
    let message = format!("cannot read this: {error}");
    Finding::new(Lint::UnreadableFile, &Span::file(path), message, help)
}

/// Whether the file may be run; never, on a platform without modes.
pub fn is_executable(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0;
    #[cfg(not(unix))]
    return false;
}

/// Whether `path` is relative, uses forward slashes, and stays inside the folder that it starts from.
pub fn is_contained(path: &str) -> bool {
    !path.contains(['\\', ':', '\0'])
        && path.split('/').all(|part| !matches!(part, "" | "." | "..") && !is_git_folder(part))
}

/// Whether `path` exists and, with every link followed, is among the project's own files at `root`.
pub(crate) fn leads_inside(root: &Path, path: &Path) -> bool {
    let (Ok(root), Ok(target)) = (root.canonicalize(), path.canonicalize()) else { return false };
    let inside = target.strip_prefix(root);
    inside.is_ok_and(|inside| !inside.iter().any(|name| is_git_folder(&name.to_string_lossy())))
}

/// A file in there can be a git hook, and some file systems ignore letter case.
fn is_git_folder(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git")
}

/// `path` under `folder`, where an empty folder is the project itself.
pub fn under(folder: &str, path: &str) -> String {
    if folder.is_empty() { path.to_owned() } else { format!("{folder}/{path}") }
}

//! Reads a project's inputs from disk, within limits. Nothing here writes.

use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use crate::finding::{Finding, Findings, Lint, Span};
use crate::text::{decode, digest};

/// Far above any real primitive or settings file, and small enough to refuse at once.
const LARGEST_FILE: u64 = 16 << 20;
/// Deeper than any real skill; a loop of links ends here.
const DEEPEST_FOLDER: usize = 12;
/// What tools leave beside the files that people write.
const LITTER: [&str; 6] =
    [".git", ".DS_Store", ".gitkeep", "Thumbs.db", "__pycache__", "node_modules"];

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
        match read_bounded(&root.join(path)) {
            Ok((bytes, metadata)) => Ok(Some(SourceFile {
                path: path.to_owned().into(),
                bytes: bytes.into(),
                is_executable: is_executable(&metadata),
            })),
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                Ok(None)
            }
            Err(error) => Err(unreadable(path, &error)),
        }
    }

    /// Its content as clean text; `shown_as` is the name that a finding carries.
    pub fn text(&self, shown_as: &str) -> Result<String, Finding> {
        decode(&self.bytes).ok_or_else(|| {
            let clean = self.bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            let line = clean.split('\0').next().unwrap_or_default().matches('\n').count() + 1;
            Finding::new(
                Lint::UnreadableFile,
                &Span::at(shown_as, line, 1),
                "this is not UTF-8 text",
                "save the file as UTF-8",
            )
        })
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

/// Every file under `root/folder`, by path. A missing folder is empty.
pub fn read_folder(root: &Path, folder: &str, findings: &mut Findings) -> Vec<SourceFile> {
    let mut files = Vec::new();
    if root.join(folder).is_dir() {
        walk(root, folder, &mut files, findings);
    }
    files.sort_by(|left, right| left.path.cmp(&right.path));
    files
}

fn walk(root: &Path, folder: &str, files: &mut Vec<SourceFile>, findings: &mut Findings) {
    let entries = fs::read_dir(root.join(folder)).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    for entry in
        findings.take(entries.map_err(|error| unreadable(folder, &error))).unwrap_or_default()
    {
        let name = entry.file_name().to_string_lossy().into_owned();
        if is_litter(&name) {
            continue;
        }
        let path = format!("{folder}/{name}");
        let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
        let is_folder = if is_link {
            entry.path().is_dir()
        } else {
            entry.file_type().is_ok_and(|kind| kind.is_dir())
        };
        let mut refuse = |message: &str, help: &str| {
            findings.report(Lint::UnreadableFile, &Span::file(&*path), message, help)
        };
        if !is_folder {
            match SourceFile::read(root, &path) {
                Ok(Some(file)) => files.push(file),
                Ok(None) => refuse(
                    "this link leads nowhere, or its name is not UTF-8",
                    "repair or remove it",
                ),
                Err(finding) => findings.push(finding),
            }
        } else if path.matches('/').count() > DEEPEST_FOLDER
            || (is_link && leads_back(&entry.path()))
        {
            refuse(
                "these folders nest too deep, or form a loop",
                "flatten them, or remove the link",
            );
        } else {
            walk(root, &path, files, findings);
        }
    }
}

fn leads_back(link: &Path) -> bool {
    let Ok(target) = link.canonicalize() else { return true };
    link.ancestors()
        .skip(1)
        .filter_map(|above| above.canonicalize().ok())
        .any(|above| above.starts_with(&target))
}

/// Whether a file of this name is one that tools leave behind, and so is never read.
pub fn is_litter(name: &str) -> bool {
    LITTER.contains(&name)
        || name.starts_with(".#")
        || name.starts_with("._")
        || name.ends_with('~')
        || name.ends_with(".swp")
}

fn read_bounded(path: &Path) -> io::Result<(Vec<u8>, Metadata)> {
    // Asked before opening, since opening a pipe would wait for ever.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > LARGEST_FILE {
        return Err(io::Error::other(format!("it is larger than {} MiB", LARGEST_FILE >> 20)));
    }
    let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).unwrap_or_default() + 1);
    File::open(path)?.take(LARGEST_FILE).read_to_end(&mut bytes)?;
    Ok((bytes, metadata))
}

fn unreadable(path: &str, error: &io::Error) -> Finding {
    Finding::new(
        Lint::UnreadableFile,
        &Span::file(path),
        format!("cannot read this: {error}"),
        "repair it, or move it away",
    )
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
pub fn leads_inside(root: &Path, path: &Path) -> bool {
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

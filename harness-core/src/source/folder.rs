//! Reads every file under a folder, however its links repeat or loop.

use std::fs::{self, DirEntry};
use std::io;
use std::path::Path;

use super::{SourceFile, Sources, find_misnamed, misnamed, unreadable};
use crate::finding::{Findings, Lint, Span};

/// Deeper than any real skill; a loop of links ends here.
const DEEPEST_FOLDER: usize = 12;
/// Files and folders. A few links can lead to one folder millions of times over.
const MOST_ENTRIES: usize = 50_000;
/// They are all held in memory.
const MOST_BYTES: usize = 256 << 20;
/// Files and folders that tools create, and that are never sources.
const LITTER: [&str; 7] =
    [".git", ".DS_Store", ".gitkeep", "Thumbs.db", "desktop.ini", "__pycache__", "node_modules"];

/// Every file under `root/folder`, by path. A missing folder is empty.
pub fn read_folder(root: &Path, folder: &str, findings: &mut Findings) -> Vec<SourceFile> {
    read(&Sources::unrestricted(root), folder, findings)
}

pub(super) fn read(sources: &Sources, folder: &str, findings: &mut Findings) -> Vec<SourceFile> {
    if !sources.root.join(folder).is_dir() {
        check_misnamed(&sources.root, folder, findings);
        return Vec::new();
    }
    if sources.ignores(Path::new(folder), !sources.root.join(folder).is_symlink()) {
        // A build leaves an empty one behind.
        if fs::read_dir(sources.root.join(folder)).is_ok_and(|mut it| it.next().is_some()) {
            report_ignored(folder, findings);
        }
        return Vec::new();
    }
    let Some(real) = findings.take(sources.follow(folder)) else { return Vec::new() };
    let mut walk = Walk { sources, files: Vec::new(), entries: 0, bytes: 0, findings };
    if let Err(excess) = walk.folder(folder, &real) {
        let message = format!("this folder holds more than {excess}, counting through its links");
        let help = "move data and build products out of it";
        findings.report(Lint::UnreadableFile, &Span::file(folder), message, help);
        return Vec::new();
    }
    walk.files.sort_by(|left, right| left.path.cmp(&right.path));
    walk.files
}

/// The entries of `folder` that can be read, in no order. A missing folder has none.
pub fn entries_in(folder: impl AsRef<Path>) -> impl Iterator<Item = DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Whether a file of this name is one that tools leave behind, and so is never read.
pub fn is_litter(name: &str) -> bool {
    LITTER.contains(&name)
        || name.starts_with(".#")
        || name.starts_with("._")
        || name.ends_with('~')
        || name.ends_with(".swp")
        || (name.starts_with('#') && name.ends_with('#'))
}

/// An application may have a `Primitives/` of its own, so only one with our kinds of file counts.
fn check_misnamed(root: &Path, folder: &str, findings: &mut Findings) {
    let Some(found) = find_misnamed(root, folder).filter(|found| root.join(found).is_dir()) else {
        return;
    };
    let is_ours = |file: &SourceFile| {
        let path = file.path.to_ascii_lowercase();
        let is_manifest = path.ends_with("/cargo.toml") || path.ends_with("/pyproject.toml");
        path.ends_with(".tera") || (path.ends_with(".toml") && !is_manifest)
    };
    if read_folder(root, &found, &mut Findings::default()).iter().any(is_ours) {
        findings.push(misnamed(&found, folder));
    }
}

/// Reports a git-ignored rule, template or folder. Ignored files in a skill, such as `.env`, are
/// normal.
fn report_ignored(path: &str, findings: &mut Findings) {
    let parts = Vec::from_iter(path.split('/'));
    let is_in_a_skill =
        matches!(parts[..], ["primitives", "skills", _, _, ..] | ["skills", _, _, ..]);
    let is_folder = !path.contains('.');
    let is_source = [".toml", ".md", ".tera"].iter().any(|extension| path.ends_with(extension));
    if !is_in_a_skill && (is_folder || is_source) {
        let help = "bring it back with a `!` line in `.gitignore`, or move it away";
        let message = format!("git ignores `{path}`, so it is no source");
        findings.report(Lint::IgnoredFile, &Span::unquoted(path), message, help);
    }
}

struct Walk<'a> {
    sources: &'a Sources,
    files: Vec<SourceFile>,
    entries: usize,
    bytes: usize,
    findings: &'a mut Findings,
}

/// The limit that was passed, in words.
type Excess = String;

impl Walk<'_> {
    /// `real` is where `folder` lies, with its links followed.
    fn folder(&mut self, folder: &str, real: &Path) -> Result<(), Excess> {
        let entries = fs::read_dir(self.sources.root.join(folder))
            .and_then(|entries| entries.take(MOST_ENTRIES + 1).collect::<io::Result<Vec<_>>>());
        let entries = self.findings.take(entries.map_err(|error| unreadable(folder, &error)));
        let entries = entries.unwrap_or_default();
        self.entries += entries.len();
        if self.entries > MOST_ENTRIES {
            return Err(format!("{MOST_ENTRIES} files and folders"));
        }
        entries.iter().try_for_each(|entry| self.entry(folder, real, entry))
    }

    fn entry(&mut self, folder: &str, real: &Path, entry: &DirEntry) -> Result<(), Excess> {
        let name = entry.file_name().to_string_lossy().into_owned();
        if is_litter(&name) {
            return Ok(());
        }
        let path = format!("{folder}/{name}");
        let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
        let is_folder = if is_link {
            entry.path().is_dir()
        } else {
            entry.file_type().is_ok_and(|kind| kind.is_dir())
        };
        let mut real = real.join(&name);
        if self.sources.ignores(&real, is_folder && !is_link) {
            report_ignored(&path, self.findings);
            return Ok(());
        }
        if is_link {
            let Some(target) = self.findings.take(self.sources.follow(&path)) else {
                return Ok(());
            };
            real = target;
        }
        if !is_folder {
            return self.file(&path);
        }
        if path.matches('/').count() > DEEPEST_FOLDER || (is_link && leads_back(&entry.path())) {
            let message =
                format!("these folders nest more than {DEEPEST_FOLDER} deep, or form a loop");
            let help = "flatten them, or remove the link";
            self.findings.report(Lint::UnreadableFile, &Span::file(path), message, help);
            return Ok(());
        }
        self.folder(&path, &real)
    }

    fn file(&mut self, path: &str) -> Result<(), Excess> {
        match SourceFile::read(&self.sources.root, path) {
            Ok(Some(file)) => {
                self.bytes += file.bytes.len();
                self.files.push(file);
            }
            Ok(None) => self.findings.report(
                Lint::UnreadableFile,
                &Span::file(path),
                "this link leads nowhere, or its name is not UTF-8",
                "repair or remove it",
            ),
            Err(finding) => self.findings.push(finding),
        }
        if self.bytes > MOST_BYTES { Err(format!("{} MiB", MOST_BYTES >> 20)) } else { Ok(()) }
    }
}

fn leads_back(link: &Path) -> bool {
    let Ok(target) = link.canonicalize() else { return true };
    link.ancestors()
        .skip(1)
        .filter_map(|above| above.canonicalize().ok())
        .any(|above| above.starts_with(&target))
}

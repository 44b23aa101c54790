//! Asks git which files differ from `HEAD`, and between two commits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use harness_core::text::decode_utf8_lossy;

use super::objects::Object;
use crate::worktrees::top_of;
use crate::{git, supervision};

/// Why a working tree could not be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Blind {
    /// No repository holds the project.
    #[error("this folder is not in a git repository")]
    NoRepository,
    /// The deadline passed.
    #[error("reading the working tree takes too long")]
    TooSlow,
    /// Git is missing, or refuses the repository.
    #[error("`git status` fails here")]
    GitFailed,
}

/// The files that differ from `HEAD`, untracked ones included.
#[derive(Debug, Default)]
pub struct Status {
    /// The commit that is checked out; `None` before the first.
    pub head: Option<String>,
    /// Each file, relative to the project, with what `HEAD` holds there.
    pub files: BTreeMap<PathBuf, Option<Object>>,
}

/// The status of the project at `root`.
pub fn of(root: &Path, deadline: Instant) -> Result<Status, Blind> {
    let prefix = root.strip_prefix(top_of(root).ok_or(Blind::NoRepository)?).unwrap_or(root);
    let mut arguments = vec!["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"];
    arguments.extend(["--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"]);
    arguments.extend(prefix.components().next().map(|_| "."));
    let (output, mut status) = (ask(root, &arguments, deadline)?, Status::default());
    for record in output.split(|byte| *byte == 0) {
        if let Some(head) = record.strip_prefix(b"# branch.oid ") {
            status.head = (head != b"(initial)").then(|| decode_utf8_lossy(head).into_owned());
        }
        // For each kind of record: where `HEAD`'s mode and id are, and where the path is.
        let (committed, last) = match record.first() {
            Some(b'1') => (Some((3, 6)), 8),
            Some(b'u') => (Some((4, 8)), 10),
            Some(b'?') => (None, 1),
            _ => continue,
        };
        let fields = Vec::from_iter(record.splitn(last + 1, |byte| *byte == b' '));
        let Some(path) = fields.get(last).map(|path| git::path_from(path)) else { continue };
        let Ok(path) = path.strip_prefix(prefix) else { continue };
        // A file that is deleted in the index and still on the disk is listed twice.
        let known = status.files.entry(path.to_owned()).or_default();
        *known =
            known.take().or(committed.and_then(|(mode, id)| Object::new(fields[mode], fields[id])));
    }
    Ok(status)
}

/// The files of the project at `root` that differ between two commits, with what each holds there.
pub(super) fn between(
    root: &Path,
    [old, new]: [Option<&str>; 2],
    deadline: Instant,
) -> Result<BTreeMap<PathBuf, [Option<Object>; 2]>, Blind> {
    let empty = || ask(root, &["hash-object", "-t", "tree", "--stdin"], deadline);
    let name = |commit: Option<&str>| match commit {
        Some(commit) => Ok(commit.to_owned()),
        None => empty().map(|id| decode_utf8_lossy(&id).trim().to_owned()),
    };
    let (old, new) = (name(old)?, name(new)?);
    let arguments = ["diff-tree", "-r", "-z", "--no-renames", "--relative", &old, &new];
    Ok(read_raw_diff(&ask(root, &arguments, deadline)?))
}

/// Reads git's raw diff format, as `-z --no-renames` prints it.
pub fn read_raw_diff(output: &[u8]) -> BTreeMap<PathBuf, [Option<Object>; 2]> {
    let records = Vec::from_iter(output.split(|byte| *byte == 0));
    let files = records.as_chunks().0.iter().filter_map(|[header, path]| {
        let fields = Vec::from_iter(header.strip_prefix(b":")?.split(|byte| *byte == b' '));
        let [old_mode, new_mode, old, new, kind] = fields[..] else { return None };
        let objects = [Object::new(old_mode, old), Object::new(new_mode, new)];
        // The index holds no one version of a file with a conflict.
        (kind != b"U").then(|| (git::path_from(path), objects))
    });
    files.collect()
}

fn ask(root: &Path, arguments: &[&str], deadline: Instant) -> Result<Vec<u8>, Blind> {
    supervision::output(git::command(root, arguments), deadline).ok_or_else(|| Blind::at(deadline))
}

impl Blind {
    /// Why git gave no answer.
    pub(super) fn at(deadline: Instant) -> Blind {
        if Instant::now() >= deadline { Blind::TooSlow } else { Blind::GitFailed }
    }
}

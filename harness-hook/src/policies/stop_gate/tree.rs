//! A fingerprint of the gate's command and of the files that its result depends on.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use harness_core::model::Gate;
use harness_core::source::{entries_in, is_executable};
use harness_core::text::hex;
use harness_project::git::status::{ARGUMENTS, Record, WITH_HEAD};
use harness_project::git::{self, is_tools_folder};
use harness_project::state::key;
use harness_project::worktrees::top_of;
use hmac_sha256::Hash;

/// A larger file is hashed by its size and modification time, not its content.
const LARGEST_READ: u64 = 4 << 20;
const MAX_DEPTH: usize = 64;

/// `None` if the tree could not be read in time.
pub(super) fn fingerprint(root: &Path, gate: &Gate, timeout: Duration) -> Option<String> {
    let mut tree = Tree { hash: Hash::new(), deadline: Instant::now() + timeout };
    tree.add(gate.command.as_bytes());
    // A repository that ignores the project sees none of its changes.
    let repository = top_of(root).filter(|top| {
        *top == root
            || git::output(root, &["check-ignore", "--quiet", "--no-index", "."], tree.deadline)
                .is_none()
    });
    repository.and_then(|top| tree.repository(top, 0)).or_else(|| tree.folder(root, 0))?;
    Some(hex(&tree.hash.finalize()))
}

struct Tree {
    hash: Hash,
    deadline: Instant,
}

impl Tree {
    /// Hashes a git checkout. `git status` gives the commit and the staged blobs, so only changed
    /// files are read.
    fn repository(&mut self, top: &Path, depth: usize) -> Option<()> {
        let arguments = [ARGUMENTS, WITH_HEAD, &["--ignore-submodules=none"]].concat();
        let status = git::output(top, &arguments, self.deadline)?;
        for record in git::records(&status) {
            match Record::read(record) {
                Some(Record::Head(_)) => self.add(record),
                Some(Record::File(path, _)) => {
                    self.add(record);
                    self.entry(&top.join(path), depth)?;
                }
                Some(Record::Branch(_)) | None => {}
            }
        }
        Some(())
    }

    fn folder(&mut self, folder: &Path, depth: usize) -> Option<()> {
        let mut paths: Vec<PathBuf> = entries_in(folder).map(|entry| entry.path()).collect();
        paths.retain(|path| !is_tools_folder(path));
        paths.sort();
        paths.iter().try_for_each(|path| self.entry(path, depth))
    }

    fn entry(&mut self, path: &Path, depth: usize) -> Option<()> {
        if depth > MAX_DEPTH || Instant::now() > self.deadline {
            return None;
        }
        self.add(path.as_os_str().as_encoded_bytes());
        let Ok(metadata) = path.symlink_metadata() else { return Some(()) };
        if metadata.is_dir() {
            let nested = path.join(".git").exists().then(|| self.repository(path, depth + 1));
            return nested.flatten().or_else(|| self.folder(path, depth + 1));
        }
        // Reading a named pipe would never end.
        let is_read = metadata.is_file() && metadata.len() <= LARGEST_READ;
        let content = is_read.then(|| fs::read(path).ok()).flatten().unwrap_or_else(|| {
            let changed = metadata.modified().map(key::time).unwrap_or_default();
            let target = path.read_link().unwrap_or_default();
            format!("{} {changed} {}", metadata.len(), target.display()).into()
        });
        self.add(&[is_executable(&metadata).into(), metadata.permissions().readonly().into()]);
        self.add(&content);
        Some(())
    }

    fn add(&mut self, bytes: &[u8]) {
        self.hash.update(bytes.len().to_le_bytes());
        self.hash.update(bytes);
    }
}

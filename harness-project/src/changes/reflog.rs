//! Reads git's own logs of where `HEAD` has been, and of the stashes.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Instant;

use harness_core::source::read_lossy;
use harness_core::text::decode_utf8_lossy;

use super::status::{self, Blind};
use crate::git::Object;
use crate::state::writes::Stamp;
use crate::worktrees::{common_folder, git_folder};

/// One move of `HEAD`, or one stash.
pub(super) struct Entry {
    pub(super) old: String,
    pub(super) new: String,
    /// Git's words for it, without the commit's subject: `commit (amend)`, `checkout`, `rebase (pick)`.
    pub(super) action: String,
    is_fast_forward: bool,
}

impl Entry {
    fn read(line: &str) -> Option<Entry> {
        let (fields, message) = line.split_once('\t').unwrap_or((line, ""));
        let [old, new, ..] = Vec::from_iter(fields.split(' '))[..] else {
            return None;
        };
        let (action, detail) = message.split_once(": ").unwrap_or((message, ""));
        Some(Entry {
            old: old.to_owned(),
            new: new.to_owned(),
            action: action.to_owned(),
            is_fast_forward: detail.eq_ignore_ascii_case("fast-forward"),
        })
    }

    /// Whether it made a commit of new content.
    pub(super) fn is_commit(&self) -> bool {
        self.action.starts_with("commit") || self.action == "am"
    }

    /// Whether it went to a commit that was there already.
    pub(super) fn is_jump(&self) -> bool {
        self.is_fast_forward
            || ["checkout", "reset"].contains(&&*self.action)
            || self.action.ends_with("(start)")
    }
}

/// The files of the latest commits whose times `is_wanted` accepts, each with what it held before them. Merges are left out.
pub fn committed(
    root: &Path,
    is_wanted: impl Fn(Stamp) -> bool,
    deadline: Instant,
) -> Result<BTreeMap<PathBuf, Option<Object>>, Blind> {
    /// How many moves of `HEAD` are looked at.
    const MOST_MOVES: usize = 64;
    const MOST_COMMITS: usize = 6;
    let objects = common_folder(root).ok_or(Blind::NoRepository)?.join("objects");
    // The log gives whole seconds, which cannot tell one call from the next. The commit's own file can.
    let stamp = |id: &str| {
        let (folder, name) = id.split_at_checked(2)?;
        Some(Stamp::of(&objects.join(folder).join(name).metadata().ok()?))
    };
    let commits = moves_after(root, 0).into_iter().rev().take(MOST_MOVES).filter(|it| {
        it.is_commit() && !it.action.ends_with("(merge)") && stamp(&it.new).is_some_and(&is_wanted)
    });
    let mut files = BTreeMap::new();
    for Entry { old, new, .. } in commits.take(MOST_COMMITS) {
        let old = Some(&*old).filter(|id| id.contains(|digit| digit != '0'));
        let changed = status::between(root, [old, Some(&new)], deadline)?;
        files.extend(changed.into_iter().map(|(path, [before, _])| (path, before)));
    }
    Ok(files)
}

/// The length of `HEAD`'s log in bytes.
pub(super) fn length(root: &Path) -> u64 {
    head_log(root).and_then(|log| log.metadata().ok()).map_or(0, |log| log.len())
}

/// The moves of `HEAD` since its log had this `length`, oldest first.
pub(super) fn moves_after(root: &Path, length: u64) -> Vec<Entry> {
    let mut bytes = Vec::new();
    if let Some(mut log) = head_log(root) {
        // A log that cannot be read explains nothing.
        let _ = log.seek(SeekFrom::Start(length)).and_then(|_| log.read_to_end(&mut bytes));
    }
    decode_utf8_lossy(&bytes).lines().filter_map(Entry::read).collect()
}

/// The ids of the stashes, oldest first.
pub(super) fn stashes(root: &Path) -> Vec<String> {
    let log = common_folder(root).and_then(|git| read_lossy(&git.join("logs/refs/stash")));
    log.iter().flat_map(|log| log.lines()).filter_map(Entry::read).map(|it| it.new).collect()
}

fn head_log(root: &Path) -> Option<File> {
    File::open(git_folder(root)?.join("logs/HEAD")).ok()
}

//! Tells what git brought into the tree during a call from what the call wrote itself.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Instant;

use harness_core::change::{Content, rewind};
use harness_core::event::Event;
use harness_core::shell::internal::Writer;
use harness_core::source::read_lossy;
use harness_core::text::decode_utf8_lossy;
use serde::{Deserialize, Serialize};

use super::objects::read_named;
use super::status::Blind;
use super::version::{Held, Rewrite};
use crate::worktrees::{common_folder, git_folder};

/// The commits that a merge, or its like, is bringing in while it waits.
const PENDING: [&str; 3] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"];
/// A long rebase passes through many commits, and its first and last say enough.
const MOST_EACH_END: usize = 6;

/// Where git's own logs stood when a call began.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Bookmark {
    head_log_length: u64,
    stashes: Vec<String>,
}

/// A commit from which git may have taken files.
struct Source {
    name: String,
    /// Whether it surely names a whole tree, so that a file which it lacks was deleted by git.
    is_whole: bool,
}

impl Bookmark {
    pub(super) fn of(root: &Path) -> Bookmark {
        let log = git_folder(root).and_then(|git| git.join("logs/HEAD").metadata().ok());
        Bookmark { head_log_length: log.map_or(0, |log| log.len()), stashes: stashes(root) }
    }

    /// Makes what git has brought since part of what each file held before, and drops the files that it explains whole.
    pub(super) fn discount(
        &self,
        rewrites: &mut Vec<Rewrite>,
        root: &Path,
        call: Option<&Event>,
        deadline: Instant,
    ) -> Result<(), Blind> {
        let sources = if rewrites.is_empty() { Vec::new() } else { self.sources(root, call) };
        if sources.is_empty() {
            return Ok(());
        }
        let names = rewrites.iter().flat_map(|rewrite| {
            sources.iter().map(|Source { name, .. }| match name.contains(':') {
                true => name.replace('\n', " "),
                false => format!("{name}:./{}", rewrite.path).replace('\n', " "),
            })
        });
        let names = Vec::from_iter(names);
        let found = read_named(root, &Vec::from_iter(names.iter().map(String::as_str)), deadline)?;
        for (rewrite, found) in rewrites.iter_mut().zip(found.chunks(sources.len())) {
            let versions = found.iter().zip(&sources).filter_map(|(held, source)| {
                held.clone().or(source.is_whole.then_some(Held::ABSENT))
            });
            let versions = Vec::from_iter(versions.filter(|it| !it.is_same_as(&rewrite.old)));
            rewrite.old = with_imports(rewrite, &versions).unwrap_or_else(|| rewrite.old.clone());
        }
        rewrites.retain(|rewrite| !rewrite.old.is_same_as(&rewrite.new));
        Ok(())
    }

    fn sources(&self, root: &Path, call: Option<&Event>) -> Vec<Source> {
        let whole = |name: &str| Source { name: name.to_owned(), is_whole: true };
        let guessed = |name: String| Source { name, is_whole: false };
        let (mut sources, mut has_committed) = (Vec::new(), false);
        for entry in self.new_log_entries(root).lines() {
            let (ids, action) = entry.split_once('\t').unwrap_or((entry, ""));
            let [old, new, ..] = Vec::from_iter(ids.split(' '))[..] else { continue };
            match action {
                _ if action.starts_with("commit") || action.starts_with("am") => {
                    has_committed = true
                }
                // From then on, `HEAD` holds the call's own work too.
                _ if has_committed && !action.contains("(start)") => {
                    sources.push(guessed(format!("{new}^2")))
                }
                _ if old != new => sources.push(whole(new)),
                _ => {}
            }
        }
        if sources.len() > 2 * MOST_EACH_END {
            sources.drain(MOST_EACH_END..sources.len() - MOST_EACH_END);
        }
        let git = git_folder(root).unwrap_or_default();
        sources.extend(
            PENDING.into_iter().filter(|it| git.join(it).exists()).map(|it| guessed(it.to_owned())),
        );
        let commands = call.into_iter().flat_map(|call| call.commands().zip(call.writers()));
        let commands = commands.filter(|(_, (_, writer))| *writer == Writer::History);
        let operands = Vec::from_iter(commands.flat_map(|(command, _)| command.operands()));
        if operands.contains(&"stash") || stashes(root) != self.stashes {
            let stashed = self.stashes.iter().rev().take(MOST_EACH_END);
            sources.extend(stashed.flat_map(|id| [whole(id), guessed(format!("{id}^3"))]));
        }
        if !has_committed && !operands.is_empty() {
            let named = operands.into_iter().take(2 * MOST_EACH_END).chain(["HEAD"]);
            sources.extend(named.map(|name| guessed(name.to_owned())));
        }
        sources
    }

    fn new_log_entries(&self, root: &Path) -> String {
        let mut entries = Vec::new();
        let log = git_folder(root).and_then(|git| File::open(git.join("logs/HEAD")).ok());
        if let Some(mut log) = log {
            let _ = log
                .seek(SeekFrom::Start(self.head_log_length))
                .and_then(|_| log.read_to_end(&mut entries));
        }
        decode_utf8_lossy(&entries).into_owned()
    }
}

/// The ids of the stashes, oldest first.
fn stashes(root: &Path) -> Vec<String> {
    let log = common_folder(root).and_then(|git| read_lossy(&git.join("logs/refs/stash")));
    log.iter()
        .flat_map(|log| log.lines())
        .filter_map(|it| Some(it.split(' ').nth(1)?.to_owned()))
        .collect()
}

/// The file as git alone would have left it, having taken from `versions`; `None` if they explain nothing.
fn with_imports(Rewrite { old, new, .. }: &Rewrite, versions: &[Held]) -> Option<Held> {
    if versions.iter().any(|version| version.is_same_as(new)) {
        return Some(new.clone());
    }
    let texts = versions
        .iter()
        .filter(|it| it.content != Content::Absent)
        .filter_map(|it| it.content.as_text());
    let lines =
        Vec::from_iter(texts.map(|text| HashSet::<&str>::from_iter(text.lines().map(str::trim))));
    let is_marker = |line: &str| {
        ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().any(|it| line.starts_with(it))
    };
    let is_own = |line: &str| !is_marker(line) && lines.iter().all(|known| !known.contains(line));
    let is_kept_by_git = |line: &str| lines.iter().all(|known| known.contains(line));
    let (old, new) =
        old.content.as_text().zip(new.content.as_text()).filter(|_| !lines.is_empty())?;
    Some(Held::text(Content::text(rewind(old, new, is_own, is_kept_by_git))))
}

//! Tells what git brought into the tree during a call from what the call wrote itself.

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use harness_core::change::{Content, rewind};
use harness_core::event::Event;
use harness_core::shell::internal::Writer;
use harness_core::source::read_lossy;
use harness_core::text::decode_utf8_lossy;
use serde::{Deserialize, Serialize};

use super::objects::read_named;
use super::reflog::{self, Entry};
use super::status::Blind;
use super::version::{Held, Rewrite, stamp};
use crate::git;
use crate::worktrees::git_folder;

/// The commits that a merge, or its like, is bringing in while it waits.
const PENDING: [&str; 3] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"];
/// A long rebase passes through many commits, and its first and last say enough.
const MOST_EACH_END: usize = 6;

/// Where git's own records stood when a call began.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Bookmark {
    head_log_length: u64,
    stashes: Vec<String>,
    index_stamp: Option<u64>,
}

/// A commit from which git may have taken files.
struct Source {
    name: String,
    /// Whether it surely names a whole tree, so that a file which it lacks was deleted by git.
    is_whole: bool,
}

impl Source {
    fn whole(name: &str) -> Source {
        Source { name: name.to_owned(), is_whole: true }
    }

    fn partial(name: &str) -> Source {
        Source { name: name.to_owned(), is_whole: false }
    }
}

/// Where `HEAD` went during a call.
#[derive(Default)]
struct Trail {
    /// The commits that were there already.
    visited: Vec<Source>,
    /// The commits that hold the call's own work.
    own: HashSet<String>,
}

impl Trail {
    fn of(moves: &[Entry]) -> Trail {
        let mut trail = Trail::default();
        for entry @ Entry { old, new, .. } in moves {
            if entry.is_commit() || !trail.own.is_empty() && !entry.is_jump() {
                trail.own.insert(new.clone());
                // If it is a merge, its second parent is someone else's work.
                trail.visited.push(Source::partial(&format!("{new}^2")));
            } else if old != new && !trail.own.contains(new) {
                trail.visited.push(Source::whole(new));
            }
        }
        if trail.visited.len() > 2 * MOST_EACH_END {
            trail.visited.drain(MOST_EACH_END..trail.visited.len() - MOST_EACH_END);
        }
        trail
    }
}

impl Bookmark {
    pub(super) fn of(root: &Path) -> Bookmark {
        Bookmark {
            head_log_length: reflog::length(root),
            stashes: reflog::stashes(root),
            index_stamp: index_stamp(root),
        }
    }

    /// Whether a commit has been made since.
    pub(super) fn has_committed(&self, root: &Path) -> bool {
        reflog::moves_after(root, self.head_log_length).iter().any(Entry::is_commit)
    }

    /// Whether git has written its index since.
    pub(super) fn has_index_changed(&self, root: &Path) -> bool {
        index_stamp(root) != self.index_stamp
    }

    /// Takes out of `rewrites` what git has brought in since, as by a merge or a checkout.
    ///
    /// That text counts as what the file held before. A file with no other change is dropped.
    pub(super) fn discount(
        &self,
        rewrites: &mut Vec<Rewrite>,
        root: &Path,
        call: Option<&Event>,
        deadline: Instant,
    ) -> Result<(), Blind> {
        if rewrites.is_empty() {
            return Ok(());
        }
        let trail = Trail::of(&reflog::moves_after(root, self.head_log_length));
        let may_run_git = call.is_none_or(|call| {
            !call.writes_by_hand() || call.writers().any(|(_, it)| it == Writer::History)
        });
        // Without a reflog, the call's own commits cannot be told from those that were there before.
        if may_run_git && self.has_index_changed(root) && reflog::length(root) > 0 {
            take_copies(&self.suspects(&trail, root, deadline), rewrites, root, deadline)?;
        }
        discount(&self.sources(trail, root, call), rewrites, root, deadline)
    }

    /// The commits from which git's records, or the call's words, say that files were taken.
    fn sources(&self, trail: Trail, root: &Path, call: Option<&Event>) -> Vec<Source> {
        let (mut sources, git) = (trail.visited, git_folder(root).unwrap_or_default());
        sources.extend(PENDING.into_iter().filter(|it| git.join(it).exists()).map(Source::partial));
        let commands = call.into_iter().flat_map(|call| call.commands().zip(call.writers()));
        let commands = commands.filter(|(_, (_, writer))| *writer == Writer::History);
        let operands = Vec::from_iter(commands.flat_map(|(command, _)| command.operands()));
        if operands.contains(&"stash") || reflog::stashes(root) != self.stashes {
            sources.extend(self.stashed(Source::whole));
        }
        // After a commit, a name may stand for the call's own work.
        if trail.own.is_empty() && !operands.is_empty() {
            let named = operands.into_iter().take(2 * MOST_EACH_END).chain(["HEAD"]);
            sources.extend(named.map(Source::partial));
        }
        sources
    }

    /// The commits from which a script may have taken files with no record, as `git checkout main -- src` and
    /// `git stash apply` do. That is a guess, so it explains only a file that is the very same.
    fn suspects(&self, trail: &Trail, root: &Path, deadline: Instant) -> Vec<Source> {
        let count = format!("--count={}", 2 * MOST_EACH_END);
        let mut arguments = vec!["for-each-ref", "--sort=-committerdate", "--format=%(objectname)"];
        arguments.extend([count.as_str(), "refs/heads", "refs/remotes"]);
        let tips = git::output(root, &arguments, deadline).unwrap_or_default();
        let tips = decode_utf8_lossy(&tips);
        let tips = HashSet::<&str>::from_iter(tips.lines().filter(|it| !trail.own.contains(*it)));
        // A new stash may have taken untracked files away.
        let is_whole = reflog::stashes(root).len() > self.stashes.len();
        let head = trail.own.is_empty().then(|| Source { name: "HEAD".to_owned(), is_whole });
        tips.into_iter()
            .map(Source::partial)
            .chain(head)
            .chain(self.stashed(Source::partial))
            .collect()
    }

    /// The latest stashes. The third parent of each holds its untracked files.
    fn stashed(&self, source: fn(&str) -> Source) -> impl Iterator<Item = Source> {
        let latest = self.stashes.iter().rev().take(MOST_EACH_END);
        latest.flat_map(move |id| [source(id), Source::partial(&format!("{id}^3"))])
    }
}

/// As [`Bookmark::discount`], where no one took a bookmark. The files that `HEAD` holds already are kept as they are.
pub fn discount_existing(
    mut rewrites: Vec<Rewrite>,
    root: &Path,
    deadline: Instant,
) -> Result<Vec<Rewrite>, Blind> {
    let (now, trail) = (Bookmark::of(root), Trail::default());
    let committed = take_copies(&[Source::partial("HEAD")], &mut rewrites, root, deadline)?;
    take_copies(&now.suspects(&trail, root, deadline), &mut rewrites, root, deadline)?;
    discount(&now.sources(trail, root, None), &mut rewrites, root, deadline)?;
    Ok([committed, rewrites].concat())
}

/// Takes out the files that are now the very same as in one of `sources`.
fn take_copies(
    sources: &[Source],
    rewrites: &mut Vec<Rewrite>,
    root: &Path,
    deadline: Instant,
) -> Result<Vec<Rewrite>, Blind> {
    let mut found = versions_in(sources, rewrites, root, deadline)?.into_iter();
    let is_copy = |rewrite: &mut Rewrite| {
        found.next().iter().flatten().any(|version| version.is_same_as(&rewrite.new))
    };
    Ok(rewrites.extract_if(.., is_copy).collect())
}

/// As [`Bookmark::discount`], for what a merge that is not yet committed brings.
pub(super) fn discount_merge(
    rewrites: &mut Vec<Rewrite>,
    root: &Path,
    deadline: Instant,
) -> Result<(), Blind> {
    let Some(heads) = git_folder(root).and_then(|git| read_lossy(&git.join("MERGE_HEAD"))) else {
        return Ok(());
    };
    discount(&Vec::from_iter(heads.lines().map(Source::whole)), rewrites, root, deadline)
}

fn discount(
    sources: &[Source],
    rewrites: &mut Vec<Rewrite>,
    root: &Path,
    deadline: Instant,
) -> Result<(), Blind> {
    let found = versions_in(sources, rewrites, root, deadline)?;
    for (rewrite, versions) in rewrites.iter_mut().zip(found) {
        rewrite.old = with_imports(rewrite, &versions).unwrap_or_else(|| rewrite.old.clone());
    }
    rewrites.retain(|rewrite| !rewrite.old.is_same_as(&rewrite.new));
    Ok(())
}

/// For each of `rewrites`, what `sources` hold at its path, where that differs from what the file held.
fn versions_in(
    sources: &[Source],
    rewrites: &[Rewrite],
    root: &Path,
    deadline: Instant,
) -> Result<Vec<Vec<Held>>, Blind> {
    let names = rewrites.iter().flat_map(|rewrite| {
        sources.iter().map(|Source { name, .. }| match name.contains(':') {
            true => name.clone(),
            false => format!("{name}:./{}", rewrite.path),
        })
    });
    let mut found = read_named(root, names, deadline)?.into_iter();
    let versions = rewrites.iter().map(|rewrite| {
        let held = sources.iter().zip(found.by_ref());
        let held = held.filter_map(|(source, it)| it.or(source.is_whole.then_some(Held::ABSENT)));
        held.filter(|it| !it.is_same_as(&rewrite.old)).collect()
    });
    Ok(versions.collect())
}

fn index_stamp(root: &Path) -> Option<u64> {
    Some(stamp(&git_folder(root)?.join("index").metadata().ok()?))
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

//! What one session has changed, and what it owes for that.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::path::{Path, PathBuf};

use harness_core::change::{Change, Content, FileChange, rewind};
use harness_core::conflict;
use harness_core::detect::Owed;
use harness_core::function::History;
use serde::{Deserialize, Serialize};

use super::offence::Offences;
use super::version::{Copies, Held, Rewrite, Version};
use super::watch::Watch;

/// What one session has changed. But for its history it holds paths and hashes; the texts are in its copies.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The files that it changed, by the project's folder in each checkout.
    trees: BTreeMap<PathBuf, BTreeMap<String, Owned>>,
    /// What it owes, by a digest of each duty.
    pub duties: BTreeMap<String, Owed>,
    /// The keys of the breaches that a person has approved, or that only earned a warning and got it.
    pub accepted: BTreeSet<u64>,
    /// The versions of its files that broke a rule.
    pub offences: Offences,
    /// Digests of the commands that take too long to run after each write.
    pub slow_commands: BTreeSet<String>,
    /// Until when, in seconds since 1970, the tree is taken to be too slow to read.
    pub slow_until: u64,
    /// The latest calls that have returned, so that a duplicate event counts once.
    pub finished: VecDeque<String>,
    /// The calls that have returned, if a rule's function takes them.
    #[serde(skip_serializing_if = "History::is_empty")]
    pub history: History,
    /// Whether anything has changed, or a duty has been armed, since the user last spoke or the agent last stopped.
    pub has_turn_changed: bool,
    /// Whether the last stop was blocked for a change or a duty.
    pub is_blocking_stop: bool,
}

/// The session's own change to one file. Others may have changed the file since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Owned {
    before: Version,
    after: Version,
    is_added: bool,
    /// Whether the agent wrote it itself, in a way that the call did not show.
    is_by_hand: bool,
    /// When it was recorded, in milliseconds since 1970.
    time: u64,
}

/// Who made a [`Rewrite`], as far as rules that only name paths care.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Maker {
    /// The call named the file, so those rules have judged it already.
    Named,
    /// A shell utility or an inline program, which did not name the file.
    Hand,
    /// A generator, a formatter or a package manager.
    Program,
}

impl Ledger {
    /// The project's folder in each checkout in which the session has changed something.
    pub fn trees(&self) -> impl Iterator<Item = &Path> {
        self.trees.keys().map(PathBuf::as_path)
    }

    /// The files that the session's other calls have changed while `watch` was open.
    pub fn changed_during(&self, watch: &Watch) -> Vec<String> {
        let files = self.trees.get(&watch.root).into_iter().flatten();
        files.filter(|(_, owned)| owned.time >= watch.time).map(|(path, _)| path.clone()).collect()
    }

    /// Those of `rewrites` that the session has not recorded as its own, as a change.
    pub fn unexplained(&self, root: &Path, rewrites: Vec<Rewrite>) -> Change {
        rewrites.into_iter().filter(|it| !self.explains(root, it)).map(FileChange::from).collect()
    }

    /// Whether the session has recorded that it left this in the file.
    pub fn explains(&self, root: &Path, rewrite: &Rewrite) -> bool {
        self.owned(root, &rewrite.path).is_some_and(|owned| owned.after == rewrite.new.version)
    }

    /// The session's change to the files under `root` that `is_wanted` accepts, as they are now.
    pub(super) fn change(
        &self,
        root: &Path,
        copies: &Copies,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Change {
        let files = self.trees.get(root).into_iter().flatten().filter(|(path, _)| is_wanted(path));
        let files = files.filter_map(|(path, owned)| {
            let now = Held::at(&root.join(path));
            owned.as_change(path, &owned.without_it(&now, copies), &now)
        });
        files.collect()
    }

    /// Adds `rewrite` to the session's own change. Returns that change to the file, before this and with it.
    pub(super) fn record(
        &mut self,
        root: &Path,
        rewrite: &Rewrite,
        maker: Maker,
        copies: &Copies,
        time: u64,
    ) -> [Option<FileChange>; 2] {
        let Rewrite { path, new, .. } = rewrite;
        // A call that ran beside this one may have seen the same change first.
        let is_known = self.explains(root, rewrite);
        let old = if is_known { new } else { &rewrite.old };
        let earlier = self.owned(root, path);
        let before = earlier.map_or_else(|| old.clone(), |owned| owned.without_it(old, copies));
        let was = earlier.and_then(|owned| owned.as_change(path, &before, old));
        let was_by_hand = was.as_ref().is_some_and(FileChange::is_by_hand);
        let owned = Owned {
            before: before.version,
            after: new.version,
            is_added: before.content == Content::Absent
                || was.is_some() && earlier.is_some_and(|it| it.is_added),
            is_by_hand: maker == Maker::Hand || was_by_hand && (maker == Maker::Named || is_known),
            time,
        };
        let now = owned.as_change(path, &before, new);
        let files = self.trees.entry(root.to_owned()).or_default();
        if now.is_some() {
            copies.keep(&before);
            files.insert(path.clone(), owned);
        } else {
            files.remove(path);
        }
        [was, now]
    }

    fn owned(&self, root: &Path, path: &str) -> Option<&Owned> {
        self.trees.get(root)?.get(path)
    }
}

impl Owned {
    /// What the file, which holds `now`, would hold without this change. A person's edit or a merge stays in it.
    fn without_it(&self, now: &Held, copies: &Copies) -> Held {
        if now.version == self.before {
            return now.clone();
        }
        let before = copies.load(self.before);
        if now.version == self.after {
            return before;
        }
        let (Some(old), Content::Text(current)) = (before.content.as_text(), &now.content) else {
            return now.clone();
        };
        let own = FileChange::new("", before.content.clone(), copies.load(self.after).content);
        let [mut lost, mut gained] = own.lost_and_gained().map(|lines| {
            let mut counts = HashMap::<&str, usize>::new();
            lines.into_iter().for_each(|line| *counts.entry(line).or_default() += 1);
            counts
        });
        let take = |counts: &mut HashMap<&str, usize>, line: &str| {
            counts.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
        };
        // What a conflict's resolution dropped belongs to a merge that may have been abandoned since.
        if conflict::sides(old).is_some() {
            lost.clear();
        }
        let text =
            rewind(old, current, |line| take(&mut gained, line), |line| take(&mut lost, line));
        Held::text(Content::text(text))
    }

    /// `None` if nothing is left of the change.
    fn as_change(&self, path: &str, before: &Held, now: &Held) -> Option<FileChange> {
        let file = FileChange::new(path, before.content.clone(), now.content.clone());
        let file = file.added(self.is_added).by_hand(self.is_by_hand);
        (!before.is_same_as(now) && !file.is_undone()).then_some(file)
    }
}

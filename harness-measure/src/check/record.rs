//! What rules would have said of the last commits.

use std::collections::{BTreeMap, BTreeSet};

use harness_project::changes::{Commit, Diff, GitError};

use super::Checker;
use super::commands::{Commands, NoVerdict};
use super::report::{Unread, Violation, masked};

/// The record of a rulebook's rules on a repository's history.
#[derive(Debug, Default)]
pub struct Record {
    /// How many commits it covers, merges included.
    pub commits: usize,
    /// How many of them are merges. What they bring is judged in the commits that made it.
    pub merges: usize,
    /// How many of them could not be judged, because a shallow clone lacks their parents.
    pub cut_off: usize,
    /// Each violation with its commit, oldest first.
    pub hits: Vec<(Commit, Violation)>,
    /// The ids of the rules that a commit cannot show.
    pub unchecked: BTreeSet<String>,
    /// The rules whose command gave no verdict on some commit, by id.
    pub no_verdict: BTreeMap<String, NoVerdict>,
    /// The files that concerned a rule and were no text, by path.
    pub unread: BTreeMap<String, Unread>,
    /// How many violations a waiver excused.
    pub waived: usize,
}

impl Checker<'_> {
    /// Judges each of the last `count` commits against its first parent, by all the rules at once.
    ///
    /// A command runs in a temporary checkout of each commit.
    pub fn backtest(&self, count: u32) -> Result<Record, GitError> {
        let root = &self.rulebook.root;
        let (commits, commands) = (Commit::latest(root, count)?, Commands::new(root, self.trusted));
        let blank = self.check_with(&Diff::of_no_commit(root), &commands);
        let mut record = Record {
            commits: commits.len(),
            merges: commits.iter().filter(|commit| commit.is_merge()).count(),
            cut_off: commits.iter().filter(|commit| commit.is_cut_off).count(),
            unchecked: blank.unchecked,
            no_verdict: blank.no_verdict,
            ..Record::default()
        };
        if blank.checked.is_empty() {
            return Ok(record);
        }
        for commit in commits.iter().rev().filter(|it| !it.is_merge() && !it.is_cut_off) {
            let report = self.check_with(&Diff::of_commit(root, commit)?, &commands);
            record.hits.extend(report.violations.into_iter().map(|it| (masked(commit), it)));
            record.unchecked.extend(report.unchecked);
            record.no_verdict.extend(report.no_verdict);
            record.unread.extend(report.unread);
            record.waived += report.waived;
        }
        Ok(record)
    }
}

impl Record {
    /// How many violations `rule` has; `None` if the commits cannot tell.
    pub fn violations(&self, rule: &str) -> Option<usize> {
        self.is_known(rule).then(|| self.hits_of(rule).count())
    }

    /// How many commits break `rule`; `None` if they cannot tell.
    pub fn commits_hit(&self, rule: &str) -> Option<usize> {
        let ids = BTreeSet::from_iter(self.hits_of(rule).map(|(commit, _)| &commit.id));
        self.is_known(rule).then_some(ids.len())
    }

    fn hits_of(&self, rule: &str) -> impl Iterator<Item = &(Commit, Violation)> {
        self.hits.iter().filter(move |(_, violation)| violation.rule == rule)
    }

    fn is_known(&self, rule: &str) -> bool {
        !self.unchecked.contains(rule) && !self.no_verdict.contains_key(rule)
    }
}

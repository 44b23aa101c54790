//! Runs the commands of `run` rules on the very text that is being judged.

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use harness_core::change::{Change, Content, FileChange};
use harness_core::detect::{Criterion, Linter, Report, Surroundings};
use harness_core::event::Event;
use harness_project::changes::{Diff, GitError, Replica};
use harness_project::linter::{self, LintError};
use harness_project::state::trust::Trust;

use super::evidence::{Evidence, Opinion};
use crate::rulebook::MeasuredDetector;

/// Which commands may run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trusted {
    /// Those that `harness trust` has shown to the user.
    ByRecord,
    /// All of them, for this one call.
    All,
}

/// Why a rule's command or function gave no verdict.
#[derive(Debug, thiserror::Error)]
pub enum NoVerdict {
    /// It may not run.
    #[error("it is not trusted")]
    Untrusted,
    /// It did not start, or did not end.
    #[error(transparent)]
    Failed(#[from] LintError),
    /// There is no folder in which it could see the text.
    #[error(transparent)]
    NoFolder(#[from] GitError),
    /// No binary that may run holds the function.
    #[error("no trusted binary holds it")]
    NoBinary,
    /// The function panicked, crashed or hung.
    #[error("{0}")]
    Fault(String),
}

/// Runs commands for any number of diffs.
pub(super) struct Commands<'a> {
    root: &'a Path,
    trusted: Trusted,
    record: OnceCell<Option<Trust>>,
    replica: RefCell<Replica>,
}

impl<'a> Commands<'a> {
    pub(super) fn new(root: &'a Path, trusted: Trusted) -> Commands<'a> {
        Commands { root, trusted, record: OnceCell::new(), replica: RefCell::default() }
    }

    /// One after the other, since each may rewrite files.
    pub(super) fn ask_each<'e>(
        &self,
        detectors: &[&MeasuredDetector],
        evidence: &Evidence<'e>,
    ) -> Vec<Opinion<'e>> {
        let mut change = evidence.diff.change.clone();
        let opinions = detectors.iter().map(|detector| {
            if !matches!(detector.criterion(), Some(Criterion::Run(it)) if self.may_run(it)) {
                return Opinion { no_verdict: Some(NoVerdict::Untrusted), ..Opinion::default() };
            }
            // The judge is asked twice where a waiver may apply.
            let outcome = OnceCell::new();
            let lint = |linter: &Linter, paths: &[&str]| {
                outcome
                    .get_or_init(|| self.run(linter, paths, evidence.diff))
                    .as_ref()
                    .ok()
                    .cloned()
            };
            let asked = Surroundings { lint: &lint, ..Surroundings::UNKNOWN };
            let opinion = evidence.ask(detector, &Event::effect(change.clone(), None), asked);
            match outcome.into_inner() {
                Some(Err(cause)) => return Opinion { no_verdict: Some(cause), ..opinion },
                Some(Ok(report)) if evidence.diff.is_of_working_tree() => {
                    change = as_rewritten(&change, report);
                }
                _ => {}
            }
            opinion
        });
        opinions.collect()
    }

    /// An unreadable record counts as no trust.
    fn may_run(&self, linter: &Linter) -> bool {
        let record = || self.record.get_or_init(|| Trust::of(self.root).ok().flatten());
        self.trusted == Trusted::All || record().iter().any(|it| it.covers_command(&linter.command))
    }

    fn run(&self, linter: &Linter, paths: &[&str], diff: &Diff) -> Result<Report, NoVerdict> {
        let files = diff.change.files().filter(|file| linter.concerns(file));
        let folder = diff.folder_with(files, &mut self.replica.borrow_mut())?;
        Ok(linter::run(linter, &folder, paths, None).0?)
    }
}

/// The next command numbers the lines of a file as this one left them.
fn as_rewritten(change: &Change, report: Report) -> Change {
    let files = report.rewritten.into_iter();
    let files = files.map(|(path, now)| FileChange::new(path, Content::Unknown, now));
    change.then(&files.collect()).widened()
}

//! Puts a diff before the judge, one detector at a time.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use harness_core::change::{Change, ChangeKind};
use harness_core::detect::{Breach, Criterion, Due, Surroundings};
use harness_core::event::Event;
use harness_core::judge::{Context, Memories, Rule, Verdict, judge};
use harness_core::secret::is_credentials_file;
use harness_project::changes::{Commit, Diff};
use harness_project::situation;

use super::commands::NoVerdict;
use crate::rulebook::MeasuredDetector;

/// What one detector said of one diff.
#[derive(Default)]
pub(super) struct Opinion<'a> {
    /// Whether the diff can show the detector's rule broken.
    pub(super) is_checked: bool,
    /// Each with the commit whose message it is about, if it is about one.
    pub(super) breaches: Vec<(Breach, Option<&'a Commit>)>,
    pub(super) waived: usize,
    pub(super) unread: Change,
    pub(super) no_verdict: Option<NoVerdict>,
}

/// A diff as the events that the judge takes, each made once for all the detectors.
pub(super) struct Evidence<'a> {
    pub(super) diff: &'a Diff,
    pub(super) effect: Event,
    /// The same with only the files that are no text.
    unread: Event,
    messages: Vec<(&'a Commit, Event)>,
    added_credentials: Vec<(&'a str, Event)>,
    waived_rules: BTreeSet<&'a str>,
    /// `None` for a past commit, and where no branch is checked out.
    branch: Option<String>,
}

impl<'a> Evidence<'a> {
    pub(super) fn of(diff: &'a Diff, root: &Path) -> Evidence<'a> {
        let added = diff.change.files().filter(|file| file.kind() == Some(ChangeKind::Add));
        let credentials =
            added.map(|it| it.path()).filter(|it| is_credentials_file(it) && diff.is_tracked(it));
        let commits = diff.commits.iter().flatten();
        let branch = situation::branch(root, Instant::now() + Duration::from_secs(10));
        Evidence {
            diff,
            effect: Event::effect(diff.change.clone(), None),
            unread: Event::effect(diff.change.narrowed(|file| file.opacity().is_some()), None),
            messages: commits.map(|commit| (commit, Event::commit(&commit.message))).collect(),
            added_credentials: credentials.map(|path| (path, Event::staging(path))).collect(),
            waived_rules: diff.change.waived_rules(),
            branch: branch.filter(|name| name != "HEAD" && !diff.is_past()),
        }
    }

    /// What `detector` says of `effect`, and of the commits. Only `lint` is taken from `asked`.
    pub(super) fn ask(
        &self,
        detector: &MeasuredDetector,
        effect: &Event,
        asked: Surroundings,
    ) -> Opinion<'a> {
        if let Some(signature) = detector.signature() {
            let has_what_it_takes = signature.is_about_files() && !signature.takes_history;
            return if has_what_it_takes {
                self.ask_function(detector)
            } else {
                Opinion::default()
            };
        }
        let mut opinion = Opinion::default();
        let (Some(rule), Some(criterion)) = (detector.to_rule(), detector.criterion()) else {
            return opinion;
        };
        let is_in_doubt = Cell::new(false);
        let surroundings = Surroundings {
            branch: &|_| {
                is_in_doubt.set(is_in_doubt.get() || self.branch.is_none());
                self.branch.clone()
            },
            is_dirty: &|| {
                is_in_doubt.set(true);
                None
            },
            is_installed: &situation::is_installed,
            ..asked
        };
        let context = Context { surroundings, ..Context::UNKNOWN };
        let breaches = |rule: &Rule, event: &Event| {
            let rule = Rule { opportunity: None, ..*rule };
            judge(&rule, event, &context, &mut Memories::default()).into_breaches()
        };
        if criterion.judges_a_diff() && self.holds_all_that_is_due(criterion) {
            opinion.breaches.extend(breaches(&rule, effect).into_iter().map(|it| (it, None)));
            if self.waived_rules.contains(rule.id) {
                let unwaived = breaches(&Rule { id: "", ..rule }, effect);
                opinion.waived = unwaived.len().saturating_sub(opinion.breaches.len());
            }
            let unread = rule.scope.narrow(&self.unread, &context);
            let unread = unread.as_ref().and_then(|event| event.change());
            opinion.unread = unread.map(|it| criterion.undecided(it)).unwrap_or_default();
            opinion.is_checked = !is_in_doubt.get();
        }
        // A commit does not record the folder in which it was made.
        if self.diff.commits.is_some()
            && rule.scope.directory.is_none()
            && criterion.judges_a_message()
        {
            for (commit, event) in &self.messages {
                opinion
                    .breaches
                    .extend(breaches(&rule, event).into_iter().map(|it| (it, Some(*commit))));
            }
            opinion.is_checked = true;
        }
        if criterion.judges_an_added_file() {
            let added = self.added_credentials.iter();
            for (path, _) in added.filter(|(_, event)| !breaches(&rule, event).is_empty()) {
                let message = Some("this file is made to hold credentials".to_owned());
                match self
                    .diff
                    .change
                    .narrowed(|it| it.path() == *path)
                    .waived_rules()
                    .contains(rule.id)
                {
                    true => opinion.waived += 1,
                    false => {
                        opinion.breaches.push((Breach { message, ..Breach::in_file(path) }, None))
                    }
                }
            }
            opinion.is_checked = true;
        }
        opinion
    }

    /// A function is shown the files that are no text too, so none is unread.
    fn ask_function(&self, detector: &MeasuredDetector) -> Opinion<'a> {
        let without_verdict = |cause| Opinion { no_verdict: Some(cause), ..Opinion::default() };
        let Some(rule) = detector.to_rule() else { return without_verdict(NoVerdict::NoBinary) };
        let surroundings =
            Surroundings { branch: &|_| self.branch.clone(), ..Surroundings::UNKNOWN };
        let context = Context { surroundings, ..Context::UNKNOWN };
        let verdict = |id| {
            let rule = Rule { id, opportunity: None, ..rule };
            judge(&rule, &self.effect, &context, &mut Memories::default())
        };
        let breaches = match verdict(rule.id) {
            Verdict::Failed(cause) => return without_verdict(NoVerdict::Fault(cause)),
            verdict => verdict.into_breaches(),
        };
        let unwaived = self.waived_rules.contains(rule.id).then(|| verdict("").into_breaches());
        Opinion {
            is_checked: true,
            waived: unwaived.unwrap_or_default().len().saturating_sub(breaches.len()),
            breaches: breaches.into_iter().map(|breach| (breach, None)).collect(),
            ..Opinion::default()
        }
    }

    /// A duty that is due only at the push may be met by another commit of the same branch.
    fn holds_all_that_is_due(&self, criterion: &Criterion) -> bool {
        let is_whole_branch = self.diff.commits.is_some() && !self.diff.is_past();
        is_whole_branch
            || !matches!(criterion, Criterion::Duty(duty) if duty.before() == [Due::Push])
    }
}

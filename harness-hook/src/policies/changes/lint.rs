//! Runs the commands of `run` rules, once the user has trusted them.

use std::cell::{LazyCell, RefCell};
use std::path::Path;
use std::time::{Duration, Instant};

use harness_core::detect::{Criterion, Linter, Report};
use harness_core::event::Event;
use harness_core::secret::mask;
use harness_core::text::{digest, short_line};
use harness_project::changes::{Rewrite, Tracker};
use harness_project::linter::{self, LintError};
use harness_project::state::StateError;
use harness_project::state::trust::Trust;

use super::NAME;
use super::losses::once;
use crate::context::HookContext;
use crate::objection::Objection;
use crate::opinion::{Opinion, Ruling};

/// The commands that one event runs in one checkout.
pub(super) struct Linting<'a> {
    context: &'a HookContext,
    root: &'a Path,
    deadline: Instant,
    /// Whether a command that is too slow can be left for the stop.
    can_wait: bool,
    slow: RefCell<Vec<String>>,
    rewrites: RefCell<Vec<Rewrite>>,
    opinions: RefCell<Vec<Opinion>>,
}

impl<'a> Linting<'a> {
    /// The commands must have finished when the hook has run for `allowed`, or be reported.
    pub(super) fn new(context: &'a HookContext, root: &'a Path, allowed: Duration) -> Linting<'a> {
        let (slow, rewrites, opinions) = Default::default();
        Linting {
            context,
            root,
            deadline: context.tree.started + allowed,
            can_wait: false,
            slow,
            rewrites,
            opinions,
        }
    }

    /// The same, but a command that is too slow waits for the stop from then on.
    pub(super) fn after_a_write(
        context: &'a HookContext,
        root: &'a Path,
        allowed: Duration,
    ) -> Linting<'a> {
        Linting { can_wait: true, ..Linting::new(context, root, allowed) }
    }

    pub(super) fn objections(&self, effect: &Event) -> Vec<Objection<'a>> {
        // An unreadable record counts as no trust.
        let trust = LazyCell::new(|| Trust::of(&self.context.project.root).ok().flatten());
        let runs =
            self.context.watchers().filter(|it| matches!(it.criterion, Some(Criterion::Run(_))));
        let objections = runs.filter_map(|loaded| {
            let lint = |linter: &Linter, paths: &[&str]| {
                self.run(&loaded.guard.rule, linter, paths, trust.as_ref())
            };
            Objection::new(loaded.guard, loaded.linting_by(&lint).breaches(effect))
        });
        objections.collect()
    }

    /// Stores what the commands rewrote and which were slow, and returns what is to be said of that.
    pub(super) fn finish(self, tracker: &Tracker) -> Result<Vec<Opinion>, StateError> {
        let (slow, rewrites) = (self.slow.take(), self.rewrites.take());
        if !slow.is_empty() || !rewrites.is_empty() {
            tracker.update(|ledger| {
                ledger.slow_commands.extend(slow);
                tracker.adopt(ledger, self.root, rewrites);
            })?;
        }
        Ok(self.opinions.take())
    }

    fn run(
        &self,
        rule: &str,
        linter: &Linter,
        paths: &[&str],
        trust: Option<&Trust>,
    ) -> Option<Report> {
        let (name, mut opinions) = (digest(linter.command.as_bytes()), self.opinions.borrow_mut());
        if !trust.is_some_and(|trust| trust.covers_command(&linter.command)) {
            let problem = format_args!(
                "the command of the rule `{rule}` did not run, as it is not trusted; review it with `harness trust`"
            );
            opinions.push(once(self.context, &format!("rules/{rule}: untrusted {name}"), problem));
            return None;
        }
        if self.can_wait
            && (self.context.ledger().slow_commands.contains(&name)
                || Instant::now() >= self.deadline)
        {
            return None;
        }
        let (outcome, rewrites) = linter::run(linter, self.root, paths, Some(self.deadline));
        if let Some(first) = rewrites.first().filter(|_| self.can_wait) {
            let path = short_line(&first.path);
            let others = if rewrites.len() > 1 { " and other files" } else { "" };
            let told = format!(
                "The command of the rule `{rule}` rewrote `{path}`{others}. Read a file again before you edit it."
            );
            opinions.push(Ruling::Context(told).by(NAME).because(format!("rules/{rule}: rewrote")));
        }
        self.rewrites.borrow_mut().extend(rewrites);
        match outcome {
            Ok(report) => return Some(Report { may_rewrite: true, ..report }),
            Err(LintError::TimedOut) if self.can_wait => self.slow.borrow_mut().push(name),
            Err(error) => {
                let why = short_line(&mask(&error.to_string()));
                let problem = format!("the command of the rule `{rule}` checked nothing, as {why}");
                let cause = format!("rules/{rule}: unverified");
                opinions.push(match self.can_wait {
                    true => once(self.context, &cause, problem),
                    false => Ruling::Notice(format!("harness: {problem}")).by(NAME).because(cause),
                });
            }
        }
        None
    }
}

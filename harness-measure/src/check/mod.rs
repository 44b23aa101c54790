//! Judges a diff with no session: the work in a checkout, or each commit of its history.

mod commands;
mod evidence;
mod record;
mod report;

use std::collections::HashSet;
use std::num::NonZero;
use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use harness_core::change::Content;
use harness_core::compile::Compilation;
use harness_core::detect::{Breach, Criterion, Surroundings};
use harness_core::model::{Primitive, Rule};
use harness_core::{lock, render};
use harness_project::changes::Diff;

use self::commands::Commands;
pub use self::commands::{NoVerdict, Trusted};
use self::evidence::{Evidence, Opinion};
pub use self::record::Record;
pub use self::report::{NewWaiver, Report, Unread, Violation};
use crate::rulebook::{MeasuredDetector, Rulebook};

/// Below this many pairs of a file and a detector, starting a thread costs more than it saves.
const LEAST_FOR_A_THREAD: usize = 2000;

/// Judges diffs by the rules of a rulebook.
///
/// ```no_run
/// use harness_measure::Rulebook;
/// use harness_measure::check::{Checker, Trusted};
/// use harness_project::changes::{Diff, Selection};
///
/// # let (root, compilation): (&std::path::Path, harness_core::compile::Compilation) = unimplemented!();
/// let rulebook = Rulebook::enforced(root, &compilation);
/// let checker = Checker::new(&rulebook, &compilation, Trusted::ByRecord);
/// let report = checker.check(&Diff::of_work(root, Selection::default())?);
/// println!("{} violations", report.violations.len());
/// # Ok::<(), harness_project::changes::GitError>(())
/// ```
#[derive(Debug)]
pub struct Checker<'a> {
    rulebook: &'a Rulebook,
    compilation: &'a Compilation,
    trusted: Trusted,
}

impl Rulebook {
    /// The enforced rules, under the project's own stances. No user's choice counts, so all who check get one answer.
    pub fn enforced(root: &Path, compilation: &Compilation) -> Rulebook {
        let Rulebook { root, mut rules, mut detectors } = Rulebook::of(root, compilation);
        rules.retain(|rule| rule.enforce.is_some());
        detectors.retain(|detector| {
            rules.iter().any(|rule| detector.rule.as_ref() == Some(&rule.id))
                && detector.is_on(&compilation.facts.rendered) != Some(false)
        });
        Rulebook { root, rules, detectors }
    }
}

impl<'a> Checker<'a> {
    /// A checker for `rulebook`, which was made from `compilation`.
    pub fn new(
        rulebook: &'a Rulebook,
        compilation: &'a Compilation,
        trusted: Trusted,
    ) -> Checker<'a> {
        Checker { rulebook, compilation, trusted }
    }

    /// What the rules say of `diff`.
    pub fn check(&self, diff: &Diff) -> Report {
        self.check_with(diff, &Commands::new(&self.rulebook.root, self.trusted))
    }

    fn check_with(&self, diff: &Diff, commands: &Commands) -> Report {
        let evidence = Evidence::of(diff, &self.rulebook.root);
        let (linters, others): (Vec<_>, Vec<_>) = (self.rulebook.detectors.iter())
            .partition(|detector| matches!(detector.criterion(), Some(Criterion::Run(_))));
        let mut opinions = self.ask_in_threads(&others, &evidence);
        opinions.extend(commands.ask_each(&linters, &evidence));
        let (mut report, generated) = (Report::default(), self.generated_in(diff));
        for (detector, mut opinion) in others.into_iter().chain(linters).zip(opinions) {
            opinion
                .breaches
                .retain(|(breach, _)| !self.is_in_own_words(detector, breach, &generated));
            report.add(detector, self.rule_of(detector).map(|rule| &**rule), opinion);
        }
        report.finish(diff, self.rulebook)
    }

    fn ask_in_threads<'e>(
        &self,
        detectors: &[&MeasuredDetector],
        evidence: &Evidence<'e>,
    ) -> Vec<Opinion<'e>> {
        let ask = |detectors: &[&MeasuredDetector]| {
            let effect = &evidence.effect;
            Vec::from_iter(
                detectors.iter().map(|it| evidence.ask(it, effect, Surroundings::UNKNOWN)),
            )
        };
        let pairs = detectors.len() * evidence.diff.change.files().count();
        if pairs < 2 * LEAST_FOR_A_THREAD {
            return ask(detectors);
        }
        let threads = thread::available_parallelism().map_or(1, NonZero::get);
        let shares =
            detectors.chunks(detectors.len().div_ceil(threads.min(pairs / LEAST_FOR_A_THREAD)));
        thread::scope(|scope| {
            let running = Vec::from_iter(shares.map(|share| scope.spawn(move || ask(share))));
            let ended =
                running.into_iter().map(|it| it.join().unwrap_or_else(|it| resume_unwind(it)));
            ended.flatten().collect()
        })
    }

    fn rule_of(&self, detector: &MeasuredDetector) -> Option<&'a Primitive<Rule>> {
        self.compilation
            .catalog
            .rules
            .iter()
            .find(|rule| Some(rule.id()) == detector.rule.as_deref())
    }

    /// The files that hold just what `harness generate` writes. Their lines are judged in their sources.
    fn generated_in<'d>(&self, diff: &'d Diff) -> HashSet<&'d str> {
        let generated = diff.change.files().filter(|file| {
            match self.compilation.rendered.get(file.path()).map(|it| &it.content) {
                Some(render::Content::File { bytes, .. }) => {
                    Content::of(bytes).is_same_as(file.after())
                }
                _ => false,
            }
        });
        generated.map(|file| file.path()).collect()
    }

    /// A rule's source, and what is generated from it, must be able to quote what it forbids.
    fn is_in_own_words(
        &self,
        detector: &MeasuredDetector,
        breach: &Breach,
        generated: &HashSet<&str>,
    ) -> bool {
        let (Some(path), Some(text)) = (&breach.path, &breach.text) else { return false };
        let (Some(Criterion::Matcher(_)) | None) = detector.criterion() else { return false };
        let rule = self.rule_of(detector);
        let named = self.compilation.catalog.detector(&detector.id).map(|it| &it.declaration);
        let mut sources = rule.map(|rule| &rule.declaration).into_iter().chain(named);
        let bare = |line| str::trim_start_matches(line, ['-', ' ']).trim_end();
        // A Rust file holds other code too, so only its strings and doc comments count.
        let is_quoted = text.contains('"') || text.trim_start().starts_with("///");
        path == lock::FILE
            || generated.contains(path.as_str())
            || (path.ends_with(".toml") || is_quoted)
                && sources.any(|source| *source.span.path == **path)
            || (path.ends_with(".md") || path.ends_with(".mdc"))
                && !bare(text).is_empty()
                && rule
                    .is_some_and(|rule| rule.text.text().lines().any(|it| bare(it) == bare(text)))
    }
}

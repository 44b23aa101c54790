//! What the rules said of one diff. No text in it holds a credential.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use harness_core::change::{FileChange, Opacity};
use harness_core::detect::Breach;
use harness_core::event::path::slashed;
use harness_core::model::{Enforce, Rule};
use harness_core::secret::{is_credentials_file, mask, mask_by_line};
use harness_core::text::shorten;
use harness_project::changes::{Commit, Diff};

use super::commands::NoVerdict;
use super::evidence::Opinion;
use crate::rulebook::{MeasuredDetector, Rulebook};

/// A minified file is one line, and may have a violation every few bytes.
const LONGEST_LINE: usize = 1000;

/// What the rules said of one diff.
#[derive(Debug, Default)]
pub struct Report {
    /// In the order of their places.
    pub violations: Vec<Violation>,
    /// The ids of the rules that the diff could show broken.
    pub checked: BTreeSet<String>,
    /// The ids of those that it could not.
    pub unchecked: BTreeSet<String>,
    /// The rules whose command gave no verdict, by id.
    pub no_verdict: BTreeMap<String, NoVerdict>,
    /// The files that concern a rule and are no text, by path.
    pub unread: BTreeMap<String, Unread>,
    /// How many violations a waiver excused.
    pub waived: usize,
    /// The waivers that the diff brings in.
    pub new_waivers: Vec<NewWaiver>,
}

/// One place at which one rule is broken.
#[derive(Debug, Clone)]
pub struct Violation {
    /// The rule's id.
    pub rule: String,
    /// The rule's level; `None` if it is not enforced.
    pub enforce: Option<Enforce>,
    /// What the rule says; empty for a detector that serves no rule.
    pub text: Arc<str>,
    /// Where, with its texts masked.
    pub breach: Breach,
    /// The commit whose message breaks the rule.
    pub commit: Option<Commit>,
}

/// A file whose text no rule can read.
#[derive(Debug)]
pub struct Unread {
    /// Why not.
    pub opacity: Opacity,
    /// The ids of the rules that it concerns.
    pub rules: BTreeSet<String>,
}

/// A waiver on a new line, for a reviewer to look at.
#[derive(Debug)]
pub struct NewWaiver {
    /// The id of the rule that it names.
    pub rule: String,
    /// Its file.
    pub path: String,
    /// Its line.
    pub line: Option<usize>,
}

impl Violation {
    /// Whether its rule would have stopped an agent, or asked.
    pub fn fails(&self) -> bool {
        self.enforce > Some(Enforce::Warn)
    }
}

impl Report {
    /// Adds what the project at `theirs` said of the files under `root`, which this report's paths start from.
    pub fn absorb(&mut self, other: Report, theirs: &Path, root: &Path) {
        let locate = |path: &str| theirs.join(path).strip_prefix(root).ok().map(slashed);
        self.violations.extend(other.violations.into_iter().filter_map(|mut violation| {
            if let Some(path) = &mut violation.breach.path {
                *path = locate(path)?;
            }
            Some(violation)
        }));
        self.violations.sort_by(|left, right| left.breach.cmp(&right.breach));
        for (path, Unread { opacity, rules }) in other.unread {
            let Some(path) = locate(&path) else { continue };
            self.unread
                .entry(path)
                .or_insert(Unread { opacity, rules: BTreeSet::new() })
                .rules
                .extend(rules);
        }
        let waivers = other.new_waivers.into_iter();
        self.new_waivers
            .extend(waivers.filter_map(|it| Some(NewWaiver { path: locate(&it.path)?, ..it })));
        // Trust is given in each project's own folder, so the reader must know which.
        let folder = theirs.strip_prefix(root).unwrap_or(theirs).display();
        let named = |(rule, cause)| (format!("{rule} in {folder}"), cause);
        self.no_verdict.extend(other.no_verdict.into_iter().map(named));
        self.checked.extend(other.checked);
        self.unchecked.extend(other.unchecked);
        self.waived += other.waived;
    }

    pub(super) fn add(
        &mut self,
        detector: &MeasuredDetector,
        declared: Option<&Rule>,
        opinion: Opinion,
    ) {
        let rule = detector.rule_id();
        let text = Arc::<str>::from(declared.map_or("", |it| it.text.text()));
        self.violations.extend(opinion.breaches.into_iter().map(|(breach, commit)| Violation {
            rule: rule.to_owned(),
            enforce: declared.and_then(|it| it.enforce),
            text: Arc::clone(&text),
            breach,
            commit: commit.map(masked),
        }));
        for (file, opacity) in opinion.unread.files().filter_map(|it| Some((it, it.opacity()?))) {
            let unread = self.unread.entry(file.path().to_owned());
            unread
                .or_insert(Unread { opacity, rules: BTreeSet::new() })
                .rules
                .insert(rule.to_owned());
        }
        self.waived += opinion.waived;
        match opinion.no_verdict {
            Some(cause) => _ = self.no_verdict.insert(rule.to_owned(), cause),
            None if opinion.is_checked => _ = self.checked.insert(rule.to_owned()),
            None => _ = self.unchecked.insert(rule.to_owned()),
        }
    }

    pub(super) fn finish(mut self, diff: &Diff, rulebook: &Rulebook) -> Report {
        // A rule is checked if any of its detectors is.
        self.unchecked.retain(|rule| !self.checked.contains(rule));
        self.violations
            .sort_by(|left, right| (&left.breach, &left.rule).cmp(&(&right.breach, &right.rule)));
        // Two detectors of one rule may agree.
        self.violations.dedup_by(|left, right| {
            let [left, right] = [&*left, &*right]
                .map(|it| (&it.rule, &it.breach, it.commit.as_ref().map(|it| &it.id)));
            left == right
        });
        let files = HashMap::<_, _>::from_iter(diff.change.files().map(|it| (it.path(), it)));
        for in_file in
            self.violations.chunk_by_mut(|left, right| left.breach.path == right.breach.path)
        {
            let file = in_file[0].breach.path.as_deref().and_then(|path| files.get(path)).copied();
            mask_in(file, in_file.iter_mut().map(|violation| &mut violation.breach));
        }
        let waivers = diff.change.new_waivers().into_iter();
        let waivers = waivers.filter(|waiver| rulebook.rules.iter().any(|it| it.id == waiver.rule));
        self.new_waivers.extend(waivers.map(|waiver| NewWaiver {
            rule: waiver.rule.to_owned(),
            path: waiver.path.to_owned(),
            line: waiver.line,
        }));
        self
    }
}

pub(super) fn masked(commit: &Commit) -> Commit {
    let mut commit = commit.clone();
    commit.message = mask(&commit.message).into_owned();
    commit
}

/// Only the whole file shows that a line is the middle of a private key, or the value of a secret named above it.
fn mask_in<'a>(file: Option<&FileChange>, breaches: impl Iterator<Item = &'a mut Breach>) {
    let texts = [file.map(FileChange::after), file.map(FileChange::before)];
    let texts = texts.map(|content| content.and_then(|it| it.as_text()).map_or("", |text| &**text));
    let masked = texts.map(|text| LazyCell::new(move || mask_by_line(text)));
    let lines = [0, 1].map(|side| {
        let masked = &masked[side];
        LazyCell::new(move || Vec::from_iter(texts[side].lines().zip(masked.lines())))
    });
    for breach in breaches {
        let is_private = breach.path.as_deref().is_some_and(is_credentials_file);
        let side = &lines[usize::from(breach.is_removed)];
        let line = breach.line.and_then(|number| side.get(number.checked_sub(1)?).copied());
        // A command may quote the file: in a complaint about a line, or below the first line of a failure.
        breach.message = breach.message.take().and_then(|message| {
            let message = match line {
                _ if is_private && breach.line.is_some() => return None,
                _ if is_private => message.lines().next()?.to_owned(),
                Some((plain, masked)) if plain != masked && !plain.trim().is_empty() => {
                    message.replace(plain.trim(), masked.trim())
                }
                _ => message,
            };
            Some(mask(&message).into_owned())
        });
        breach.text = breach.text.take().filter(|_| !is_private).and_then(|text| {
            let (plain, masked) = line?;
            // A formatter may have moved the line.
            plain.starts_with(&text).then(|| shorten(masked, LONGEST_LINE))
        });
    }
}

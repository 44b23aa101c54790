//! Judges a condition one file at a time, so that all its keys about a write describe the same file.

use super::breach::Breach;
use super::builtin::secret_lines;
use super::condition::{Condition, Test};
use super::kinds::EventKind;
use super::verdict::Verdict;
use super::view::EventView;
use crate::change::{FileChange, Side};

/// Picks out some kinds of test.
pub(super) type Pick = fn(&Test) -> bool;

impl Test {
    /// Whether it says something of a file that is written.
    pub(super) fn is_about_a_file(&self) -> bool {
        matches!(self, Test::Write(_) | Test::Event(EventKind::Write)) || self.is_about_result()
    }

    /// Whether it is about what a file comes to hold, whatever wrote that.
    pub(super) fn is_about_result(&self) -> bool {
        match self {
            Test::Write(pattern) => pattern.is_about_result(),
            Test::Builtin(builtin, _) => builtin.kind == EventKind::Write,
            _ => false,
        }
    }

    /// Whether it needs a file as it was before, or as it is after.
    pub(super) fn compares(&self) -> bool {
        self.is_about_result() || matches!(self, Test::Write(pattern) if pattern.compares())
    }
}

impl Condition {
    /// Whether it asks such a test of the event itself, and not only of earlier ones.
    pub(super) fn has(&self, pick: Pick) -> bool {
        match self {
            Condition::Test(test) => pick(test),
            Condition::After { .. } => false,
            Condition::Over { counted, .. } => counted.has(pick),
            _ => self.children().any(|child| child.has(pick)),
        }
    }

    /// Whether it holds for the event or for one of its files. Here a path means any change.
    pub(super) fn holds(&self, view: EventView) -> Verdict {
        let view = EventView { file: None, ..view };
        if view.effect.is_some() {
            return Verdict::any(view.each_file().map(|file| self.holds_of_file(file)));
        }
        if self.has(Test::compares) && view.each_file().next().is_some() {
            return Verdict::any(view.each_file().map(|file| self.judge(file)));
        }
        self.judge(view)
    }

    /// Whether it holds because of the file in view.
    pub(super) fn holds_of_file(&self, view: EventView) -> Verdict {
        self.holds_through(Test::is_about_a_file, view)
    }

    /// Where the event breaks the rule `rule`, whose violation this is. `compares` is whether it has a test that does.
    pub(super) fn breaches(&self, rule: &str, view: EventView, compares: bool) -> Vec<Breach> {
        let mut breaches = Vec::new();
        if view.effect.is_some() || compares {
            for file in view.each_file().filter(|file| self.is_broken_in(*file) == Verdict::Yes) {
                breaches.extend(self.breaches_in(rule, file));
            }
        }
        if view.effect.is_none() && self.judge(view) == Verdict::Yes {
            let mut paths = Vec::new();
            self.visit_holding(view, &mut |test| {
                if let Test::Write(pattern) = test {
                    paths.extend(pattern.paths_in(view.event));
                }
            });
            breaches.extend(paths.is_empty().then(Breach::default));
            breaches.extend(paths.into_iter().map(Breach::in_file));
        }
        breaches.sort();
        breaches.dedup();
        breaches
    }

    /// A rule that only names paths forbids the agent's own writing. A generator may write there.
    pub(super) fn is_broken_in(&self, view: EventView) -> Verdict {
        let is_by_hand = view.file.is_some_and(|file| file.file().is_by_hand());
        self.holds_through(
            if is_by_hand { Test::is_about_a_file } else { Test::is_about_result },
            view,
        )
    }

    /// Whether it holds, by a branch that has such a test.
    fn holds_through(&self, pick: Pick, view: EventView) -> Verdict {
        let by_a_part = || Verdict::any(self.children().map(|part| part.holds_through(pick, view)));
        match self {
            Condition::Test(test) if pick(test) => self.judge(view),
            Condition::Not(inner) if inner.has(Test::is_about_result) => self.judge(view),
            Condition::Any(_) => by_a_part(),
            Condition::All(parts) if parts.len() == 1 => by_a_part(),
            Condition::All(_) => self.judge(view).and(by_a_part),
            Condition::Over { counted, .. } => {
                self.judge(view).and(|| counted.holds_through(pick, view))
            }
            _ => Verdict::No,
        }
    }

    fn breaches_in(&self, rule: &str, view: EventView) -> Vec<Breach> {
        let Some(changed) = view.file else { return Vec::new() };
        let (file, mut lines) = (changed.file(), Vec::new());
        self.visit_holding(view, &mut |test| match test {
            Test::Write(pattern) => lines.extend(pattern.lines_in(changed)),
            Test::Builtin(..) if test.is_about_result() => {
                lines.extend(
                    secret_lines(changed).into_iter().flatten().map(|it| (Side::After, it)),
                );
            }
            _ => {}
        });
        if lines.is_empty() {
            return Vec::from_iter(
                (!file.waives(rule, None)).then(|| Breach::in_file(file.path())),
            );
        }
        lines.retain(|(side, line)| !file.waives(rule, (*side == Side::After).then_some(*line)));
        lines.into_iter().map(|(side, line)| breach_at(file, side, line)).collect()
    }

    /// Shows `visit` each test that helps to make the condition hold.
    fn visit_holding(&self, view: EventView, visit: &mut dyn FnMut(&Test)) {
        match self {
            Condition::Test(test) => visit(test),
            Condition::All(parts) => parts.iter().for_each(|part| part.visit_holding(view, visit)),
            Condition::Any(parts) => {
                let holding = parts.iter().filter(|part| part.judge(view) == Verdict::Yes);
                holding.for_each(|part| part.visit_holding(view, visit));
            }
            Condition::Over { counted, .. } => counted.visit_holding(view, visit),
            Condition::Not(_) | Condition::After { .. } => {}
        }
    }
}

/// The line at `index` on one side of `file`.
pub(crate) fn breach_at(file: &FileChange, side: Side, index: usize) -> Breach {
    /// A minified file is one line, and may have a breach every few bytes.
    const LONGEST_TEXT: usize = 1000;
    let line = file.texts().map_or("", |texts| texts[side as usize].line(index));
    let end = line.char_indices().nth(LONGEST_TEXT).map_or(line.len(), |(end, _)| end);
    Breach {
        line: (!file.is_partial()).then_some(index + 1),
        text: Some(line[..end].trim_end().to_owned()),
        is_removed: side == Side::Before,
        ..Breach::in_file(file.path())
    }
}

//! Tells the matches that a change brings in, or takes away, from those that it only carries.

use std::collections::HashSet;
use std::ops::Range;

use super::FileInChange;
use super::content::Text;
use super::diff::{Hunk, squeezed};
use super::file::Side;
use crate::conflict;

/// How many matches of a hunk are tried as the earlier form of one match. It bounds the work on a rewritten file.
const MOST_TRIED: usize = 64;

/// Something to look for in a text.
pub(crate) trait Search {
    /// How many lines away from a change a match that touches it can begin or end; `None` for any number.
    fn reach(&self) -> Option<usize>;

    /// Every match within `bytes` of `text`, as bytes of the whole text.
    fn find_in(&self, text: &Text, bytes: Range<usize>) -> Vec<Range<usize>>;
}

/// A match that touches a hunk.
struct Touch<'a> {
    hunk: usize,
    /// The index of the first line of it that changed, or else of its first line.
    line: usize,
    matched: &'a str,
    /// The rest of its lines, before it and after it.
    around: [&'a str; 2],
}

impl FileInChange<'_> {
    /// The index of the line of each match that only `side` has; `None` if the texts cannot be compared.
    ///
    /// The other side has a match too if its line moved, or if the line was edited around it and is still much the same.
    pub(crate) fn matches_only_in(self, side: Side, search: &impl Search) -> Option<Vec<usize>> {
        let text = self.file().texts()?[side as usize];
        // A fragment is short, and most have no match, which spares comparing it.
        if self.file().is_partial() && search.find_in(text, 0..text.len()).is_empty() {
            return Some(Vec::new());
        }
        let mut own = self.touches(side, search)?;
        if side == Side::Before && !own.is_empty() {
            // Whoever resolves a conflict must drop lines of one side or the other.
            let conflicts = conflicts(text);
            own.retain(|touch| !conflicts.iter().any(|lines| lines.contains(&touch.line)));
        }
        // The look at the file afterwards decides whether such a match is new.
        if let Some(before) = self.file().before().as_text().filter(|_| self.file().may_carry) {
            own.retain(|touch| !before.contains(touch.matched));
        }
        if !own.is_empty() {
            let mut others = self.touches(side.other(), search)?;
            own.retain(|touch| {
                let first = others.partition_point(|other| other.hunk < touch.hunk);
                let nearby = others[first..].iter().take(MOST_TRIED);
                let same =
                    nearby.take_while(|it| it.hunk == touch.hunk).position(|it| it.is_like(touch));
                same.map(|index| others.remove(first + index)).is_none()
            });
        }
        Some(own.iter().map(|touch| touch.line).collect())
    }

    /// The matches on `side` that touch a hunk, in order, without those on lines that only moved.
    fn touches(&self, side: Side, search: &impl Search) -> Option<Vec<Touch<'_>>> {
        let (text, hunks) = (self.file().texts()?[side as usize], self.file().hunks());
        let windows = windows(hunks, side, search.reach().unwrap_or(text.line_count()));
        let matches = windows.into_iter().flat_map(|it| search.find_in(text, text.bytes_of(it)));
        let touches = matches.filter_map(|bytes| {
            let matched = &text[bytes.clone()];
            // A pattern's leading white space may start on an earlier line, which is not the match's own.
            let words = bytes.end - matched.trim_start().len();
            let first = text.line_at(if words < bytes.end { words } else { bytes.start });
            let last = text.line_at(bytes.end.saturating_sub(1)).max(first);
            let hunk = hunks.partition_point(|it| it[side as usize].end <= first);
            let runs = hunks[hunk..].iter().map(|it| &it[side as usize]);
            let mut runs = runs.take_while(|run| run.start <= last).peekable();
            runs.peek()?;
            let changed =
                Vec::from_iter(runs.flat_map(|it| it.start.max(first)..it.end.min(last + 1)));
            if !changed.is_empty() && changed.iter().all(|line| self.is_moved(side, *line)) {
                return None;
            }
            let lines = text.bytes_of(first..last + 1);
            let around =
                [lines.start.min(bytes.start)..bytes.start, bytes.end..lines.end.max(bytes.end)];
            let line = changed.first().copied().unwrap_or(first);
            Some(Touch { hunk, line, matched, around: around.map(|bytes| &text[bytes]) })
        });
        let mut touches = Vec::from_iter(touches);
        touches.sort_by_key(|touch| touch.line);
        touches.sort_by_key(|touch| touch.hunk);
        Some(touches)
    }
}

/// The lines of each merge conflict.
fn conflicts(text: &Text) -> Vec<Range<usize>> {
    let mut markers = Vec::from_iter(conflict::markers(text).map(|offset| text.line_at(offset)));
    markers.sort_unstable();
    markers.as_chunks().0.iter().map(|[opening, closing]| *opening..*closing).collect()
}

/// The lines within `reach` of a hunk, as runs that do not overlap.
fn windows(hunks: &[Hunk], side: Side, reach: usize) -> Vec<Range<usize>> {
    let mut windows = Vec::<Range<usize>>::new();
    for run in hunks.iter().map(|hunk| &hunk[side as usize]) {
        let window = run.start.saturating_sub(reach)..run.end + reach;
        match windows.last_mut() {
            Some(last) if last.end >= window.start => last.end = window.end,
            _ => windows.push(window),
        }
    }
    windows
}

impl Touch<'_> {
    /// Whether the same text matched, and half the words of the shorter line are in the other.
    fn is_like(&self, other: &Touch) -> bool {
        squeezed(self.matched).eq(squeezed(other.matched)) && {
            let (own, others) = (self.words(), other.words());
            own.intersection(&others).count() * 2 >= own.len().min(others.len())
        }
    }

    /// The words nearest to it. A minified file is one line, with too many to compare for each match.
    fn words(&self) -> HashSet<&str> {
        const MOST_EACH_WAY: usize = 16;
        let [before, after] = self.around.map(|text| {
            text.split(|it: char| !it.is_alphanumeric() && it != '_')
                .filter(|word| !word.is_empty())
        });
        before.rev().take(MOST_EACH_WAY).chain(after.take(MOST_EACH_WAY)).collect()
    }
}

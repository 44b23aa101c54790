//! Works out which text each line of an edited file belongs to.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::import::align::{Step, align};
use crate::import::outline::starts_item;

/// The size limit of the table that aligns two files.
const MOST_PAIRS: usize = 1 << 23;

/// A line that is not blank. Formatters add and remove the others, so they are not compared.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) text: &'a str,
    /// The number of blank lines before it.
    pub(super) gap: usize,
}

/// What became of the generated lines.
pub(super) struct Attribution<'a> {
    /// Each line of the edited file.
    pub(super) lines: Vec<(Line<'a>, Source)>,
    /// The text that each generated line which is gone came from, if any.
    pub(super) removed: Vec<Option<usize>>,
}

/// Where a line of the edited file comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// It is as generated, from this line of this text.
    Kept { text: usize, line: usize },
    /// It is as generated, from none of the texts.
    Template,
    /// A person wrote it into this text.
    Written { text: usize },
    /// A person wrote it outside every text.
    Loose,
}

impl Source {
    pub(super) fn text(self) -> Option<usize> {
        match self {
            Source::Kept { text, .. } | Source::Written { text } => Some(text),
            Source::Template | Source::Loose => None,
        }
    }
}

pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut gap) = (Vec::new(), 0);
    for text in text.lines() {
        match text.trim().is_empty() {
            true => gap += 1,
            false => lines.push(Line { text, gap: std::mem::take(&mut gap) }),
        }
    }
    lines
}

/// Compares `edited` with `generated`, which holds `texts`. `None` if they are too long for that.
///
/// In a file that `is_shared` by many texts, a line beside one joins it only if it continues a list.
pub(super) fn attribute<'a>(
    generated: &str,
    edited: &'a str,
    texts: &[String],
    is_shared: bool,
) -> Option<Attribution<'a>> {
    let (old, new) = (lines(generated), lines(edited));
    if old.len() * new.len() > MOST_PAIRS {
        return None;
    }
    let origins = locate(&old, texts);
    let (mut sources, mut removed) = (vec![Source::Loose; new.len()], Vec::new());
    let steps = align(&old, &new, |left, right| left.text.trim_end() == right.text.trim_end());
    let is_kept = |step: &Step| matches!(step, Step::Both(..));
    for hunk in steps.chunk_by(|step, next| is_kept(step) == is_kept(next)) {
        let mut replaced = Vec::new();
        for step in hunk {
            match *step {
                Step::Both(left, right) => sources[right] = origins[left],
                Step::Old(left) => replaced.push((old[left], origins[left].text())),
                Step::New(_) => {}
            }
        }
        for step in hunk {
            if let Step::New(right) = *step
                && let Some(text) = reworded_text(new[right], &replaced)
            {
                sources[right] = Source::Written { text };
            }
        }
        removed.extend(replaced.iter().map(|(_, text)| *text));
    }
    adopt_insertions(&new, &mut sources, is_shared);
    Some(Attribution { lines: new.into_iter().zip(sources).collect(), removed })
}

/// Finds each text among the generated lines. The longest goes first, since a short one can be part of it.
fn locate(generated: &[Line], texts: &[String]) -> Vec<Source> {
    // Rendering escapes what a runtime would expand.
    let plain = |line: &Line| line.text.replace(['\\', ' '], "");
    let generated = Vec::from_iter(generated.iter().map(plain));
    let texts = texts.iter().map(|text| Vec::from_iter(lines(text).iter().map(plain)));
    let mut texts = Vec::from_iter(texts.enumerate().filter(|(_, lines)| !lines.is_empty()));
    texts.sort_by_key(|(_, lines)| Reverse(lines.len()));
    let mut origins = vec![Source::Template; generated.len()];
    for (text, lines) in texts {
        let mut windows = generated.windows(lines.len()).zip(origins.windows(lines.len()));
        let found = windows.position(|(window, origins)| {
            window == lines && origins.iter().all(|origin| *origin == Source::Template)
        });
        let Some(start) = found else { continue };
        for line in 0..lines.len() {
            origins[start + line] = Source::Kept { text, line };
        }
    }
    origins
}

/// The text of the replaced line that has most words in common with `line`.
fn reworded_text(line: Line, replaced: &[(Line, Option<usize>)]) -> Option<usize> {
    let words: HashSet<&str> = line.text.split_whitespace().collect();
    let shared = |old: &Line| old.text.split_whitespace().filter(|it| words.contains(it)).count();
    replaced.iter().min_by_key(|(old, text)| (Reverse(shared(old)), text.is_none()))?.1
}

/// Gives each run of loose lines to the text that it lies in, or continues.
fn adopt_insertions(lines: &[Line], sources: &mut [Source], is_shared: bool) {
    let is_listed = |line: &Line| starts_item(line.text) || line.text.starts_with([' ', '\t']);
    let is_joined = |above: usize| {
        let [upper, lower] = [&lines[above], &lines[above + 1]];
        !is_shared || (lower.gap == 0 && is_listed(upper) && is_listed(lower))
    };
    // The text of the next line that is not loose.
    let mut below = vec![None; lines.len() + 1];
    for at in (0..lines.len()).rev() {
        below[at] = if sources[at] == Source::Loose { below[at + 1] } else { sources[at].text() };
    }
    for at in 1..lines.len() {
        if let (Source::Loose, Some(text)) = (sources[at], sources[at - 1].text())
            && (below[at] == Some(text) || is_joined(at - 1))
        {
            sources[at] = Source::Written { text };
        }
    }
    for at in (1..lines.len()).rev() {
        if let (Source::Loose, Some(text)) = (sources[at - 1], sources[at].text())
            && is_joined(at - 1)
        {
            sources[at - 1] = Source::Written { text };
        }
    }
}

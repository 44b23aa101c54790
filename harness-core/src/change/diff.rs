//! Compares two texts line by line, taking no notice of white space.

use std::ops::Range;

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag};

use super::content::Text;

/// A run of old lines, and the new lines in its place. Either may be empty.
pub(super) type Hunk = [Range<usize>; 2];

/// The runs of lines that differ. A run that was only wrapped anew does not.
pub(super) fn hunks(old: &Text, new: &Text) -> Vec<Hunk> {
    let mut hunks = differing_runs(old, new);
    hunks.retain(|[lost, gained]| {
        !squeezed(&old[old.bytes_of(lost.clone())]).eq(squeezed(&new[new.bytes_of(gained.clone())]))
    });
    hunks
}

fn differing_runs(old: &Text, new: &Text) -> Vec<Hunk> {
    let (old_count, new_count) = (old.line_count(), new.line_count());
    // Most edits are small, and comparing the lines around them is much cheaper than hashing them.
    let shorter = old_count.min(new_count);
    let start = (0..shorter).take_while(|line| old.line(*line) == new.line(*line)).count();
    let is_kept = |back: &usize| old.line(old_count - back) == new.line(new_count - back);
    let kept = (1..=shorter - start).take_while(is_kept).count();
    let (lost, gained) = (start..old_count - kept, start..new_count - kept);
    if lost.is_empty() || gained.is_empty() {
        return Vec::from_iter((lost != gained).then_some([lost, gained]));
    }
    let keys =
        |text: &Text, lines: Range<usize>| Vec::from_iter(lines.map(|it| line_key(text.line(it))));
    let operations = operations(&keys(old, lost), &keys(new, gained));
    let runs = operations.iter().map(|operation| operation.as_tag_tuple());
    let runs = runs.filter(|(tag, ..)| *tag != DiffTag::Equal);
    runs.map(|(_, lost, gained)| [lost, gained].map(|it| it.start + start..it.end + start))
        .collect()
}

/// Myers's diff. Calling `similar::capture_diff_slices` would compile five more algorithms.
fn operations(old: &[u64], new: &[u64]) -> Vec<DiffOp> {
    let mut capture = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut capture, old, 0..old.len(), new, 0..new.len());
    capture.into_inner().into_inner().into_ops()
}

/// `new`, with part of the way from `old` taken back: without the added lines that `drops` accepts, and with the
/// removed lines that `restores` accepts.
///
/// ```
/// use harness_core::change::{Content, rewind};
///
/// let [old, new] = ["a\nb\n", "a\nmine\ntheirs\n"].map(Content::text);
/// let (old, new) = (old.as_text().unwrap(), new.as_text().unwrap());
/// assert_eq!(rewind(old, new, |line| line == "mine", |line| line == "b"), "a\nb\ntheirs\n");
/// ```
pub fn rewind(
    old: &Text,
    new: &Text,
    mut drops: impl FnMut(&str) -> bool,
    mut restores: impl FnMut(&str) -> bool,
) -> String {
    let (mut lines, mut done) = (Vec::new(), 0);
    for [lost, gained] in differing_runs(old, new) {
        lines.extend((done..gained.start).map(|line| new.line(line)));
        done = gained.end;
        lines.extend(lost.map(|line| old.line(line)).filter(|line| restores(line.trim())));
        lines.extend(gained.map(|line| new.line(line)).filter(|line| !drops(line.trim())));
    }
    lines.extend((done..new.line_count()).map(|line| new.line(line)));
    lines.into_iter().fold(String::new(), |text, line| {
        let separator = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        text + separator + line
    })
}

/// A hash that is equal for lines that differ only in white space.
pub(super) fn line_key(line: &str) -> u64 {
    // FNV-1a.
    squeezed(line).fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
    })
}

pub(super) fn squeezed(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace())
}

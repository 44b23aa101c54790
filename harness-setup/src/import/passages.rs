//! Aligns the copies of a text, so that shared blocks are imported once and the others keep their own runtimes.

use std::collections::{BTreeSet, HashSet};

use super::align::{Step, align};
use super::original::{Content, Original, Part, Scope};
use super::outline::{Block, sections};
use super::report::Report;
use super::sources::{Holds, Runtimes};

/// Copies that differ in more places are kept whole, as nobody could edit the pieces.
const MOST_PIECES: usize = 7;
/// The size limit of the table that aligns two sections.
const MOST_PAIRS: usize = 1 << 20;

/// One section, with every block that any copy of it has.
pub(super) struct Passage<'a> {
    pub(super) scope: &'a Scope,
    pub(super) lines: Vec<Line<'a>>,
}

#[derive(Clone)]
pub(super) struct Line<'a> {
    pub(super) block: &'a Block,
    pub(super) readers: Runtimes,
    /// The file that it was first found in.
    pub(super) file: &'a str,
    /// The index of each original that has it.
    pub(super) originals: BTreeSet<usize>,
}

/// Every section of the originals, in an order that keeps each file's own.
pub(super) fn passages<'a>(originals: &'a [Original], report: &mut Report) -> Vec<Passage<'a>> {
    let mut passages: Vec<Passage> = Vec::new();
    for (index, original) in originals.iter().enumerate() {
        let Content::Rules { scope, parts } = &original.content else { continue };
        let mut unmatched = Vec::new();
        for section in lines_of(index, scope, parts) {
            let Some(at) = closest(&passages, scope, &section, index) else {
                note_same_title(&passages, scope, &section, report);
                unmatched.push(Passage { scope, lines: section });
                continue;
            };
            let known = &passages[at].lines;
            let merged = line_up(known, &section);
            if merged.len() != section.len() || merged.len() != known.len() {
                report.differ(known[0].file, section[0].file, title(&section));
            }
            let pieces = merged.chunk_by(|line, next| line.readers == next.readers).count();
            if merged.len() == known.len() || pieces <= MOST_PIECES {
                passages[at].lines = merged;
                passages.splice(at..at, unmatched.drain(..));
            } else {
                unmatched.push(Passage { scope, lines: section });
            }
        }
        passages.append(&mut unmatched);
    }
    note_different_files(originals, report);
    passages
}

/// A scoped rule is one file for its runtimes, so it stays in one piece.
fn lines_of<'a>(index: usize, scope: &Scope, parts: &'a [Part]) -> Vec<Vec<Line<'a>>> {
    let of_part = |part: &'a Part| {
        let whole = vec![&part.blocks[..]];
        let sections = if scope.paths.is_empty() { sections(&part.blocks) } else { whole };
        let line = move |block| Line {
            block,
            readers: part.readers.clone(),
            file: &part.file,
            originals: BTreeSet::from([index]),
        };
        sections.into_iter().map(move |section| Vec::from_iter(section.iter().map(line)))
    };
    parts.iter().flat_map(of_part).filter(|section| !section.is_empty()).collect()
}

/// The passage from another original that overlaps most with `section`, if they share at least half of the shorter one.
fn closest(passages: &[Passage], scope: &Scope, section: &[Line], index: usize) -> Option<usize> {
    let words: HashSet<&str> = section.iter().map(|line| line.block.words.as_str()).collect();
    let own = weight(section.iter());
    let shares =
        passages.iter().enumerate().rev().filter_map(|(at, Passage { scope: theirs, lines })| {
            let is_other = lines.iter().all(|line| !line.originals.contains(&index));
            if *theirs != scope || !is_other || lines.len() * section.len() > MOST_PAIRS {
                return None;
            }
            let is_shared = |line: &&Line| words.contains(line.block.words.as_str());
            let (shared, theirs) = (weight(lines.iter().filter(is_shared)), weight(lines.iter()));
            let is_same = lines.len() == section.len() && lines.iter().all(|line| is_shared(&line));
            let is_near = scope.paths.is_empty() && shared > 0 && 2 * shared >= own.min(theirs);
            (is_same || is_near).then_some((at, (is_same, shared)))
        });
    shares.max_by_key(|(_, share)| *share).map(|(at, _)| at)
}

/// The number of letters and digits outside headings. Headings and rulers are too common to show
/// that two texts are copies.
fn weight<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> usize {
    let prose = lines.filter(|line| line.block.level.is_none());
    prose.map(|line| line.block.words.chars().filter(|it| it.is_alphanumeric()).count()).sum()
}

/// Both lists in order, with their longest common subsequence taken once.
fn line_up<'a>(old: &[Line<'a>], new: &[Line<'a>]) -> Vec<Line<'a>> {
    let steps = align(old, new, |left, right| left.block.words == right.block.words);
    let line = |step| match step {
        Step::Old(left) => old[left].clone(),
        Step::New(right) => new[right].clone(),
        Step::Both(left, right) => {
            let mut line = old[left].clone();
            line.readers.extend(new[right].readers.iter().cloned());
            line.originals.extend(&new[right].originals);
            line
        }
    };
    steps.into_iter().map(line).collect()
}

pub(super) fn title<'a>(lines: &[Line<'a>]) -> Option<&'a str> {
    // A document's title may stand above its first section's.
    let headings = lines.iter().skip_while(|line| line.block.is_verbatim);
    let titles =
        Vec::from_iter(headings.map_while(|line| Some((line.block.level?, line.block.title()?))));
    titles.iter().find(|(level, _)| *level > 1).or(titles.first()).map(|(_, title)| *title)
}

fn note_same_title(passages: &[Passage], scope: &Scope, section: &[Line], report: &mut Report) {
    let Some(own) = title(section) else { return };
    let is_namesake = |it: &&Passage| it.scope == scope && title(&it.lines) == Some(own);
    if let Some(namesake) = passages.iter().find(is_namesake) {
        report.differ(namesake.lines[0].file, section[0].file, Some(own));
    }
}

/// Instruction files in one folder are meant as copies, even where they have nothing in common.
fn note_different_files(originals: &[Original], report: &mut Report) {
    let files = originals.iter().filter_map(|original| match &original.content {
        Content::Rules { scope, parts } if original.source.holds == Holds::Instructions => {
            let blocks = parts.iter().flat_map(|part| &part.blocks);
            Some((&original.path, scope, BTreeSet::from_iter(blocks.map(|block| &block.words))))
        }
        _ => None,
    });
    let files = Vec::from_iter(files.filter(|(_, _, words)| !words.is_empty()));
    for (index, (path, scope, words)) in files.iter().enumerate() {
        let mut earlier = files[..index].iter().filter(|(_, theirs, _)| theirs == scope);
        if let Some((first, ..)) = earlier.next().filter(|(_, _, theirs)| theirs != words) {
            report.differ(first, path, None);
        }
    }
}

//! Finds each hunk of a patch in a file, as the clients and `patch` do.

use super::joined;

/// The most pairs of lines that one patch may compare, so that a repetitive file cannot stall the hook.
const MOST_COMPARISONS: usize = 20_000_000;

/// One run of lines in a patch. Both sides include the lines of context.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hunk {
    /// Where to look for it.
    pub place: Place,
    /// The lines that are there now.
    pub old: Vec<String>,
    /// The lines that take their place.
    pub new: Vec<String>,
}

/// Where a [`Hunk`] lies, which is always after the one before it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Place {
    /// At the first match. With no old lines, that is the end of the file.
    #[default]
    Next,
    /// As for `Next`, but past this line.
    After(String),
    /// At the end of the file.
    End,
    /// At the match that has closest to this many lines before it.
    Near(usize),
}

impl Hunk {
    /// Adds a line of a patch, which starts with its mark; `None` if it has none. An empty line is context.
    pub(super) fn push(&mut self, line: &str) -> Option<()> {
        let (mark, text) = if line.is_empty() { (" ", "") } else { line.split_at_checked(1)? };
        self.old.extend(matches!(mark, " " | "-").then(|| text.to_owned()));
        self.new.extend(matches!(mark, " " | "+").then(|| text.to_owned()));
        matches!(mark, " " | "-" | "+").then_some(())
    }
}

pub(super) fn patched(text: &str, hunks: &[Hunk]) -> Option<String> {
    let lines = Vec::from_iter(text.lines());
    let mut search = Search { lines: &lines, from: 0, comparisons: 0 };
    let (mut result, mut appended, mut copied) = (Vec::new(), Vec::new(), 0);
    for Hunk { place, old, new } in hunks {
        if let Place::After(anchor) = place {
            search.from = search.find(std::slice::from_ref(anchor), &Place::Next)? + 1;
        }
        let (mut old, mut new) = (old.as_slice(), new.as_slice());
        if old.is_empty() && !matches!(place, Place::Near(_)) {
            appended.extend(new.iter().map(String::as_str));
            continue;
        }
        let start = search.find(old, place).or_else(|| {
            // A blank last line may stand for the file's final newline, or only separate two hunks.
            old = without_blank_end(old)?;
            new = without_blank_end(new).unwrap_or(new);
            search.find(old, place)
        })?;
        // The lines of context around the change stay as the file pads them.
        let is_same = |(old, new): &(&String, &String)| old == new;
        let before = old.iter().zip(new).take_while(is_same).count();
        let after = old[before..].iter().rev().zip(new[before..].iter().rev());
        let (after, end) = (after.take_while(is_same).count(), start + old.len());
        result.extend(&lines[copied..start + before]);
        result.extend(new[before..new.len() - after].iter().map(String::as_str));
        result.extend(&lines[end - after..end]);
        copied = end;
        search.from = copied;
    }
    Some(joined(result.into_iter().chain(lines[copied..].iter().copied()).chain(appended)))
}

fn without_blank_end(lines: &[String]) -> Option<&[String]> {
    lines.split_last().filter(|(last, _)| last.is_empty()).map(|(_, rest)| rest)
}

struct Search<'a> {
    lines: &'a [&'a str],
    from: usize,
    comparisons: usize,
}

impl Search<'_> {
    /// Where `wanted` starts. An exact match anywhere wins over one that differs in padding.
    fn find(&mut self, wanted: &[String], place: &Place) -> Option<usize> {
        let (lines, first) = (self.lines, self.from);
        let last = lines.len().checked_sub(wanted.len()).filter(|last| *last >= first)?;
        let expected = match place {
            Place::Next | Place::After(_) => first,
            Place::End => last,
            Place::Near(line) => *line.clamp(&first, &last),
        };
        let farthest = if *place == Place::End { 0 } else { last - first };
        let tidiers: [fn(&str) -> &str; 3] = [|line| line, str::trim_end, str::trim];
        for tidy in tidiers {
            let around = |distance| [Some(expected + distance), expected.checked_sub(distance)];
            let starts = (0..=farthest).flat_map(around).flatten();
            for start in starts.filter(|start| (first..=last).contains(start)) {
                let pairs = lines[start..].iter().zip(wanted);
                let same = pairs.take_while(|(line, wanted)| tidy(line) == tidy(wanted)).count();
                self.comparisons += same + 1;
                if self.comparisons > MOST_COMPARISONS {
                    return None;
                } else if same == wanted.len() {
                    return Some(start);
                }
            }
        }
        None
    }
}

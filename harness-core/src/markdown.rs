//! Finds the code spans and fenced blocks of a Markdown text, which some runtimes leave alone.
//!
//! In doubt, text is not code: a span ends on its own line, and a fence must be closed.

use std::collections::HashMap;
use std::ops::Range;

/// The byte ranges of a text that are code, in order.
pub(crate) struct Code(Vec<Range<usize>>);

impl Code {
    pub(crate) fn of(text: &str) -> Code {
        let mut ranges = Vec::new();
        let mut open: Option<(usize, &str)> = None;
        for (start, line) in lines(text) {
            match (open, fence(line)) {
                (Some((from, opening)), Some(closing))
                    if closing.starts_with(opening) && line.trim() == closing =>
                {
                    ranges.push(from..start + line.len());
                    open = None;
                }
                (Some(_), _) => {}
                (None, Some(opening)) => open = Some((start, opening)),
                (None, None) => add_spans(start, line, &mut ranges),
            }
        }
        Code(ranges)
    }

    pub(crate) fn contains(&self, offset: usize) -> bool {
        let next = self.0.partition_point(|range| range.end <= offset);
        self.0.get(next).is_some_and(|range| range.start <= offset)
    }
}

/// Each line, with its newline, and the offset at which it starts.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n')
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

fn fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    Some(&line[..line.len() - rest.len()]).filter(|run| run.len() >= 3 && !rest.contains('`'))
}

fn add_spans(start: usize, line: &str, ranges: &mut Vec<Range<usize>>) {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (offset, _) in
        line.match_indices('`').filter(|(offset, _)| !line[..*offset].ends_with('\\'))
    {
        match runs.last_mut().filter(|run| run.end == offset) {
            Some(run) => run.end += 1,
            None => runs.push(offset..offset + 1),
        }
    }
    let last_of_length: HashMap<usize, usize> =
        runs.iter().map(|run| (run.len(), run.start)).collect();
    let mut runs = runs.into_iter();
    while let Some(opening) = runs.find(|run| last_of_length[&run.len()] > run.start) {
        ranges.extend(
            runs.find(|run| run.len() == opening.len())
                .map(|closing| start + opening.start..start + closing.end),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::Code;

    #[test]
    fn only_closed_spans_and_fences_are_code() {
        let is_code = |text: &str| Code::of(text).contains(text.find('@').unwrap());
        for text in
            ["`a @b`", "``a ` @b``", "x\n```rust\n@b\n```", "~~~\n```\n@b\n~~~\n", "``` `x` @b ```"]
        {
            assert!(is_code(text), "{text}");
        }
        for text in ["`a` @b `c`", "` @b", "\\` @b `", "```\n@b", "`a\n@b`", "````\n```\n````\n@b"]
        {
            assert!(!is_code(text), "{text}");
        }
    }
}

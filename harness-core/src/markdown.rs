//! Finds the code spans and fenced blocks of a Markdown text, which some runtimes leave alone.
//!
//! In doubt, text is not code: a span ends on its own line, a fence must be closed, and nothing
//! counts after a fence that a list or an HTML block may have ended or swallowed.

use std::collections::HashMap;
use std::ops::Range;

/// The byte ranges of a text that are code, in order.
pub(crate) struct Code {
    fences: Vec<Range<usize>>,
    spans: Vec<Range<usize>>,
    /// The line that would close the fence which the text leaves open.
    pub(crate) missing_fence: Option<String>,
}

#[derive(Clone, Copy)]
struct Fence<'a> {
    indentation: usize,
    marks: &'a str,
}

impl Code {
    pub(crate) fn of(text: &str) -> Code {
        let (mut fences, mut spans) = (Vec::new(), Vec::new());
        let mut open: Option<(usize, Fence)> = None;
        let (mut is_in_html, mut is_in_list, mut is_in_doubt) = (false, false, false);
        for (start, line) in lines(text) {
            let content = line.trim();
            if open.is_some_and(|(_, fence)| {
                !content.is_empty() && indentation(line) < fence.indentation
            }) {
                is_in_doubt = true;
                // A fence ends with the list item that holds it.
                open = open.filter(|_| !is_in_list);
            }
            match open {
                Some((from, fence)) if fence.is_closed_by(line) => {
                    fences.extend((!is_in_doubt).then_some(from..start + line.len()));
                    open = None;
                }
                Some(_) => {}
                None => {
                    let continues = content.is_empty() || indentation(line) > 0;
                    is_in_list = starts_item(content) || (is_in_list && continues);
                    is_in_html = content.starts_with('<') || (is_in_html && !content.is_empty());
                    match Fence::opened_by(line) {
                        Some(_) if is_in_html => is_in_doubt = true,
                        Some(fence) => open = Some((start, fence)),
                        None if is_in_doubt => {}
                        None => add_spans(start, line, &mut spans),
                    }
                }
            }
        }
        let missing_fence = open.map(|(_, fence)| " ".repeat(fence.indentation) + fence.marks);
        Code { fences, spans, missing_fence }
    }

    pub(crate) fn contains(&self, offset: usize) -> bool {
        self.is_fenced(offset) || covers(&self.spans, offset)
    }

    pub(crate) fn is_fenced(&self, offset: usize) -> bool {
        covers(&self.fences, offset)
    }
}

fn covers(ranges: &[Range<usize>], offset: usize) -> bool {
    let next = ranges.partition_point(|range| range.end <= offset);
    ranges.get(next).is_some_and(|range| range.start <= offset)
}

/// Each line, with its newline, and the offset at which it starts.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive(['\n', '\r'])
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

impl Fence<'_> {
    /// A list item's marker counts as indentation.
    fn opened_by(line: &str) -> Option<Fence<'_>> {
        let rest = line
            .trim_start_matches(|next: char| next.is_ascii_digit() || " \t-+*.)".contains(next));
        let before = &line[..line.len() - rest.len()];
        let mark = rest.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
        let info = rest.trim_start_matches(mark);
        let marks = &rest[..rest.len() - info.len()];
        let stands_apart = before.is_empty() || before.ends_with([' ', '\t']);
        (stands_apart && marks.len() >= 3 && !(mark == '`' && info.contains('`')))
            .then_some(Fence { indentation: before.len(), marks })
    }

    fn is_closed_by(self, line: &str) -> bool {
        let rest = line.trim().strip_prefix(self.marks);
        indentation(line) < self.indentation + 4
            && rest.is_some_and(|rest| rest.trim_start_matches(&self.marks[..1]).is_empty())
    }
}

fn starts_item(content: &str) -> bool {
    let after_number = content.trim_start_matches(|next: char| next.is_ascii_digit());
    let markers: &[char] = if after_number == content { &['-', '+', '*'] } else { &['.', ')'] };
    after_number.strip_prefix(markers).is_some_and(|rest| rest.starts_with(' '))
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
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

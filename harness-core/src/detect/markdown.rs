//! Tells what a message says from what it only quotes.

/// One line of a message.
pub(super) enum Line<'a> {
    Text(&'a str),
    Fence,
    Code { language: &'a str, code: &'a str },
}

pub(super) fn lines(message: &str) -> impl Iterator<Item = Line<'_>> {
    let mut open: Option<(&str, &str)> = None;
    message.lines().map(move |line| match (open, fence(line)) {
        (None, None) => Line::Text(line),
        (None, opening) => {
            open = opening;
            Line::Fence
        }
        (Some((opening, _)), Some((marks, ""))) if marks.starts_with(opening) => {
            open = None;
            Line::Fence
        }
        (Some((_, language)), _) => Line::Code { language, code: line },
    })
}

/// The marks of a fence, and the language after them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let language = line.trim_start_matches(mark);
    let marks = &line[..line.len() - language.len()];
    (marks.len() >= 3 && !language.contains('`')).then_some((marks, language.trim()))
}

/// The message with its code blocks and block quotes blank, and its code spans and quotes empty.
pub(super) fn prose(message: &str) -> String {
    let mut prose = String::with_capacity(message.len());
    for line in lines(message) {
        match line {
            Line::Text(text) if !text.trim_start().starts_with('>') => {
                push_unquoted(text, &mut prose)
            }
            _ => {}
        }
        prose.push('\n');
    }
    prose
}

fn push_unquoted(mut line: &str, prose: &mut String) {
    while let Some((start, opening)) = first_quote(line) {
        let closing = if opening == "“" { "”" } else { opening };
        let Some((_, rest)) = line[start + opening.len()..].split_once(closing) else { break };
        prose.extend([&line[..start], opening, closing]);
        line = rest;
    }
    prose.push_str(line);
}

/// Searches bytes, since decoding every character of every reply shows in a scan.
fn first_quote(line: &str) -> Option<(usize, &'static str)> {
    line.bytes().enumerate().find_map(|(at, byte)| match byte {
        b'`' => Some((at, "`")),
        b'"' => Some((at, "\"")),
        0xE2 if line[at..].starts_with('“') => Some((at, "“")),
        _ => None,
    })
}

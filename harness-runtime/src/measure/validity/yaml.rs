//! The part of YAML that a labels file needs: block maps and lists, and one-line texts and lists.
//!
//! Every scalar is a string. Whatever else YAML allows is a finding, never a guess.

use std::sync::Arc;

use harness_core::document::{Node, Spanned, Value};
use harness_core::finding::{Finding, Lint, Span};

const DEEPEST: usize = 16;

pub(super) fn parse(path: &str, text: &str) -> Result<Node, Finding> {
    let path = Arc::<str>::from(path);
    let lines = text.lines().zip(1..).map(|(line, number)| {
        Line { text: line.trim_end(), span: Span::at(path.clone(), number, 1) }.after(0)
    });
    let mut lines = Vec::from_iter(lines.filter(|line| !line.is_blank() && line.text != "---"));
    if let Some(line) = lines.iter().find(|line| line.text.starts_with('\t')) {
        return Err(line.fault("this line is indented with a tab", "use spaces"));
    }
    lines.reverse();
    let mut parser = Parser { lines };
    let node = parser.block(0, &Span::file(path), DEEPEST)?;
    match parser.lines.last() {
        Some(line) => Err(line.fault(
            "this line lines up with no key or item above it",
            "correct its indentation, and keep each value on one line",
        )),
        None => Ok(node),
    }
}

struct Parser<'a> {
    /// What is left to read, last line first.
    lines: Vec<Line<'a>>,
}

/// What is left of a line, and where that starts.
struct Line<'a> {
    text: &'a str,
    span: Span,
}

impl<'a> Parser<'a> {
    /// The list, map or value that starts right of `column`; an empty list if nothing does.
    fn block(&mut self, column: u32, owner: &Span, depth: usize) -> Result<Node, Finding> {
        let Some(first) = self.lines.last().filter(|line| line.span.column > column) else {
            return Ok(Node { value: Value::Array(Vec::new()), span: owner.clone() });
        };
        let depth = depth
            .checked_sub(1)
            .ok_or_else(|| first.fault("this is nested too deeply", "flatten it"))?;
        let span = first.span.clone();
        let value = if first.is_item() {
            self.list(span.column, depth)?
        } else if first.key().is_some() {
            self.map(span.column, depth)?
        } else {
            let node = first.value();
            self.lines.pop();
            return node;
        };
        Ok(Node { value, span })
    }

    fn list(&mut self, column: u32, depth: usize) -> Result<Value, Finding> {
        let mut items = Vec::new();
        while let Some(line) =
            self.lines.pop_if(|line| line.span.column == column && line.is_item())
        {
            self.lines.extend(Some(line.after(1)).filter(|rest| !rest.is_blank()));
            items.push(self.block(column, &line.span, depth)?);
        }
        Ok(Value::Array(items))
    }

    fn map(&mut self, column: u32, depth: usize) -> Result<Value, Finding> {
        let (mut entries, mut keys) = (Vec::new(), std::collections::HashSet::new());
        while let Some(line) = self.lines.pop_if(|line| line.span.column == column) {
            let key =
                line.key().ok_or_else(|| line.fault("expected a key", "write `key: value`"))?;
            if !keys.insert(key) {
                return Err(line.fault(format!("`{key}` is given twice"), "remove one"));
            }
            let rest = line.after(key.len() + 1);
            let node = if rest.is_blank() {
                // A list may start in its key's own column.
                let is_list = self.lines.last().is_some_and(Line::is_item);
                self.block(column - u32::from(is_list), &line.span, depth)?
            } else {
                rest.value()?
            };
            entries.push((Spanned { text: key.to_owned(), span: line.span }, node));
        }
        Ok(Value::Table(entries))
    }
}

impl<'a> Line<'a> {
    /// The rest, past so many bytes and the spaces after them.
    fn after(&self, bytes: usize) -> Line<'a> {
        let text = self.text[bytes..].trim_start_matches(' ');
        let passed = self.text[..self.text.len() - text.len()].chars().count();
        let column = self.span.column as usize + passed;
        Line { text, span: Span::at(self.span.path.clone(), self.span.line as usize, column) }
    }

    fn is_blank(&self) -> bool {
        self.text.is_empty() || self.text.starts_with('#')
    }

    fn is_item(&self) -> bool {
        self.text == "-" || self.text.starts_with("- ")
    }

    fn key(&self) -> Option<&'a str> {
        let (key, rest) = self.text.split_once(':')?;
        let is_word = key.chars().all(|each| each.is_alphanumeric() || "_-".contains(each));
        (is_word && !key.is_empty() && (rest.is_empty() || rest.starts_with(' '))).then_some(key)
    }

    /// A scalar or a list of them, which must be all that the line has left.
    fn value(&self) -> Result<Node, Finding> {
        let (node, rest) = if self.text.starts_with('[') { self.list() } else { self.scalar(&[]) }?;
        if rest.is_blank() {
            Ok(node)
        } else {
            Err(rest.fault("there is more after the value", "put the whole value in quotes"))
        }
    }

    fn list(&self) -> Result<(Node, Line<'a>), Finding> {
        let (mut items, mut rest) = (Vec::new(), self.after(1));
        while !rest.text.starts_with(']') {
            let (item, next) = rest.scalar(&[',', ']'])?;
            if !next.text.starts_with([',', ']']) {
                return Err(self.fault("this list is not closed", "write `[a, b]` on one line"));
            }
            items.push(item);
            rest = next.after(usize::from(next.text.starts_with(',')));
        }
        Ok((Node { value: Value::Array(items), span: self.span.clone() }, rest.after(1)))
    }

    /// Without quotes, it ends at a comment or at one of `ends`.
    fn scalar(&self, ends: &[char]) -> Result<(Node, Line<'a>), Finding> {
        let unclosed =
            || self.fault("these quotes do not hold a valid text", "close them on this line");
        let (text, length) = match self.text.chars().next() {
            Some('"') => {
                let mut texts = serde_json::Deserializer::from_str(self.text).into_iter::<String>();
                (texts.next().and_then(Result::ok).ok_or_else(unclosed)?, texts.byte_offset())
            }
            Some('\'') => {
                let end = closing_quote(self.text).ok_or_else(unclosed)?;
                (self.text[1..end].replace("''", "'"), end + 1)
            }
            Some(mark @ ('{' | '[' | '|' | '>' | '&' | '*' | '!')) => {
                let help = "write a text on one line, a `[list]`, or an indented block";
                return Err(self.fault(format!("a value here cannot start with `{mark}`"), help));
            }
            _ => {
                let word = &self.text[..self.text.find(ends).unwrap_or(self.text.len())];
                let word = &word[..word.find(" #").unwrap_or(word.len())];
                (word.trim_end().to_owned(), word.len())
            }
        };
        Ok((Node { value: Value::String(text), span: self.span.clone() }, self.after(length)))
    }

    fn fault(&self, message: impl Into<String>, help: &str) -> Finding {
        Finding::new(Lint::InvalidSyntax, &self.span, message, help)
    }
}

/// Inside single quotes, two in a row stand for one.
fn closing_quote(text: &str) -> Option<usize> {
    let mut quotes = text.match_indices('\'').skip(1).map(|(place, _)| place).peekable();
    loop {
        let place = quotes.next()?;
        if quotes.next_if_eq(&(place + 1)).is_none() {
            return Some(place);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::parse;

    #[test]
    fn each_spelling_of_a_list_and_a_text_is_read() {
        let text = "---\na: # why\n- b: 'it''s' # why\n  c: [x/y, \"1:-\"]\n-\n  - p#q, r\nd:\n";
        let expected = json!({ "a": [{ "b": "it's", "c": ["x/y", "1:-"] }, ["p#q, r"]], "d": [] });
        assert_eq!(parse("labels.yaml", text).map(|node| node.to_json()), Ok(expected));
    }

    #[test]
    fn what_is_outside_the_subset_is_reported_at_its_line() {
        let deep = "- ".repeat(99);
        for fault in
            ["b: >", "b: {c: d}", "b: [c", "b: \"c", "b: 'c' d", "a: 2", " b: 2", "\tb: 2", &deep]
        {
            let line = parse("labels.yaml", &format!("a: 1\n{fault}")).err().map(|it| it.span.line);
            assert_eq!(line, Some(2), "{fault}");
        }
        assert!(parse("labels.yaml", &deep).is_err_and(|it| it.message.contains("too deeply")));
    }

    #[test]
    fn any_text_gives_a_tree_or_a_finding_inside_it() {
        let pieces =
            ["a", "é", ":", ": ", "- ", "-", " ", "\n", "[", "]", ",", "\"", "'", " #", "\\"];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..5000 {
            let text = String::from_iter((0..12).filter_map(|_| random.choice(pieces)));
            let span = parse("labels.yaml", &text).map_or_else(|it| it.span, |it| it.span);
            assert!(span.line as usize <= text.lines().count(), "{text:?}");
        }
    }
}

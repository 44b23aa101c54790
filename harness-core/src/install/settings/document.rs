//! A JSON or TOML file that can be edited in place, keeping its order, comments and indentation.

use std::cell::OnceCell;

use serde_json::{Map, Value as Json};
use toml_edit::DocumentMut;

use super::{json, toml};
use crate::finding::{Finding, Lint, Span, syntax_help};
use crate::source::not_utf8;
use crate::text::is_utf16;

/// One step of the way to a value.
#[derive(Debug, Clone, Copy)]
pub(super) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// A settings file, parsed.
pub(crate) struct Document {
    tree: Tree,
    /// The tree's values, kept until the next edit: a merge asks for them far more often than it edits.
    values: OnceCell<Json>,
    has_bom: bool,
    has_crlf: bool,
    /// The text as it was, if it is TOML with both kinds of line end, which its editor does not keep.
    mixed: Option<String>,
    lacks_last_newline: bool,
}

enum Tree {
    Json(String),
    Toml(DocumentMut),
}

const BOM: &str = "\u{FEFF}";

impl Document {
    pub(super) fn empty(path: &str) -> Result<Document, Finding> {
        Document::parse(path, if path.ends_with(".toml") { b"" } else { b"{}\n" })
    }

    /// Parses `bytes` in the format that `path` has by its extension. Only a missing file counts as empty.
    pub(crate) fn parse(path: &str, bytes: &[u8]) -> Result<Document, Finding> {
        let invalid = |(line, column), message: String| {
            let usual = "repair the file; it is left as it is until then";
            let help = syntax_help(&String::from_utf8_lossy(bytes), line, usual);
            Finding::new(Lint::InvalidSyntax, &Span::at(path, line, column), message, help)
        };
        // No runtime reads its settings in another encoding, so ours would do nothing there.
        let text = str::from_utf8(bytes).ok().filter(|_| !is_utf16(bytes));
        let text = text.ok_or_else(|| not_utf8(bytes, path))?;
        let has_crlf =
            text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
        let clean = text.strip_prefix(BOM).unwrap_or(text);
        let clean = if has_crlf { clean.replace("\r\n", "\n") } else { clean.to_owned() };
        let mixed = (path.ends_with(".toml") && clean.contains('\r')).then(|| clean.clone());
        let tree = if path.ends_with(".toml") {
            toml::parse(&clean).map(Tree::Toml)
        } else {
            json::check(&clean).map(|()| Tree::Json(clean))
        };
        Ok(Document {
            tree: tree.map_err(|(position, message)| {
                if text.contains('\r') && !text.contains('\n') {
                    return invalid(
                        position,
                        format!("{message}, as its lines end in CR without LF"),
                    );
                }
                invalid(position, message)
            })?,
            values: OnceCell::new(),
            has_bom: text.starts_with(BOM),
            has_crlf,
            mixed,
            lacks_last_newline: !text.ends_with('\n') && !text.trim_start_matches(BOM).is_empty(),
        })
    }

    pub(crate) fn to_json(&self) -> Json {
        self.values().clone()
    }

    fn values(&self) -> &Json {
        self.values.get_or_init(|| match &self.tree {
            Tree::Json(text) => json::to_json(text),
            Tree::Toml(root) => toml::to_json(root.as_item()),
        })
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let text = self
            .mixed
            .as_ref()
            .map_or_else(|| self.text(), |old| with_line_ends_of(old, &self.text()));
        let text = text.strip_suffix('\n').filter(|_| self.lacks_last_newline).unwrap_or(&text);
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        [if self.has_bom { BOM } else { "" }, &text].concat().into_bytes()
    }

    pub(super) fn text(&self) -> String {
        match &self.tree {
            Tree::Json(text) => text.clone(),
            Tree::Toml(root) => root.to_string(),
        }
    }

    /// Whether nothing is left in it, not even a comment.
    pub(super) fn is_blank(&self) -> bool {
        self.text()
            .chars()
            .all(|character| character.is_whitespace() || matches!(character, '{' | '}'))
    }

    pub(super) fn get(&self, path: &[Step]) -> Option<Json> {
        let found = path.iter().try_fold(self.values(), |value, step| match *step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        });
        found.cloned()
    }

    /// Sets a value whose parent exists. An index at the end of a list appends.
    pub(super) fn set(&mut self, path: &[Step], value: &Json) {
        self.values.take();
        match &mut self.tree {
            Tree::Json(text) => json::set(text, path, value),
            Tree::Toml(root) => toml::set(root, path, value),
        };
    }

    /// The white space that the empty table or list at `path` holds.
    pub(super) fn padding(&self, path: &[Step]) -> String {
        let Tree::Json(text) = &self.tree else { return String::new() };
        json::padding(text, path).map(|range| text[range].to_owned()).unwrap_or_default()
    }

    pub(super) fn set_padding(&mut self, path: &[Step], padding: &str) {
        // It comes from the lock file, and must not be able to add a setting or to leave a comment open.
        if let Tree::Json(text) = &mut self.tree
            && let Some(range) = json::padding(text, path)
            && padding.bytes().all(|byte| b" \t\r\n".contains(&byte))
        {
            let padded = [&text[..range.start], padding, &text[range.end..]].concat();
            if json::check(&padded).is_ok() {
                *text = padded;
            }
        }
    }

    pub(super) fn remove(&mut self, path: &[Step]) {
        self.values.take();
        match &mut self.tree {
            Tree::Json(text) => json::remove(text, path),
            Tree::Toml(root) => toml::remove(root, path),
        };
    }
}

/// The settings file `path`, now `bytes`, with `value` under `keys`. All else in it stays as it is.
pub fn with_value(
    path: &str,
    bytes: &[u8],
    keys: &[&str],
    value: &Json,
) -> Result<Vec<u8>, Finding> {
    let mut document = Document::parse(path, bytes)?;
    let steps = Vec::from_iter(keys.iter().map(|key| Step::Key(key)));
    let is_table = |depth: &usize| document.get(&steps[..*depth]).is_some_and(|it| it.is_object());
    let tables = (1..steps.len()).take_while(is_table).count();
    let (within, missing) = keys.split_at((tables + 1).min(keys.len()));
    let value = missing.iter().rfold(value.clone(), |value, key| Json::from_iter([(*key, value)]));
    document.set(&steps[..within.len()], &value);
    Ok(document.to_bytes())
}

/// `text`, with each line that `old` has too ended as it is there.
fn with_line_ends_of(old: &str, text: &str) -> String {
    let mut old_lines = old.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    let lines = text.split_inclusive('\n').map(|line| {
        let is_same = |old: &&str| old.lines().eq(line.lines());
        let mut ahead = old_lines.clone();
        // A blank line is found anywhere, so it must not be what skips ahead.
        let same =
            if line.trim().is_empty() { ahead.next().filter(is_same) } else { ahead.find(is_same) };
        same.inspect(|_| old_lines = ahead).unwrap_or(line)
    });
    lines.collect()
}

/// Where a parser gave up, and why.
pub(super) type ParseError = ((usize, usize), String);

/// An object's entries in one fixed order, with those that say what it is first.
pub(super) fn ordered(object: &Map<String, Json>) -> Vec<(&String, &Json)> {
    let mut entries: Vec<_> = object.iter().collect();
    entries.sort_by_key(|(key, _)| {
        (
            ["type", "command", "url"].iter().position(|first| first == key).unwrap_or(usize::MAX),
            *key,
        )
    });
    entries
}

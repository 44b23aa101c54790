//! One primitive about to be written, as TOML that a person can read and edit.

use std::collections::BTreeSet;
use std::fmt::Write;

use harness_core::model::Key;
use harness_core::parse::files::FOLDER;
use harness_core::source::SourceFile;
use harness_core::text::one_line;
use serde_json::Value as Json;
use toml_edit::Value;

use super::original::Native;
use super::sources::{Runtimes, SOURCES};

const LONGEST_SLUG: usize = 40;
const WIDEST_LINE: usize = 100;
/// A text with more lines or bytes goes into a Markdown file.
const MOST_INLINE_LINES: usize = 20;
const MOST_INLINE_BYTES: usize = 2_000;

pub(super) struct Draft {
    pub(super) key: Key,
    /// The index of each original that it comes from.
    pub(super) originals: BTreeSet<usize>,
    /// The files that its text comes from.
    pub(super) from: BTreeSet<String>,
    /// The runtimes that had it, in force or not.
    pub(super) readers: Runtimes,
    pub(super) keys: Vec<(&'static str, Json)>,
    pub(super) native: Native,
    /// A skill's supporting files, by their paths inside it.
    pub(super) supporting: Vec<SourceFile>,
}

impl Draft {
    pub(super) fn path(&self) -> String {
        format!("{FOLDER}/{}.toml", self.key)
    }

    pub(super) fn get(&self, key: &str) -> Option<&Json> {
        self.keys.iter().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    /// Whether the file at `path` is one of this primitive's.
    pub(super) fn holds(&self, path: &str) -> bool {
        let rest = path.strip_prefix(&format!("{FOLDER}/{}", self.key));
        rest.is_some_and(|rest| rest.starts_with(['.', '/']))
    }

    pub(super) fn files(&self) -> impl Iterator<Item = SourceFile> {
        let supporting = self.supporting.iter().map(|file| SourceFile {
            path: format!("{FOLDER}/{}/{}", self.key, file.path).into(),
            ..file.clone()
        });
        let markdown = format!("{FOLDER}/{}.md", self.key);
        let markdown = self.long_text().map(|text| text_file(markdown, text.to_owned()));
        [text_file(self.path(), self.to_toml())].into_iter().chain(markdown).chain(supporting)
    }

    fn long_text(&self) -> Option<&str> {
        let text = self.get("text")?.as_str()?;
        (is_long(text) && !is_reserved(&self.key.id)).then_some(text)
    }

    fn to_toml(&self) -> String {
        let from = Vec::from_iter(self.from.iter().map(|file| one_line(file)));
        let mut toml = format!("# Imported from {}.\n", from.join(", "));
        let (text, others): (Vec<_>, Vec<_>) =
            self.keys.iter().partition(|(key, _)| *key == "text");
        let text = text.iter().filter(|_| self.long_text().is_none());
        others.iter().chain(text).for_each(|(key, value)| write_entry(&mut toml, key, value));
        for (runtime, keys) in self.native.iter().filter(|(_, keys)| !keys.is_empty()) {
            let _ = writeln!(toml, "\n[native.{runtime}]");
            keys.iter().for_each(|(key, value)| write_entry(&mut toml, key, value));
        }
        toml
    }
}

pub(super) fn is_long(text: &str) -> bool {
    text.lines().count() > MOST_INLINE_LINES || text.len() > MOST_INLINE_BYTES
}

/// Whether a runtime would load `<id>.md` as instructions, on a disk that ignores letter case.
pub(super) fn is_reserved(id: &str) -> bool {
    SOURCES.of_any_case(&format!("{FOLDER}/{id}.md")).is_some()
}

pub(super) fn text_file(path: impl Into<String>, text: String) -> SourceFile {
    SourceFile { path: path.into().into(), bytes: text.into_bytes().into(), is_executable: false }
}

pub(super) fn write_entry(toml: &mut String, key: &str, json: &Json) {
    let Some(value) = to_value(json) else { return };
    let written = match (&value, value.to_string()) {
        (Value::Array(items), line) if key.len() + line.len() > WIDEST_LINE => {
            let items = items.iter().map(|item| format!("    {},\n", item.to_string().trim()));
            format!("[\n{}]", String::from_iter(items))
        }
        (_, written) => written,
    };
    let _ = writeln!(toml, "{} = {written}", toml_edit::Key::new(key));
}

/// TOML has no null, so one is left out.
fn to_value(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => {
            number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?
        }
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().filter_map(to_value).collect(),
        Json::Object(entries) => {
            entries.iter().filter_map(|(key, value)| Some((key, to_value(value)?))).collect()
        }
    })
}

/// As much of a name as makes a readable id; `None` if it has no ASCII letter.
pub(super) fn slug(name: &str) -> Option<String> {
    let name = name.to_ascii_lowercase().replace(['\'', '’'], "");
    let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = String::new();
    for word in words.skip_while(|word| word.bytes().all(|byte| byte.is_ascii_digit())) {
        if !slug.is_empty() && slug.len() + word.len() >= LONGEST_SLUG {
            break;
        }
        slug.extend([
            if slug.is_empty() { "" } else { "-" },
            &word[..word.len().min(LONGEST_SLUG)],
        ]);
    }
    Some(slug).filter(|slug| !slug.is_empty())
}

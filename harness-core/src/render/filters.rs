//! The filters through which text reaches JSON, YAML and TOML, so that no template quotes by hand.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use tera::{Kwargs, State, Tera, Value};

pub(super) fn register(tera: &mut Tera) {
    tera.register_filter("json", |value: Value, _: Kwargs, _: &State| {
        serde_json::to_string(&value).map_err(tera::Error::message)
    });
    tera.register_filter("toml", |text: &str, _: Kwargs, _: &State| {
        toml_edit::Value::from(text).to_string()
    });
    tera.register_filter("yaml", |text: &str, _: Kwargs, _: &State| yaml_scalar(text));
    tera.register_filter("glob_list", |globs: Value, _: Kwargs, _: &State| {
        let globs = serde_json::to_value(&globs).and_then(serde_json::from_value::<Vec<String>>);
        globs.map(|globs| glob_list(&globs)).map_err(tera::Error::message)
    });
}

/// A native value that goes into front matter as it is spelt: `{ unquoted = "1.10" }`.
///
/// As a number, that would come out as `1.1`, and as a string it would get quotes.
#[derive(Debug)]
pub struct Unquoted;

impl Unquoted {
    const KEY: &'static str = "unquoted";

    /// The value that stands for `word`; `None` if `word` could be more than one scalar.
    pub fn of(word: &str) -> Option<Json> {
        Self::is_safe(word).then(|| Json::from_iter([(Self::KEY, word)]))
    }

    /// The word that `value` stands for, if it is such a value.
    pub fn word(value: &Json) -> Option<&str> {
        let table = value.as_object().filter(|table| table.len() == 1)?;
        table.get(Self::KEY)?.as_str().filter(|word| Self::is_safe(word))
    }

    fn is_safe(word: &str) -> bool {
        word.ends_with(|last: char| last.is_ascii_alphanumeric() || ".~".contains(last))
            && word.chars().all(|next| next.is_ascii_alphanumeric() || ".+-_:~".contains(next))
            && !word.contains("--")
    }
}

/// Formats a value as one line of YAML. Plain words stay unquoted, because some front matter
/// readers are not full YAML parsers.
pub(super) fn yaml_value(value: &Json) -> String {
    const NOT_TEXT: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_plain = |text: &str| {
        text.starts_with(char::is_alphabetic)
            && text.chars().all(|next| next.is_alphanumeric() || " ,._-/()*".contains(next))
            && !text.ends_with(' ')
            && !text.contains("--")
            && !NOT_TEXT.contains(&text.to_lowercase().as_str())
    };
    match value {
        Json::String(text) if is_plain(text) => text.clone(),
        _ => yaml_flow(value),
    }
}

fn yaml_flow(value: &Json) -> String {
    if let Some(word) = Unquoted::word(value) {
        return word.to_owned();
    }
    match value {
        Json::String(text) => yaml_scalar(text),
        Json::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(yaml_flow)).join(", "))
        }
        Json::Object(entries) => {
            let entry =
                |(key, value): (&String, _)| format!("{}: {}", yaml_scalar(key), yaml_flow(value));
            format!("{{{}}}", Vec::from_iter(entries.iter().map(entry)).join(", "))
        }
        _ => value.to_string(),
    }
}

/// Globs on one line, for a reader that splits it at every comma: `{a,b}` is spelt out.
fn glob_list(globs: &[String]) -> String {
    /// Each group of braces multiplies the globs.
    const MOST_GLOBS: usize = 1_000;
    let (mut done, mut waiting) = (Vec::new(), Vec::from_iter(globs.iter().rev().cloned()));
    while let Some(glob) = waiting.pop() {
        match innermost_group(&glob).filter(|_| done.len() + waiting.len() < MOST_GLOBS) {
            Some((before, choices, after)) => {
                waiting.extend(choices.rsplit(',').map(|choice| [before, choice, after].concat()))
            }
            None => done.push(glob),
        }
    }
    let mut seen = BTreeSet::new();
    done.retain(|glob| seen.insert(glob.clone()));
    // Replace with the `?` wildcard any character that would end the glob, line or front matter.
    let ends = |next: char| next == ',' || next.is_control();
    Vec::from_iter(done.iter().map(|glob| glob.replace(ends, "?").replace("---", "--?"))).join(",")
}

fn innermost_group(glob: &str) -> Option<(&str, &str, &str)> {
    let is_bare = |(at, _): &(usize, &str)| !glob[..*at].ends_with('\\');
    let (close, _) = glob.match_indices('}').find(is_bare)?;
    let (open, _) = glob[..close].rmatch_indices('{').find(is_bare)?;
    Some((&glob[..open], &glob[open + 1..close], &glob[close + 1..]))
}

/// A double-quoted scalar on one line.
fn yaml_scalar(text: &str) -> String {
    let mut scalar = String::from('"');
    for character in text.chars() {
        // YAML takes these for line breaks, or forbids them.
        let is_unprintable = character.is_control()
            || matches!(character, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}');
        // Front-matter readers look for the closing `---` before they parse anything.
        let would_close = character == '-' && scalar.ends_with("--");
        match character {
            '"' | '\\' => scalar.extend(['\\', character]),
            _ if is_unprintable || would_close => {
                scalar += &format!("\\u{:04X}", u32::from(character));
            }
            _ => scalar.push(character),
        }
    }
    scalar + "\""
}

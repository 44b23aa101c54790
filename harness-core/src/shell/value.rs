//! What is known of a word, or of a command's output, without running anything.

use super::location::UNKNOWN;

/// Where text comes from, in rising order of distrust.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The line itself, or an ordinary local command.
    #[default]
    Local,
    /// A search for files, such as `find`.
    Search,
    /// A decoder, such as `base64 -d`.
    Decoder,
    /// The network.
    Download,
}

/// An expanded word.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Value {
    /// The word with quoting removed; an unknown expansion keeps its source text.
    pub text: String,
    /// The word as a path, with the markers of `location`, where that differs from `text`.
    pub(super) resolved: Option<String>,
    /// The least trusted source of any part of it.
    pub origin: Origin,
    /// One bit for each of the line's reads whose text is in it.
    pub(super) sources: u64,
}

impl Value {
    /// A word that is exactly `text`.
    pub fn literal(text: impl Into<String>) -> Value {
        Value { text: text.into(), ..Value::default() }
    }

    pub(super) fn resolving_to(source: &str, resolved: impl Into<String>) -> Value {
        Value { resolved: Some(resolved.into()), ..Value::literal(source) }
    }

    pub(super) fn unknown(source: &str) -> Value {
        Value::resolving_to(source, UNKNOWN)
    }

    /// Whether the line alone decides all of it.
    pub fn is_known(&self) -> bool {
        self.resolved.as_ref().is_none_or(|resolved| !resolved.contains(UNKNOWN))
    }

    pub(super) fn path(&self) -> &str {
        self.resolved.as_deref().unwrap_or(&self.text)
    }

    pub(super) fn size(&self) -> usize {
        self.text.len() + self.resolved.as_ref().map_or(0, String::len)
    }

    pub(super) fn push_str(&mut self, text: &str) {
        self.text.push_str(text);
        if let Some(resolved) = &mut self.resolved {
            resolved.push_str(text);
        }
    }

    pub(super) fn push(&mut self, other: &Value) {
        if other.resolved.is_some() || self.resolved.is_some() {
            self.resolved.get_or_insert_with(|| self.text.clone()).push_str(other.path());
        }
        self.text.push_str(&other.text);
        self.origin = self.origin.max(other.origin);
        self.sources |= other.sources;
    }

    /// The value from byte `offset` of its text on, such as the `x` of `of=x`.
    pub fn tail(&self, offset: usize) -> Value {
        let (head, text) = self.text.split_at_checked(offset).unwrap_or_default();
        let resolved = self.resolved.as_ref().map(|resolved| resolved.strip_prefix(head));
        let resolved = resolved.map(|tail| tail.unwrap_or(UNKNOWN).to_owned());
        Value { text: text.to_owned(), resolved, ..*self }
    }

    pub(super) fn joined(values: &[Value]) -> Value {
        let mut joined = Value::default();
        for (index, value) in values.iter().enumerate() {
            joined.push_str(if index == 0 { "" } else { " " });
            joined.push(value);
        }
        joined
    }
}

/// What flows through a pipe or into a file.
#[derive(Debug, Clone, Default)]
pub struct Stream {
    /// The parts that the line shows.
    pub value: Value,
    /// Some of it comes from a program or file whose output the line does not show.
    pub(super) is_partial: bool,
    /// The real text may differ from what is shown, as the output of a branch or of `cat -n` does.
    pub(super) is_approximate: bool,
}

impl Stream {
    pub(super) fn shown(value: Value) -> Stream {
        Stream { value, is_partial: false, is_approximate: false }
    }

    pub(super) fn hidden(origin: Origin) -> Stream {
        Stream {
            value: Value { origin, ..Value::unknown("") },
            is_partial: true,
            is_approximate: false,
        }
    }

    /// The text, unless the line shows none of it.
    pub fn text(&self) -> Option<&str> {
        (!self.is_partial || !self.value.text.is_empty()).then_some(&self.value.text)
    }

    /// The text, if the line shows it byte for byte.
    pub(super) fn exact_text(&self) -> Option<&str> {
        let is_exact = !self.is_partial && !self.is_approximate && self.value.resolved.is_none();
        is_exact.then_some(&self.value.text)
    }

    /// The same stream, which is not exact if `is_approximate` and it has any text.
    pub(super) fn approximate_if(mut self, is_approximate: bool) -> Stream {
        self.is_approximate |= is_approximate && !self.value.text.is_empty();
        self
    }

    /// Whether any of it is not shown: another program's output, or an expansion.
    pub(super) fn hides_text(&self) -> bool {
        self.is_partial || !self.value.is_known()
    }

    pub(super) fn append(&mut self, other: Stream) {
        self.is_partial |= other.is_partial;
        self.is_approximate |= other.is_approximate;
        if self.value == Value::default() {
            self.value = other.value;
        } else {
            self.value.push(&other.value);
        }
    }
}

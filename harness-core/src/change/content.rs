//! What a path holds at one moment.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use crate::keyword::keywords;
use crate::text::decode_lossy;

/// What a path holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    /// Nothing is there.
    Absent,
    /// A text file.
    Text(Text),
    /// Something whose text no rule can read.
    Opaque(Opacity),
    /// The event does not show it.
    Unknown,
}

keywords! {
    /// Why no rule can read a file's text.
    pub enum Opacity {
        /// It holds a NUL.
        Binary = "binary",
        /// It is larger than [`Content::LARGEST`].
        Huge = "too large",
        /// It is a symbolic link.
        Link = "a link",
        /// It is a submodule, or another repository inside this one.
        Repository = "a repository of its own",
        /// It is a pipe or a device, or may not be opened.
        Unreadable = "unreadable",
    }
}

impl Content {
    /// The size in bytes above which a file is not read.
    pub const LARGEST: usize = 8 << 20;

    /// A file that holds `text`.
    pub fn text(text: impl Into<String>) -> Content {
        Content::Text(Text::new(text.into()))
    }

    /// A file that holds `bytes`. Those that are not UTF-8 stand as U+FFFD, so the rest is still judged.
    ///
    /// ```
    /// use harness_core::change::{Content, Opacity};
    ///
    /// assert_eq!(Content::of(b"caf\xE9\r\n"), Content::text("caf\u{FFFD}\n"));
    /// assert_eq!(Content::of(b"\x89PNG\0"), Content::Opaque(Opacity::Binary));
    /// ```
    pub fn of(bytes: &[u8]) -> Content {
        /// Git looks this far for a NUL.
        const SNIFFED: usize = 8000;
        if bytes.len() > Content::LARGEST {
            return Content::Opaque(Opacity::Huge);
        }
        match decode_lossy(bytes) {
            text if text.as_bytes()[..text.len().min(SNIFFED)].contains(&0) => {
                Content::Opaque(Opacity::Binary)
            }
            text => Content::text(text),
        }
    }

    /// Its text, which is empty where there is no file.
    pub fn as_text(&self) -> Option<&Text> {
        static EMPTY: OnceLock<Text> = OnceLock::new();
        match self {
            Content::Absent => Some(EMPTY.get_or_init(Text::default)),
            Content::Text(text) => Some(text),
            Content::Opaque(_) | Content::Unknown => None,
        }
    }

    /// Whether the two are known to be the same.
    pub fn is_same_as(&self, other: &Content) -> bool {
        self.as_text().is_some() && self == other
    }
}

/// A file's text, with `\n` line ends. Cloning it is cheap.
#[derive(Debug, Clone, Default)]
pub struct Text(Arc<Indexed>);

#[derive(Debug, Default)]
struct Indexed {
    text: String,
    /// Where each line starts, and then where the text ends.
    starts: OnceLock<Vec<usize>>,
    lower_case: OnceLock<String>,
}

impl Text {
    pub(crate) fn new(text: String) -> Text {
        Text(Arc::new(Indexed { text, ..Indexed::default() }))
    }

    pub(crate) fn line_count(&self) -> usize {
        self.starts().len() - 1
    }

    /// The line at `index`, with its line end.
    pub(crate) fn line(&self, index: usize) -> &str {
        &self[self.bytes_of(index..index + 1)]
    }

    /// The bytes of those of `lines` that it has.
    pub(crate) fn bytes_of(&self, lines: Range<usize>) -> Range<usize> {
        let start_of = |line: usize| self.starts()[line.min(self.line_count())];
        start_of(lines.start)..start_of(lines.end)
    }

    /// The index of the line that holds the byte at `offset`.
    pub(crate) fn line_at(&self, offset: usize) -> usize {
        self.starts().partition_point(|start| *start <= offset) - 1
    }

    /// The text with its ASCII letters in lower case, so that every offset holds for both.
    pub(crate) fn lower_case(&self) -> &str {
        self.0.lower_case.get_or_init(|| self.to_ascii_lowercase())
    }

    fn starts(&self) -> &[usize] {
        self.0.starts.get_or_init(|| {
            let ends = self.split_inclusive('\n').scan(0, |end, line| {
                *end += line.len();
                Some(*end)
            });
            [0].into_iter().chain(ends).collect()
        })
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.text
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        **self == **other
    }
}

impl Eq for Text {}

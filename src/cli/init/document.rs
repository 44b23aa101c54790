//! A TOML file that `init` adds to, keeping its comments and line ends.

use std::fs;
use std::path::Path;

use harness_core::install::Change;
use harness_core::source::SourceFile;
use toml_edit::{DocumentMut, TomlError};

use super::write;
use crate::cli::report::Failure;

pub(super) struct Document {
    path: String,
    before: Option<String>,
    pub(super) toml: DocumentMut,
}

impl Document {
    /// `None` if there is no such file.
    pub(super) fn read(root: &Path, path: &str) -> Result<Option<Document>, Failure> {
        let Some(text) = SourceFile::read_text(root, path)? else { return Ok(None) };
        Document::new(path, &text).map(|it| Some(Document { before: Some(text), ..it }))
    }

    /// A file that is not there yet.
    pub(super) fn new(path: &str, text: &str) -> Result<Document, Failure> {
        let empty = Document { path: path.to_owned(), before: None, toml: DocumentMut::new() };
        let toml = text.parse().map_err(|it: TomlError| empty.invalid(it.message().trim_end()))?;
        Ok(Document { toml, ..empty })
    }

    pub(super) fn invalid(&self, cause: &str) -> Failure {
        Failure::new(
            format!("{} is not valid: {cause}", self.path),
            "repair it, or pass `--no-cargo`",
        )
    }

    /// `None` if it is as it was.
    pub(super) fn change(&self, root: &Path) -> Option<Change> {
        let text = Some(self.toml.to_string()).filter(|it| Some(it) != self.before.as_ref())?;
        let had_crlf = fs::read(root.join(&self.path)).is_ok_and(|bytes| bytes.contains(&b'\r'));
        Some(write(root, &self.path, if had_crlf { text.replace('\n', "\r\n") } else { text }))
    }
}

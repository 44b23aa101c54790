//! The files that an editing tool changes, however it names its arguments.

use harness_core::event::Write;

use super::payload::Fields;
use super::{MAX_PATH, check_write_count};
use crate::port::Rejection;

/// One runtime's names for the arguments of its editing tools.
pub(crate) struct Editing {
    /// Those that hold the file.
    pub(crate) paths: &'static [&'static str],
    /// Those that hold new text.
    pub(crate) contents: &'static [&'static str],
    /// The one that lists several edits.
    pub(crate) list: &'static str,
}

impl Editing {
    /// One write for each edit in the list, or for the call itself if it has none.
    pub(crate) fn writes(&self, arguments: Fields) -> Result<Vec<Write>, Rejection> {
        let shared_path = self.path(arguments)?;
        let write = |edit: Fields| {
            let path = self.path(edit)?.or_else(|| shared_path.clone());
            Ok(Write { path, content: edit.any_text(self.contents)?.map(str::to_owned) })
        };
        let edits = arguments.list(self.list)?;
        check_write_count(edits.len())?;
        match edits {
            [] => Ok(vec![write(arguments)?]),
            edits => edits.iter().map(|edit| write(Fields::of(edit, self.list)?)).collect(),
        }
    }

    pub(crate) fn deletion(&self, arguments: Fields) -> Result<Vec<Write>, Rejection> {
        Ok(vec![Write { path: self.path(arguments)?, content: Some(String::new()) }])
    }

    fn path(&self, arguments: Fields) -> Result<Option<String>, Rejection> {
        let spellings = self.paths.iter().filter_map(|name| arguments.text(name).transpose());
        match spellings.collect::<Result<Vec<_>, _>>()?[..] {
            [] => Ok(None),
            [first, ref others @ ..] if others.iter().any(|other| *other != first) => {
                Err(Rejection::AmbiguousPath("two arguments name different files"))
            }
            [first, ..] if first.len() > MAX_PATH => {
                Err(Rejection::AmbiguousPath("it is too long"))
            }
            [first, ..] => Ok(Some(first.to_owned())),
        }
    }
}

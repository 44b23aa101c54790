//! The files that an editing tool changes, however it names its arguments.

use std::collections::HashSet;

use harness_core::event::{Action, Call, Edit, Step, Write};
use serde_json::Value as Json;

use super::payload::Fields;
use super::{MAX_PATH, check_write_count};
use crate::port::Rejection;

/// The arguments that hold a file's whole text, in any runtime.
const WHOLE: [&str; 3] = ["content", "contents", "file_text"];
/// Those that hold the text to replace, and its replacement.
const OLD: [&str; 3] = ["old_string", "old_str", "oldString"];
const NEW: [&str; 3] = ["new_string", "new_str", "newString"];
/// The switches that replace every occurrence.
const EVERYWHERE: [&str; 3] = ["replace_all", "replaceAll", "allow_multiple"];

/// What an editing call does.
#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) writes: Vec<Write>,
    pub(crate) steps: Vec<Step>,
}

impl Changes {
    pub(crate) fn into_call(self, tool: String, input: Json) -> Call {
        let mut call = Call::new(tool, input, Action::Edit, self.writes);
        call.steps = self.steps;
        call
    }
}

/// One runtime's names for the arguments of its editing tools.
pub(crate) struct Editing {
    /// The arguments that hold the file's path.
    pub(crate) paths: &'static [&'static str],
    /// The arguments that hold new text.
    pub(crate) contents: &'static [&'static str],
    /// The argument that lists several edits.
    pub(crate) list: &'static str,
}

impl Editing {
    /// One write for each new text, in the call itself and in its list of edits.
    ///
    /// Clients pass on arguments that the tool ignores, so every text is checked: a decoy must not hide the real one.
    /// A file with such a decoy gets no steps.
    pub(crate) fn changes(&self, arguments: Fields) -> Result<Changes, Rejection> {
        let shared_path = self.path(arguments)?;
        let edits = arguments.list(self.list)?;
        check_write_count(edits.len())?;
        let (mut changes, mut unclear) = (Changes::default(), HashSet::new());
        let mut add = |edit: Fields, path: Option<String>| {
            match self.edit(edit) {
                Some(edit) => changes.steps.extend(path.clone().map(|path| Step { path, edit })),
                None => unclear.extend(path.clone()),
            }
            self.texts(edit, path).map(|writes| changes.writes.extend(writes))
        };
        if edits.is_empty() || self.has_text(arguments) {
            add(arguments, shared_path.clone())?;
        }
        for edit in edits {
            let edit = Fields::of(edit, self.list)?;
            add(edit, self.path(edit)?.or_else(|| shared_path.clone()))?;
        }
        // A tool reads either its list or the arguments beside it.
        let has_both = !edits.is_empty()
            && (self.has_text(arguments) || given(arguments, &OLD).next().is_some());
        changes.steps.retain(|step| !has_both && !unclear.contains(&step.path));
        Ok(changes)
    }

    /// What one edit does, if its arguments can be read in only one way.
    fn edit(&self, edit: Fields) -> Option<Edit> {
        let is_set = |name: &str, test: fn(&Json) -> bool| edit.0.get(name).is_some_and(test);
        let texts = Vec::from_iter(given(edit, self.contents));
        match (&texts[..], &Vec::from_iter(given(edit, &OLD))[..]) {
            _ if is_set("insert_line", Json::is_number) => None,
            ([(name, text)], []) if WHOLE.contains(name) => Some(Edit::Set((*text).into())),
            ([(name, new)], [(_, old)]) if NEW.contains(name) => Some(Edit::Replace {
                old: (*old).into(),
                new: (*new).into(),
                is_everywhere: EVERYWHERE.iter().any(|name| is_set(name, |it| *it == true))
                    || is_set("expected_replacements", |count| count.as_u64() > Some(1)),
            }),
            // It is a notebook's cell, or a sketch from which another model makes the edit.
            ([(name, _)], []) if !NEW.contains(name) => Some(Edit::Hidden),
            _ => None,
        }
    }

    pub(crate) fn has_text(&self, edit: Fields) -> bool {
        self.contents.iter().any(|name| edit.0.get(*name).is_some_and(|text| !text.is_null()))
    }

    pub(crate) fn deletion(&self, arguments: Fields) -> Result<Changes, Rejection> {
        let path = self.path(arguments)?;
        let steps = Vec::from_iter(path.as_ref().map(|path| Step::new(path, Edit::Delete)));
        Ok(Changes { writes: vec![Write { path, content: Some(String::new()) }], steps })
    }

    fn texts(&self, edit: Fields, path: Option<String>) -> Result<Vec<Write>, Rejection> {
        if !self.has_text(edit) {
            return Ok(vec![Write { path, content: None }]);
        }
        let texts = self.contents.iter().filter_map(|name| edit.text(name).transpose());
        texts.map(|text| Ok(Write { path: path.clone(), content: Some(text?.into()) })).collect()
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

/// Each of `names` that is given a text, with that text.
fn given<'a>(edit: Fields<'a>, names: &'a [&'a str]) -> impl Iterator<Item = (&'a str, &'a str)> {
    names.iter().filter_map(move |name| Some((*name, edit.0.get(*name)?.as_str()?)))
}

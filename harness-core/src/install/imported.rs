//! Records the files that `harness import` read, so that the next build can back them up and
//! replace them without asking.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Action, Planner, kept};
use crate::document::Header;
use crate::event::path::slashed;
use crate::finding::{Finding, Lint, Span};
use crate::source::{SourceFile, is_contained};

const VERSION: u32 = 1;

/// Each file's [fingerprint](Imported::fingerprint), by its path. A file that has changed since the
/// import is treated as hand-written.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    version: u32,
    /// Files and links that the generated files replace.
    pub replaced: BTreeMap<String, String>,
    /// Files that no runtime reads, and that stay where they are.
    pub copied: BTreeMap<String, String>,
}

impl Default for Imported {
    fn default() -> Imported {
        Imported { version: VERSION, replaced: BTreeMap::new(), copied: BTreeMap::new() }
    }
}

impl Imported {
    /// Where the record lies in a project.
    pub const FILE: &'static str = ".harness/imported.json";

    /// Reads the record; an empty one if there is no such file.
    pub fn parse(file: Option<SourceFile>) -> Result<Imported, Finding> {
        let Some(file) = file else { return Ok(Imported::default()) };
        let invalid = |line, message: String, help| {
            Finding::new(Lint::InvalidSyntax, &Span::at(Self::FILE, line, 1), message, help)
        };
        let text = file.text(Self::FILE)?;
        // The rest of a newer record can have any shape.
        if serde_json::from_str(&text).is_ok_and(|Header { version }| version > VERSION) {
            return Err(invalid(1, "a newer `harness` wrote this".to_owned(), "upgrade `harness`"));
        }
        serde_json::from_str(&text)
            .map_err(|error| invalid(error.line(), error.to_string(), "repair or delete it"))
    }

    /// The text of the record.
    pub fn to_text(&self) -> String {
        format!("{}\n", serde_json::to_string_pretty(self).expect("strings always serialise"))
    }

    /// A file's digest, or where a link leads; `None` if `path` is neither.
    pub fn fingerprint(root: &Path, path: &str) -> Option<String> {
        match fs::read_link(root.join(path)) {
            Ok(target) => Some(format!("-> {}", slashed(&target))),
            Err(_) => Some(SourceFile::read(root, path).ok()??.digest()),
        }
    }
}

impl Planner<'_> {
    /// Moves each imported file that is unchanged since the import to a backup.
    pub(super) fn back_up_imported(&mut self) {
        // The record may come from a cloned repository, so its paths are untrusted.
        for (path, taken) in self.before.imported.iter().filter(|(path, _)| is_contained(path)) {
            let recorded = self.before.files.get(path);
            if Imported::fingerprint(self.root, path).as_ref() != Some(taken) {
                continue;
            }
            // What was generated in its place can be the same text.
            let is_generated = recorded.is_some()
                && !self.is_link(path)
                && SourceFile::read(self.root, path)
                    .is_ok_and(|live| live.is_some_and(|live| self.is_ours(path, &live.bytes)));
            if is_generated {
                continue;
            }
            let backup_folder = if recorded.is_some() { kept::EDITS } else { kept::ORIGINALS };
            if !self.is_vacated(path)
                && self.stays_inside(path)
                && let Some(to) = self.backup_path(backup_folder, path)
            {
                self.change(path, Action::MoveTo(to));
                self.vacated.insert(path.clone());
            }
        }
    }

    /// Whether `path`, or a link above it, is gone by the time that anything is written.
    pub(super) fn is_vacated(&self, path: &str) -> bool {
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        ends.into_iter().any(|end| self.vacated.contains(&path[..end]))
    }
}

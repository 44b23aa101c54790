//! Spares the code in a generated file, where a person's edit can look just like a formatter's.

use super::files::{has_conflict, section_gist};
use super::{Action, Planner, kept};
use crate::gist::{code_in, sections};
use crate::source::{SourceFile, content_digest};
use crate::text::decode_lossy;

impl Planner<'_> {
    /// `wanted`, with `live`'s version of each section whose code was changed there, and not in its source.
    pub(super) fn with_code_of(&self, live: &SourceFile, wanted: Vec<u8>) -> Vec<u8> {
        let path = &*live.path;
        if !self.gathering.contains(path) {
            return wanted;
        }
        let live_text = decode_lossy(&live.bytes);
        let mut changed = sections(&live_text);
        changed.retain(|it| !self.wrote_section(it) && !code_in(path, it).is_empty());
        if changed.is_empty() {
            return wanted;
        }
        let changed = Vec::from_iter(changed.into_iter().map(|it| (section_gist(it), it)));
        let wanted_text = decode_lossy(&wanted);
        let mut spared = wanted_text.clone();
        for section in sections(&wanted_text).into_iter().filter(|it| self.wrote_section(it)) {
            let gist = section_gist(section);
            if let Some((_, theirs)) = changed.iter().find(|(other, _)| *other == gist) {
                spared = spared.replacen(section, theirs, 1);
            }
        }
        spared.into_bytes()
    }

    /// Keeps a copy of `live` if it has code that we did not write, and that `next` lacks. Returns
    /// whether it can now give way.
    pub(super) fn keep_changed_code(&mut self, live: &SourceFile, next: &[u8]) -> bool {
        let (path, text) = (&*live.path, decode_lossy(&live.bytes));
        let digests = self.before.files.get(path).map_or(&[][..], Vec::as_slice);
        // Git has each side of a conflict.
        if !self.is_project || digests.contains(&live.digest()) || has_conflict(&text, next) {
            return true;
        }
        let staying = code_in(path, &decode_lossy(next));
        let parts = if digests.is_empty() && self.before.files.contains_key(path) {
            sections(&text)
        } else {
            vec![text.as_str()]
        };
        let changed = parts.into_iter().filter(|part| !self.wrote_section(part));
        let would_lose_code =
            changed.flat_map(|part| code_in(path, part)).any(|code| !staying.contains(&code));
        if !would_lose_code {
            return true;
        }
        let Some(copy) = self.backup_path(kept::EDITS, path) else { return false };
        self.change(&copy, Action::write(live.bytes.to_vec(), true));
        let note = format!("a person or a formatter changed code in {path}, so {copy} keeps it");
        self.plan.notes.push(note);
        true
    }

    /// Whether an earlier run wrote `section`, to the letter.
    pub(super) fn wrote_section(&self, section: &str) -> bool {
        self.before.sections.contains_key(&content_digest(section.as_bytes()))
    }
}

/// Whether two versions of the file at `path` have the same code, to the letter.
pub(super) fn have_same_code(path: &str, left: &[u8], right: &[u8]) -> bool {
    code_in(path, &decode_lossy(left)) == code_in(path, &decode_lossy(right))
}

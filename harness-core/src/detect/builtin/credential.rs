//! Detects credentials entering a repository or a transcript. These detectors block calls, so an
//! uncertain case does not count as a hit.

use std::ops::Range;

use super::{Builtin, EventKind, Verdict, git};
use crate::change::{Content, FileInChange, Opacity, Search, Side, Text};
use crate::event::{Event, Read};
use crate::secret::{self, Privacy, is_environment_file, privacy};

pub(super) const SECRET_TEXT: Builtin = Builtin {
    name: "secret-text",
    kind: EventKind::Write,
    triggers: &[],
    // It is judged a file at a time, by `secret_lines`.
    test: |_, _| Verdict::Unknown,
    notes: None,
};

pub(super) const SECRET_FILE_STAGED: Builtin = Builtin {
    name: "secret-file-staged",
    kind: EventKind::Shell,
    triggers: &["git"],
    test: |event, _| stages(event, Privacy::Certain).into(),
    notes: None,
};

pub(super) const PRIVATE_FILE_STAGED: Builtin = Builtin {
    name: "private-file-staged",
    test: |event, _| stages(event, Privacy::Likely).into(),
    ..SECRET_FILE_STAGED
};

pub(super) const PRIVATE_FILE_PRINTED: Builtin = Builtin {
    name: "private-file-printed",
    kind: EventKind::Read,
    triggers: &[],
    test: |event, _| Verdict::any(event.reads().iter().map(prints_private_file)),
    notes: None,
};

/// The indexes of the lines on which the change brings in a credential; `None` if its text is unknown.
pub(in crate::detect) fn secret_lines(changed: FileInChange) -> Option<Vec<usize>> {
    let file = changed.file();
    // Every picture would otherwise be reported as a file that this rule cannot read.
    let has_no_text = matches!(
        file.after(),
        Content::Absent | Content::Opaque(Opacity::Binary | Opacity::Link | Opacity::Repository)
    );
    if is_environment_file(file.path()) || has_no_text && !file.is_partial() {
        return Some(Vec::new());
    }
    changed.matches_only_in(Side::After, &Credentials)
}

struct Credentials;

impl Search for Credentials {
    /// A key's header, or the name that a value is assigned to, may be on a line before it.
    fn reach(&self) -> Option<usize> {
        Some(2)
    }

    fn find_in(&self, text: &Text, bytes: Range<usize>) -> Vec<Range<usize>> {
        let found = secret::find(&text[bytes.clone()]).into_iter();
        found.map(|it| it.range.start + bytes.start..it.range.end + bytes.start).collect()
    }
}

fn stages(event: &Event, level: Privacy) -> bool {
    git(event, &["add", "stage"])
        .filter(|command| !command.has_any_flag(&["-n", "--dry-run"]))
        .flat_map(|command| command.operands().skip(1))
        .filter(|path| ![":!", ":^", ":(exclude"].iter().any(|magic| path.starts_with(magic)))
        .any(|path| privacy(path) == level)
}

fn prints_private_file(read: &Read) -> Verdict {
    let is_private = |_| read.names().any(|name| privacy(&name) > Privacy::Ordinary);
    Verdict::from(read.is_printed).and(|| Verdict::of(read.path.as_ref(), is_private))
}

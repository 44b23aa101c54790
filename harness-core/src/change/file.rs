//! One file, before and after.

use std::sync::OnceLock;

use super::content::{Content, Opacity, Text};
use super::diff::{self, Hunk};
use crate::keyword::keywords;

/// One file, before and after.
#[derive(Debug, Clone)]
pub struct FileChange {
    path: String,
    before: Content,
    after: Content,
    /// What a call takes away and puts there, where it does not show the whole file.
    fragments: Option<[Text; 2]>,
    /// Whether the new fragment may only write again what the file holds.
    pub(super) may_carry: bool,
    /// The author made the file, though `before` may hold what others have since added to it.
    is_added: bool,
    is_undone: bool,
    is_by_hand: bool,
    hunks: OnceLock<Vec<Hunk>>,
}

keywords! {
    /// What happened to a file. A move deletes one and adds another.
    pub enum ChangeKind {
        /// It was not there before.
        Add = "add",
        /// It holds something else.
        Modify = "modify",
        /// It is no longer there.
        Delete = "delete",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Before,
    After,
}

impl FileChange {
    /// The file at `path`, which is relative to the project if it lies there, and empty if it is unknown.
    pub fn new(path: impl Into<String>, before: Content, after: Content) -> FileChange {
        FileChange {
            path: path.into(),
            is_undone: before.is_same_as(&after),
            is_added: before == Content::Absent,
            before,
            after,
            fragments: None,
            may_carry: false,
            is_by_hand: false,
            hunks: OnceLock::new(),
        }
    }

    /// The file as a call is about to write it. Writing what it holds already is a write all the same.
    pub(crate) fn predicted(
        path: String,
        before: Content,
        after: Content,
        fragments: Option<[String; 2]>,
        may_carry: bool,
    ) -> FileChange {
        let fragments = fragments.map(|texts| texts.map(Text::new));
        FileChange {
            fragments,
            may_carry,
            is_undone: false,
            ..FileChange::new(path, before, after)
        }
        .by_hand(true)
    }

    /// Says whether the agent wrote it itself, and not a generator or a package manager.
    #[must_use]
    pub fn by_hand(self, is_by_hand: bool) -> FileChange {
        FileChange { is_by_hand, ..self }
    }

    /// Says that the author made the file, if `is_added`, whatever others have since added to it.
    #[must_use]
    pub fn added(self, is_added: bool) -> FileChange {
        let is_undone = self.is_undone || is_added && self.after == Content::Absent;
        FileChange { is_added: self.is_added || is_added, is_undone, ..self }
    }

    /// Its path.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What it held without its author's changes.
    pub fn before(&self) -> &Content {
        &self.before
    }

    /// What it holds now, or will.
    pub fn after(&self) -> &Content {
        &self.after
    }

    /// Whether it is back as it was.
    pub fn is_undone(&self) -> bool {
        self.is_undone
    }

    /// Whether the agent wrote it itself, and not a generator or a package manager.
    pub fn is_by_hand(&self) -> bool {
        self.is_by_hand
    }

    /// What happened to it; `None` if nothing did, or if that cannot be told.
    pub fn kind(&self) -> Option<ChangeKind> {
        let differs = self.fragments.as_ref().is_some_and(|[old, new]| old != new);
        match (&self.before, &self.after) {
            (before, after) if self.is_undone || before.is_same_as(after) => None,
            (_, Content::Absent) => Some(ChangeKind::Delete),
            _ if self.is_added => Some(ChangeKind::Add),
            (_, Content::Unknown) if !differs => None,
            // Only a file that is there has text to replace.
            (Content::Unknown, _)
                if self.fragments.as_ref().is_some_and(|[old, _]| old.is_empty()) =>
            {
                None
            }
            _ => Some(ChangeKind::Modify),
        }
    }

    /// Why no rule can read its text, before or after.
    pub fn opacity(&self) -> Option<Opacity> {
        [&self.after, &self.before].into_iter().find_map(|content| match content {
            Content::Opaque(opacity) => Some(*opacity),
            _ => None,
        })
    }

    /// The lines that it loses and those that it gains, trimmed. Moved lines are among them.
    pub fn lost_and_gained(&self) -> [Vec<&str>; 2] {
        [Side::Before, Side::After].map(|side| {
            let line = |index| Some(self.texts()?[side as usize].line(index).trim());
            self.changed_lines(side).filter_map(line).collect()
        })
    }

    pub(super) fn then(&self, next: &FileChange) -> FileChange {
        if self.is_undone || self.before == Content::Unknown {
            return next.clone();
        }
        let whole = FileChange::new(&next.path, self.before.clone(), next.after.clone());
        let whole = whole.added(self.is_added).by_hand(next.is_by_hand);
        FileChange { fragments: next.fragments.clone(), may_carry: next.may_carry, ..whole }
    }

    /// Whether only parts of it are known, whose lines have no numbers.
    pub(crate) fn is_partial(&self) -> bool {
        self.fragments.is_some()
    }

    /// The two texts to compare.
    pub(crate) fn texts(&self) -> Option<[&Text; 2]> {
        match &self.fragments {
            Some(fragments) => Some(fragments.each_ref()),
            None => Some([self.before.as_text()?, self.after.as_text()?]),
        }
    }

    pub(super) fn hunks(&self) -> &[Hunk] {
        self.hunks.get_or_init(|| {
            self.texts().map(|[old, new]| diff::hunks(old, new)).unwrap_or_default()
        })
    }

    pub(super) fn changed_lines(&self, side: Side) -> impl Iterator<Item = usize> {
        self.hunks().iter().flat_map(move |hunk| hunk[side as usize].clone())
    }
}

impl Side {
    pub(super) fn other(self) -> Side {
        if self == Side::Before { Side::After } else { Side::Before }
    }
}

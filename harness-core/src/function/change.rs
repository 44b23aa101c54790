//! Files before and after, as a rule's function sees them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::Violation;
use crate::change::{self, ChangeKind, Content, FileInChange, Side};

/// All the files that a session, a working tree or a commit changed.
///
/// ```
/// # use harness_core::function::{Change, FileChange};
/// let change = Change::from_iter([FileChange::deleted("a.rs", "one\n"), FileChange::added("b.rs", "one\ntwo\n")]);
/// // The first line only moved.
/// assert!(change.file("b.rs").unwrap().new_lines().eq([(2, "two")]));
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Change(Vec<FileChange>);

/// One file before and after, whatever wrote it. *Before* is the file without the session's own changes.
///
/// ```
/// # use harness_core::function::FileChange;
/// let file = FileChange::modified("src/lib.rs", "run();\nstop();\n", "  run();\ndbg!(x);\n");
/// assert!(file.new_lines().eq([(2, "dbg!(x);")]));
/// assert!(file.removed_lines().eq([(2, "stop();")]));
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileChange {
    path: String,
    kind: Option<ChangeKind>,
    before: Option<String>,
    after: Option<String>,
    /// What a call takes away and puts there, where the whole file is unknown. Line numbers are then theirs.
    fragments: Option<[String; 2]>,
    removed: Vec<usize>,
    new: Vec<usize>,
    moved_here: Vec<usize>,
}

impl Change {
    /// Its files.
    pub fn files(&self) -> impl Iterator<Item = &FileChange> {
        self.0.iter()
    }

    /// The file at `path`, if it changed.
    pub fn file(&self, path: &str) -> Option<&FileChange> {
        self.files().find(|file| file.path == path)
    }

    /// Without the files that are unnamed, back as they were, or not known to change.
    pub(crate) fn of(change: &change::Change) -> Change {
        let files = change.each().filter(|it| !it.path().is_empty() && !it.file().is_undone());
        let has_changed =
            |it: &FileChange| it.kind.is_some() || !it.new.is_empty() || !it.removed.is_empty();
        Change(files.map(FileChange::of).filter(has_changed).collect())
    }
}

impl FromIterator<FileChange> for Change {
    fn from_iter<T: IntoIterator<Item = FileChange>>(files: T) -> Change {
        let files = files.into_iter().map(|it| between(&it.path, it.before(), it.after()));
        Change::of(&files.collect())
    }
}

impl FileChange {
    /// A new file, for a test.
    pub fn added(path: &str, text: &str) -> FileChange {
        FileChange::alone(between(path, None, Some(text)))
    }

    /// A file that comes to hold something else, for a test.
    pub fn modified(path: &str, before: &str, after: &str) -> FileChange {
        FileChange::alone(between(path, Some(before), Some(after)))
    }

    /// A file that is deleted, for a test.
    pub fn deleted(path: &str, text: &str) -> FileChange {
        FileChange::alone(between(path, Some(text), None))
    }

    /// Its path: relative to the project if inside it, with forward slashes.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether it was not there before. A move deletes one file and adds another.
    pub fn is_added(&self) -> bool {
        self.kind == Some(ChangeKind::Add)
    }

    /// Whether it is no longer there.
    pub fn is_deleted(&self) -> bool {
        self.kind == Some(ChangeKind::Delete)
    }

    /// Its whole text before, with `\n` line ends; `None` if it was absent or no text, or is unknown, as in a transcript.
    pub fn before(&self) -> Option<&str> {
        self.before.as_deref()
    }

    /// Its whole text after; `None` if it is deleted or no text, or is unknown, as for an edit in a transcript.
    pub fn after(&self) -> Option<&str> {
        self.after.as_deref()
    }

    /// The number and text of each line that is new: not there before, not moved, and not only spaced or wrapped anew.
    pub fn new_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        numbered(self.texts()[1], &self.new)
    }

    /// The same for each line that is gone, with the number that it had.
    pub fn removed_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        numbered(self.texts()[0], &self.removed)
    }

    /// Runs `check` on the text before and after, and returns the violations that the change brings in.
    ///
    /// An old violation is left out though its line moved or was edited around it. One that the change causes on
    /// an untouched line counts. `check` returns `None` for a text that it cannot read: if that is the text before,
    /// only violations on new lines count.
    ///
    /// ```
    /// # use harness_core::function::{FileChange, Violation};
    /// fn long_lines(text: &str) -> Option<Vec<Violation>> {
    ///     let long = (1..).zip(text.lines()).filter(|(_, line)| line.len() > 10);
    ///     Some(long.map(|(number, _)| Violation::new("too long").at_line(number)).collect())
    /// }
    ///
    /// let file = FileChange::modified("a.txt", "an old long line\n", "some new words\nan old long line\n");
    /// assert_eq!(file.new_violations(long_lines), [Violation::new("too long").at_line(1)]);
    /// ```
    pub fn new_violations(&self, check: impl Fn(&str) -> Option<Vec<Violation>>) -> Vec<Violation> {
        let [before, after] = self.texts();
        let mut found =
            if self.is_deleted() { Vec::new() } else { check(after).unwrap_or_default() };
        let is_among = |lines: &[usize], it: &Violation| {
            it.line().is_some_and(|line| lines.binary_search(&line).is_ok())
        };
        let mut old = match self.is_added() || found.is_empty() {
            true => Vec::new(),
            false => match check(before) {
                Some(old) => old,
                None => return found.into_iter().filter(|it| is_among(&self.new, it)).collect(),
            },
        };
        let [before, after] = [before, after].map(|text| Vec::from_iter(text.lines()));
        // Each old violation excuses one of its like, and the closest likeness chooses first.
        let mut excuse = |is_like: &dyn Fn(&Violation, &Violation) -> bool| {
            found.retain(|now| {
                let same =
                    old.iter().position(|it| it.message() == now.message() && is_like(it, now));
                same.map(|index| old.remove(index)).is_none()
            });
        };
        let lines =
            |old: &Violation, now: &Violation| (line_of(old, &before), line_of(now, &after));
        excuse(&|old, now| {
            let (was, is) = lines(old, now);
            !is_among(&self.new, now) && was.trim() == is.trim()
        });
        excuse(&|old, now| {
            let (was, is) = lines(old, now);
            match is_among(&self.new, now) {
                true => is_among(&self.removed, old) && share_half_their_words(was, is),
                false => !is_among(&self.removed, old) && !is_among(&self.moved_here, now),
            }
        });
        found.retain(|it| !is_among(&self.moved_here, it));
        found
    }

    fn alone(file: change::FileChange) -> FileChange {
        let change = change::Change::from_iter([file]);
        change.each().map(FileChange::of).next().expect("the change has one file")
    }

    fn of(changed: FileInChange) -> FileChange {
        let file = changed.file();
        let text = |content: &Content| match content {
            Content::Text(text) => Some(str::to_owned(text)),
            _ => None,
        };
        let fragments = file.texts().filter(|_| file.is_partial());
        FileChange {
            path: file.path().to_owned(),
            kind: file.kind(),
            before: text(file.before()),
            after: text(file.after()),
            fragments: fragments.map(|texts| texts.map(|text| str::to_owned(text))),
            removed: changed.lines(Side::Before, false),
            new: changed.lines(Side::After, false),
            moved_here: changed.lines(Side::After, true),
        }
    }

    fn texts(&self) -> [&str; 2] {
        match &self.fragments {
            Some([before, after]) => [before, after],
            None => [self.before(), self.after()].map(Option::unwrap_or_default),
        }
    }
}

fn between(path: &str, before: Option<&str>, after: Option<&str>) -> change::FileChange {
    let content =
        |text: Option<&str>| text.map_or(Content::Absent, |it| Content::of(it.as_bytes()));
    change::FileChange::new(path, content(before), content(after))
}

fn numbered<'a>(text: &'a str, wanted: &'a [usize]) -> impl Iterator<Item = (usize, &'a str)> {
    (1..).zip(text.lines()).filter(|(number, _)| wanted.binary_search(number).is_ok())
}

fn line_of<'a>(violation: &Violation, lines: &[&'a str]) -> &'a str {
    violation.line().and_then(|line| lines.get(line.checked_sub(1)?).copied()).unwrap_or_default()
}

fn share_half_their_words(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|line| {
        let words = line.split(|it: char| !it.is_alphanumeric() && it != '_');
        HashSet::<&str>::from_iter(words.filter(|word| !word.is_empty()))
    });
    // One shared word may be no more than what the rule forbids.
    one.intersection(&other).count() * 2 > one.len().min(other.len())
}

//! Reads what `git status` prints.

use std::path::PathBuf;

use harness_core::text::decode_utf8_lossy;

use super::{Object, path_from};

/// The arguments with which git prints each changed or untracked file as one [`Record`].
pub const ARGUMENTS: &[&str] =
    &["status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all"];
/// Further arguments, which add the commit and the branch.
pub const WITH_HEAD: &[&str] = &["--branch", "--no-ahead-behind"];

/// One of the [`records`](super::records) of a status.
///
/// ```
/// use harness_project::git::status::{Record, State};
///
/// assert_eq!(Record::read(b"? a b.rs"), Some(Record::File("a b.rs".into(), State::Untracked)));
/// assert_eq!(Record::read(b"# branch.oid (initial)"), Some(Record::Head(None)));
/// ```
#[derive(Debug, PartialEq)]
pub enum Record {
    /// The commit that is checked out; `None` before the first.
    Head(Option<String>),
    /// The branch that is checked out; `None` on a detached commit.
    Branch(Option<String>),
    /// A path from the repository's top. After `git rm --cached`, one path has two records.
    File(PathBuf, State),
}

/// Why git lists a path.
#[derive(Debug, PartialEq)]
pub enum State {
    /// It is tracked, and differs in the index or on the disk.
    Changed {
        /// What `HEAD` holds there.
        head: Option<Object>,
        /// The id of what the index holds there, which is all zeros for nothing.
        index: String,
        /// The index differs from `HEAD`.
        is_staged: bool,
        /// The file differs from the index.
        is_unstaged: bool,
        /// The file's mode differs from that in `HEAD`.
        has_new_mode: bool,
    },
    /// It has a merge conflict, and our side holds this.
    Unmerged(Option<Object>),
    /// It is not in the index. With a final slash, it is another repository.
    Untracked,
    /// Git ignores it.
    Ignored,
}

impl Record {
    /// `None` for any other kind of record, and for one that is cut short.
    pub fn read(record: &[u8]) -> Option<Record> {
        let count = match record.first()? {
            b'#' => 3,
            b'1' => 9,
            b'u' => 11,
            _ => 2,
        };
        let text = |field: &[u8]| decode_utf8_lossy(field).into_owned();
        let file = |path: &[u8], state| Record::File(path_from(path), state);
        Some(match Vec::from_iter(record.splitn(count, |byte| *byte == b' '))[..] {
            [b"#", b"branch.oid", id] => Record::Head((id != b"(initial)").then(|| text(id))),
            [b"#", b"branch.head", name] => {
                Record::Branch((name != b"(detached)").then(|| text(name)))
            }
            [b"1", letters, _, old_mode, _, mode, head, index, path] => {
                let state = State::Changed {
                    head: Object::new(old_mode, head),
                    index: text(index),
                    is_staged: !letters.starts_with(b"."),
                    is_unstaged: !letters.ends_with(b"."),
                    has_new_mode: mode != old_mode && mode != b"000000" && old_mode != b"000000",
                };
                file(path, state)
            }
            [b"u", _, _, _, mode, _, _, _, ours, _, path] => {
                file(path, State::Unmerged(Object::new(mode, ours)))
            }
            [b"?", path] => file(path, State::Untracked),
            [b"!", path] => file(path, State::Ignored),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_record_gives_its_own_fields() {
        let file = |id: &str| Some(Object::File(id.to_owned()));
        let changed = State::Changed {
            head: file("aa"),
            index: "bb".to_owned(),
            is_staged: true,
            is_unstaged: false,
            has_new_mode: true,
        };
        for (fields, state) in [
            ("1 M. N... 100644 100755 100755 aa bb", changed),
            ("u UU N... 100644 100644 100644 100644 aa bb cc", State::Unmerged(file("bb"))),
            ("u DU N... 100644 000000 100644 100644 aa 00 cc", State::Unmerged(None)),
            ("!", State::Ignored),
        ] {
            let whole = Record::read(format!("{fields} a b").as_bytes());
            assert_eq!(whole, Some(Record::File("a b".into(), state)));
            assert_eq!(Record::read(fields.as_bytes()), None);
        }
    }
}

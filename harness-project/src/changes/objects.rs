//! Reads what git holds, any number of files through one process.

use std::path::Path;
use std::time::Instant;

use harness_core::change::{Content, Opacity};

use super::status::Blind;
use super::version::Held;
use crate::git::batch::{self, Batch};
use crate::git::{self, Object};

/// What each of `objects` holds, in order. `None` stands for a path that is not there.
pub fn read(
    root: &Path,
    objects: &[Option<&Object>],
    deadline: Instant,
) -> Result<Vec<Held>, Blind> {
    let ids = objects.iter().filter_map(|object| match object {
        Some(Object::File(id)) => Some(id.as_str()),
        _ => None,
    });
    let mut files = read_named(root, ids, deadline)?.into_iter();
    let held = objects.iter().map(|object| match object {
        None => Held::ABSENT,
        // A partial clone may lack it.
        Some(Object::File(_)) => files.next().flatten().unwrap_or(Held::UNKNOWN),
        Some(Object::Link(id)) => Held::opaque(Opacity::Link, id.as_bytes()),
        Some(Object::Submodule(id)) => Held::opaque(Opacity::Repository, id.as_bytes()),
    });
    Ok(held.collect())
}

/// The file that git knows by each name, such as `main:src/lib.rs`.
pub(super) fn read_named(
    root: &Path,
    names: impl Iterator<Item = impl AsRef<str>>,
    deadline: Instant,
) -> Result<Vec<Option<Held>>, Blind> {
    let command = git::command(root, batch::ARGUMENTS);
    let files = Batch::new(Content::LARGEST, Held::of).ask(command, names, deadline);
    files.ok_or_else(|| Blind::at(deadline))
}

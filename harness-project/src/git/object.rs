//! Git's name for what a path holds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use harness_core::text::decode_utf8_lossy;
use serde::{Deserialize, Serialize};

use super::path_from;

/// What a commit or the index holds at one path, by git's id for it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Object {
    /// A plain file.
    File(String),
    /// A symbolic link.
    Link(String),
    /// A submodule's commit.
    Submodule(String),
}

impl Object {
    /// `None` for the mode of a path that is not there.
    pub(super) fn new(mode: &[u8], id: &[u8]) -> Option<Object> {
        let id = decode_utf8_lossy(id).into_owned();
        match mode {
            b"000000" => None,
            b"120000" => Some(Object::Link(id)),
            b"160000" => Some(Object::Submodule(id)),
            _ => Some(Object::File(id)),
        }
    }

    /// Git's id for it.
    pub fn into_id(self) -> String {
        let (Object::File(id) | Object::Link(id) | Object::Submodule(id)) = self;
        id
    }
}

/// Reads git's raw diff format, as `-z --no-renames` prints it.
pub fn read_raw_diff(output: &[u8]) -> BTreeMap<PathBuf, [Option<Object>; 2]> {
    let records = Vec::from_iter(output.split(|byte| *byte == 0));
    let files = records.as_chunks().0.iter().filter_map(|[header, path]| {
        let fields = Vec::from_iter(header.strip_prefix(b":")?.split(|byte| *byte == b' '));
        let [old_mode, new_mode, old, new, kind] = fields[..] else { return None };
        let objects = [Object::new(old_mode, old), Object::new(new_mode, new)];
        // The index holds no one version of a file with a conflict.
        (kind != b"U").then(|| (path_from(path), objects))
    });
    files.collect()
}

//! A project's files as they are now, for working out what a call would make of them.

use std::path::Path;
use std::time::Instant;

use harness_core::change::{Content, Opacity};
use harness_core::event::Files;
use harness_core::event::path::{is_outside, matches_glob};
use harness_core::source::{entries_in, under};
use harness_core::text::decode_utf8_lossy;

use super::version::Held;
use crate::git;
use crate::paths::absolute;

/// The files of one checkout. Once the deadline has passed, those not yet read are unknown.
#[derive(Debug)]
pub struct Disk<'a> {
    /// The project's folder in the checkout.
    pub root: &'a Path,
    /// When to stop reading.
    pub deadline: Instant,
}

impl Disk<'_> {
    /// The names in a folder, each joined to it.
    fn entries(&self, folder: &str) -> Vec<String> {
        entries_in(absolute(folder, self.root))
            .map(|entry| under(folder, &entry.file_name().to_string_lossy()))
            .collect()
    }

    /// The files under `folder`, outside git. Folders that tools generate are skipped by name.
    fn walk(&self, folder: &str) -> Vec<String> {
        let is_skipped = |path: &str| {
            git::is_tools_folder(&absolute(path, self.root)) || Instant::now() > self.deadline
        };
        let inside = |path: String| match self.is_folder(&path) {
            false => vec![path],
            true if is_skipped(&path) => Vec::new(),
            true => self.walk(&path),
        };
        self.entries(folder).into_iter().flat_map(inside).collect()
    }
}

impl Files for Disk<'_> {
    fn read(&self, path: &str) -> Content {
        let whole = absolute(path, self.root);
        if Instant::now() > self.deadline || whole.is_dir() {
            return Content::Unknown;
        }
        match Held::at(&whole).content {
            // A write goes through a link.
            link @ Content::Opaque(Opacity::Link) => {
                whole.canonicalize().map_or(link, |it| Held::at(&it).content)
            }
            content => content,
        }
    }

    fn is_folder(&self, path: &str) -> bool {
        absolute(path, self.root).symlink_metadata().is_ok_and(|it| it.is_dir())
    }

    fn in_folder(&self, path: &str) -> Vec<String> {
        if is_outside(path) || !self.is_folder(path) {
            return Vec::new();
        }
        let folder = format!(":(literal)./{path}");
        let arguments =
            ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", &folder];
        match git::output(self.root, &arguments, self.deadline) {
            Some(listed) => {
                decode_utf8_lossy(&listed).split_terminator('\0').map(str::to_owned).collect()
            }
            None => self.walk(path),
        }
    }

    fn expand(&self, glob: &str) -> Vec<String> {
        if is_outside(glob) {
            return Vec::new();
        }
        glob.split('/').fold(vec![String::new()], |folders, name| {
            let is_hidden = |path: &str| matches_glob(".*", path) && !name.starts_with('.');
            let entries = folders.iter().flat_map(|folder| self.entries(folder));
            let is_named = |path: &str| path.rsplit('/').next() == Some(name);
            entries
                .filter(|path| is_named(path) || matches_glob(name, path) && !is_hidden(path))
                .collect()
        })
    }
}

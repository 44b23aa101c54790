//! A project's files as they are now, for working out what a call would make of them.

use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs};

use harness_core::change::{Content, Opacity};
use harness_core::event::Files;
use harness_core::event::path::{is_outside, matches_glob};
use harness_core::text::decode_utf8_lossy;

use super::version::Held;
use crate::git;

/// The files of one checkout. Once the deadline has passed, those not yet read are unknown.
#[derive(Debug)]
pub struct Disk<'a> {
    /// The project's folder in the checkout.
    pub root: &'a Path,
    /// When to stop reading.
    pub deadline: Instant,
}

impl Disk<'_> {
    fn whole(&self, path: &str) -> PathBuf {
        match path.strip_prefix("~/").zip(env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => self.root.join(path),
        }
    }

    /// The names in a folder, each joined to it.
    fn entries(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.whole(folder)).into_iter().flatten().flatten();
        entries.map(|entry| joined(folder, &entry.file_name().to_string_lossy())).collect()
    }

    /// Outside git, only their names tell which folders hold no one's work.
    fn walk(&self, folder: &str) -> Vec<String> {
        let inside = |path: String| match self.is_folder(&path) {
            false => vec![path],
            true if git::is_tools_folder(&self.whole(&path)) || Instant::now() > self.deadline => {
                Vec::new()
            }
            true => self.walk(&path),
        };
        self.entries(folder).into_iter().flat_map(inside).collect()
    }
}

impl Files for Disk<'_> {
    fn read(&self, path: &str) -> Content {
        let whole = self.whole(path);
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
        self.whole(path).symlink_metadata().is_ok_and(|it| it.is_dir())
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

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

//! Finds the file that a path leads to.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

/// Linux's limit on the links in one path.
const MOST_LINKS: usize = 40;

/// A path as an event spells it: from the home folder if it starts with `~/`, and otherwise from `start`.
pub fn absolute(path: &str, start: &Path) -> PathBuf {
    let in_home = path.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| start.join(path))
}

/// `path` with every link followed if it exists, and otherwise as it is.
pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// `path` with every link followed, even one whose target does not exist yet.
pub fn real(path: &Path) -> PathBuf {
    fn follow(mut at: PathBuf, path: &Path, links: &mut usize) -> PathBuf {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(at.pop()),
                _ => at.push(part),
            }
            if let Some(target) = fs::read_link(&at).ok().filter(|_| *links < MOST_LINKS) {
                *links += 1;
                at.pop();
                at = follow(at, &target, links);
            }
        }
        at
    }
    follow(PathBuf::new(), path, &mut 0)
}

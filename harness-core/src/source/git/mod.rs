//! What git would commit, read from its files, since a build script may start no process.

mod ignores;
mod index;
mod pattern;

use std::env;
use std::path::{Path, PathBuf};

pub use ignores::Ignores;
pub use pattern::literal_pattern;

use super::bounded::read_lossy;

/// Real settings include one file, or a few.
const DEEPEST_INCLUDE: usize = 3;

/// Every file called `name` that git tracks in the working tree around `folder`.
pub fn tracked_files_named(folder: &Path, name: &str) -> Vec<PathBuf> {
    let Some(checkout) = Checkout::around(folder) else { return Vec::new() };
    let tracked = index::tracked(&checkout);
    let named =
        tracked.iter().filter(|it| it.rsplit(|byte| *byte == b'/').next() == Some(name.as_bytes()));
    named.map(|path| checkout.top.join(&*crate::text::decode_utf8_lossy(path))).collect()
}

/// A working tree, and the folders in which git keeps its state.
struct Checkout {
    top: PathBuf,
    /// Holds the index.
    own: PathBuf,
    /// Holds what linked worktrees share.
    common: PathBuf,
}

impl Checkout {
    /// The nearest one at or above `folder`.
    fn around(folder: &Path) -> Option<Checkout> {
        let top = folder.ancestors().find(|folder| folder.join(".git").exists())?;
        let pointer = read_lossy(&top.join(".git")).unwrap_or_default();
        let own = top.join(pointer.strip_prefix("gitdir:").map_or(".git", str::trim));
        let common = own.join(read_lossy(&own.join("commondir")).unwrap_or_default().trim());
        Some(Checkout { top: top.to_owned(), own, common })
    }

    /// The files of patterns that are not committed, weakest first.
    fn exclude_files(&self) -> [PathBuf; 2] {
        let chosen = self.setting("core", "excludesfile").map(|path| resolve(&self.top, &path));
        [chosen.unwrap_or_else(|| user_folder().join("ignore")), self.common.join("info/exclude")]
    }

    /// The last value that the system's, the user's or the repository's settings give a key.
    fn setting(&self, section: &str, key: &str) -> Option<String> {
        let of_user = env::var_os("GIT_CONFIG_GLOBAL").map_or_else(
            || vec![user_folder().join("config"), home().join(".gitconfig")],
            |file| vec![file.into()],
        );
        let files = [vec!["/etc/gitconfig".into()], of_user, vec![self.common.join("config")]];
        files.concat().iter().rev().find_map(|file| setting_in(file, (section, key), 0))
    }
}

fn setting_in(file: &Path, wanted: (&str, &str), depth: usize) -> Option<String> {
    let (mut section, mut found) = (String::new(), None);
    for mut line in read_lossy(file)?.lines().map(str::trim) {
        if let Some((name, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            (section, line) = (name.to_lowercase(), rest);
        }
        let Some((key, value)) = line.split_once('=') else { continue };
        let value = match value.trim().strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => value.split(['#', ';']).next().map(str::trim),
        };
        match (section.as_str(), key.trim().to_lowercase().as_str()) {
            name if name == wanted => found = value.map(str::to_owned),
            ("include", "path") if depth < DEEPEST_INCLUDE => {
                found = setting_in(&resolve(file.parent()?, value?), wanted, depth + 1).or(found);
            }
            _ => {}
        }
    }
    found
}

fn resolve(folder: &Path, path: &str) -> PathBuf {
    path.strip_prefix("~/").map_or_else(|| folder.join(path), |path| home().join(path))
}

fn user_folder() -> PathBuf {
    let chosen = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    chosen.map_or_else(|| home().join(".config"), PathBuf::from).join("git")
}

fn home() -> PathBuf {
    env::home_dir().unwrap_or_default()
}

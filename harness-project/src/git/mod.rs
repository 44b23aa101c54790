//! Asks git about a working tree without changing it, and reads its answers.

pub mod batch;
mod object;
pub mod status;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

pub use self::object::{Object, read_raw_diff};
use crate::supervision;

/// Folders that tools generate. Outside a repository, no ignore rules identify them.
const TOOLS_FOLDERS: [&str; 5] = [".git", ".venv", "__pycache__", "node_modules", "target"];
const INDEX: &str = "GIT_INDEX_FILE";

/// `git` with `arguments`, about the repository that holds `folder`.
pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A clone can hold a folder that poses as a repository, with settings that name a program to start.
    command.args(["-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=false"]);
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    command.arg("--no-optional-locks").args(arguments);
    start_in(folder, &mut command);
    command
}

/// What [`command`] prints, if it succeeds by `deadline`.
pub fn output(folder: &Path, arguments: &[&str], deadline: Instant) -> Option<Vec<u8>> {
    supervision::output(command(folder, arguments), deadline)
}

/// The records that git prints with `-z`.
pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

/// As [`command`], about the index that is being committed. `git commit -a` gives its hooks one of its own.
pub(crate) fn command_on_index(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = command(folder, arguments);
    command.envs(std::env::var_os(INDEX).map(|index| (INDEX, index)));
    command
}

/// Starts `command` in `folder`. Whoever started this process may have pointed git at another repository.
pub(crate) fn start_in(folder: &Path, command: &mut Command) {
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove(INDEX).current_dir(folder);
}

/// Whether a repository would most likely ignore `path`.
pub fn is_tools_folder(path: &Path) -> bool {
    TOOLS_FOLDERS.iter().any(|name| path.ends_with(name)) || path.join("CACHEDIR.TAG").exists()
}

/// The path that git printed as these bytes.
#[cfg(unix)]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

/// The path that git printed as these bytes.
#[cfg(not(unix))]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    harness_core::text::decode_utf8_lossy(bytes).into_owned().into()
}

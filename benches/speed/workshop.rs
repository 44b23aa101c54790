//! A temporary folder with a home of its own, in which one topic's programs run.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::{Result, peers};

pub(crate) const HARNESS: &str = env!("CARGO_BIN_EXE_harness");

pub(crate) struct Workshop {
    folder: TempDir,
    peers: PathBuf,
}

impl Workshop {
    pub(crate) fn new() -> Result<Workshop> {
        let folder = TempDir::new()?;
        fs::create_dir(folder.path().join("home"))?;
        Ok(Workshop { folder, peers: peers::node_modules()?.join(".bin") })
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn harness(&self, folder: &Path, arguments: &str) -> Command {
        self.command(Path::new(HARNESS), folder, arguments)
    }

    pub(crate) fn peer(&self, name: &str, folder: &Path, arguments: &str) -> Command {
        self.command(&self.peers.join(name), folder, arguments)
    }

    /// Nothing of the user's environment reaches the program but `PATH`.
    pub(crate) fn command(&self, program: &Path, folder: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(folder).env_clear();
        command.env("HOME", self.path("home")).env("PATH", env::var_os("PATH").unwrap_or_default());
        command
    }
}

/// Writes a file, and the folders above it.
pub(crate) fn write(path: &Path, content: &str) -> Result {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(fs::write(path, content)?)
}

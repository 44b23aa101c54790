//! Answers the matcher keys `branch`, `dirty` and `installed`.

use std::env;
use std::path::Path;
use std::time::Instant;

use harness_core::source::{is_executable, read_lossy};
use harness_core::text::decode_utf8_lossy;

use crate::changes::status;
use crate::git;
use crate::worktrees::git_folder;

/// The branch that is checked out in `folder`, which is `HEAD` if none is; `None` outside git.
pub fn branch(folder: &Path, deadline: Instant) -> Option<String> {
    let head = read_lossy(&git_folder(folder)?.join("HEAD"))?;
    match head.trim().strip_prefix("ref: refs/heads/") {
        // The reftable format keeps the real `HEAD` elsewhere.
        Some(".invalid") => {
            let name = git::output(folder, &["branch", "--show-current"], deadline)?;
            Some(decode_utf8_lossy(&name).lines().next().unwrap_or("HEAD").to_owned())
        }
        name => Some(name.unwrap_or("HEAD").to_owned()),
    }
}

/// Whether the project at `root` has uncommitted or untracked files.
pub fn is_dirty(root: &Path, deadline: Instant) -> Option<bool> {
    status::of(root, deadline).ok().map(|status| !status.files.is_empty())
}

/// Whether `program` is on the `PATH`.
pub fn is_installed(program: &str) -> Option<bool> {
    let is_program =
        |path: &Path| path.metadata().is_ok_and(|it| it.is_file() && is_executable(&it));
    Some(env::split_paths(&env::var_os("PATH")?).any(|folder| is_program(&folder.join(program))))
}

//! Which of the project's files a path means, behind links and in the repository's other worktrees.

use std::env;
use std::path::{Path, PathBuf};

use harness_core::event::path::within_project;

use crate::port::Hook;
use crate::state::trust::canonical;
use crate::worktrees;

/// Spells every written path of `hook` as rules do.
pub(super) fn locate(hook: &mut Hook, root: &Path) {
    // A Windows folder names no place on another system, where the project has to stand for it.
    hook.cwd.take_if(|cwd| !cwd.has_root());
    let cwd = hook.cwd.as_deref().unwrap_or(root);
    for event in hook.event.iter_mut().chain(&mut hook.finished_call) {
        event.locate(root, cwd, |path| really(path, root));
    }
}

/// The file that a write to `path` really changes, relative to whichever checkout of the project holds it.
pub(crate) fn really(path: &str, root: &Path) -> Option<String> {
    let whole = match path.strip_prefix("~/") {
        Some(rest) => env::home_dir()?.join(rest),
        None => root.join(path),
    };
    let real: PathBuf = whole
        .ancestors()
        .find_map(|above| Some(above.canonicalize().ok()?.join(whole.strip_prefix(above).ok()?)))?;
    let checkout = worktrees::checkout_holding(&real, root).unwrap_or_else(|| canonical(root));
    Some(within_project(real.to_str()?, &checkout, Path::new("")))
}

//! Tells Cargo when to run the build step again: on any change to an input or an output, and never otherwise.
//!
//! Cargo reruns for ever if a watched path is missing, and once more if one is newer than the run.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::{Mode, instruct};
use crate::compile::Compilation;
use crate::install::Action;
use crate::parse::files;
use crate::render::Templates;

const INPUT_FOLDERS: [&str; 2] = [files::FOLDER, Templates::FOLDER];

pub(super) fn watch(root: &Path, compilation: &Compilation, mode: Mode) {
    instruct("rerun-if-env-changed", "HARNESS_BUILD");
    if mode == Mode::Check {
        // Check mode does not create missing input folders. Watching them anyway reruns every
        // build, which is better than missing the first file added there.
        INPUT_FOLDERS
            .iter()
            .for_each(|folder| instruct("rerun-if-changed", root.join(folder).display()));
    }
    for path in compilation.inputs().iter().chain(&compilation.outputs) {
        watch_if_present(&root.join(path));
    }
}

/// Reruns the step in the next build too, as Cargo does after one that failed. The repair may be in any file.
pub(super) fn always(root: &Path) {
    instruct("rerun-if-changed", root.join("target/harness/never-written").display());
}

fn watch_if_present(path: &Path) {
    if path.exists() {
        instruct("rerun-if-changed", path.display());
    }
}

/// Creates the input folders and backdates what this run wrote, so that Cargo does not rerun the
/// build script because of it.
pub(super) fn backdate_outputs(root: &Path, compilation: &Compilation) {
    let Ok(before_this_run) =
        env::current_exe().and_then(fs::metadata).and_then(|script| script.modified())
    else {
        return;
    };
    // Cargo can only watch a folder that exists. An empty one does not show up in git.
    let created = INPUT_FOLDERS
        .iter()
        .map(|folder| root.join(folder))
        .filter(|folder| fs::create_dir(folder).is_ok());
    let changes = compilation.plan.changes.iter();
    let written = changes.filter(|change| matches!(change.action, Action::Write { .. }));
    for path in created.chain(written.map(|change| root.join(&change.path))) {
        // Failing costs one more run of the build step, and nothing else.
        let _ = File::open(path).and_then(|file| file.set_modified(before_this_run));
    }
}

/// Whether a shell would find `harness`. If not, watches where it will be installed, as Cargo repeats old warnings.
pub(super) fn is_installed() -> bool {
    let program = format!("harness{}", env::consts::EXE_SUFFIX);
    let is_found = env::var_os("PATH")
        .is_some_and(|path| env::split_paths(&path).any(|folder| folder.join(&program).is_file()));
    if let Some(cargo_home) = env::var_os("CARGO_HOME").map(PathBuf::from).filter(|_| !is_found) {
        watch_if_present(&cargo_home.join("bin"));
    }
    is_found
}

//! `harness generate --watch`.
//!
//! It polls. A project has a few hundred inputs at most, and polling sees new folders, editors that
//! save by renaming, and network mounts alike, with no library to load into the hook's binary.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use harness_core::compile::Compilation;
use harness_core::model::Config;
use harness_core::source::is_litter;

use super::pointer::Pointer;
use super::project;
use super::report::{self, Outcome, print};

const INTERVAL: Duration = Duration::from_millis(150);
/// Past what the compiler reads.
const DEEPEST_FOLDER: usize = 16;

/// The length, mode and time of each file.
type Stamps = BTreeMap<PathBuf, (u64, fs::Permissions, Option<SystemTime>)>;

/// Calls `generate` now and after every change, until the process is interrupted.
pub(super) fn run(root: &Path, generate: impl Fn() -> Outcome) -> ! {
    loop {
        let watched = Watched::of(root);
        // Record the inputs before the run, so that a save during it triggers another. Record the
        // outputs after it, so that its own writes do not.
        let inputs = watched.inputs();
        report::finish(generate(), Pointer::for_command("generate"));
        let settled = (inputs, watched.outputs());
        print("watching for changes; press Ctrl-C to stop");
        let look = || {
            thread::sleep(INTERVAL);
            (watched.inputs(), watched.outputs())
        };
        // An editor or a checkout writes in several steps, so wait until two polls agree.
        let mut last = look();
        loop {
            let now = look();
            if now != settled && now == last {
                break;
            }
            last = now;
        }
    }
}

struct Watched {
    inputs: Vec<PathBuf>,
    /// Removing one, or a file in the way of one, also calls for a run.
    outputs: BTreeSet<PathBuf>,
}

impl Watched {
    fn of(root: &Path) -> Watched {
        let compilation = project::try_compile(root, None).ok();
        let inputs = compilation.as_ref().map_or(vec![Config::FILE.into()], Compilation::inputs);
        let outputs = compilation.iter().flat_map(|it| &it.outputs).map(String::as_str);
        Watched {
            inputs: inputs.iter().map(|path| root.join(path)).collect(),
            outputs: outputs.chain([harness_core::lock::FILE]).map(|it| root.join(it)).collect(),
        }
    }

    fn inputs(&self) -> Stamps {
        let mut stamps = stamps(&self.inputs);
        stamps.retain(|path, _| !self.outputs.contains(path));
        stamps
    }

    fn outputs(&self) -> Stamps {
        stamps(&self.outputs)
    }
}

fn stamps<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Stamps {
    let mut stamps = Stamps::new();
    let mut seen = BTreeSet::new();
    let mut pending = Vec::from_iter(paths.into_iter().map(|path| (path.clone(), 0)));
    while let Some((path, depth)) = pending.pop() {
        let Ok(metadata) = path.metadata().or_else(|_| path.symlink_metadata()) else { continue };
        if !metadata.is_dir() {
            stamps.insert(path, (metadata.len(), metadata.permissions(), metadata.modified().ok()));
        } else if depth < DEEPEST_FOLDER && seen.insert(path.canonicalize().ok()) {
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            let kept = entries.filter(|entry| !is_litter(&entry.file_name().to_string_lossy()));
            pending.extend(kept.map(|entry| (entry.path(), depth + 1)));
        }
    }
    stamps
}

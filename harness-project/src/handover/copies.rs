//! Finds a project's newest binary, and keeps a copy of the last good one for each checkout.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use harness_core::cargo::BINARY_HINT;
use harness_core::lock::Binary;
use harness_core::source::{entries_in, read_lossy};
use harness_core::text::digest;

use super::whole_event::call;
use super::{Evaluator, Handed, ask_cargo};
use crate::Checkout;
use crate::Project;
use crate::error::EnforcementError;
use crate::paths::canonical;
use crate::state::trust::Trust;
use crate::state::{self, StateError};

/// How many copies are kept. Each worktree adds one, as large as a debug build.
const MOST_COPIES: usize = 8;
/// The timeout for listing functions. It allows a cold start, and leaves the hook time to fall back
/// on the last good binary.
const TIME_TO_LIST: Duration = Duration::from_secs(4);

/// The binary to run.
#[derive(Debug)]
pub struct Located {
    /// Its copy in the state folder, or the build itself if no copy can be made.
    pub path: PathBuf,
    /// Whether the sources may have changed since it was built.
    pub is_stale: bool,
}

/// The checkout's newest build, unless that lacks a function that the last good one holds.
pub fn locate(
    project: &Project,
    binary: &Binary,
    trust: &Trust,
) -> Result<Located, EnforcementError> {
    let checkout = canonical(&project.root);
    let copies = trust.folder.join("binaries");
    let copy = copies.join(digest(checkout.as_os_str().as_encoded_bytes()) + EXE_SUFFIX);
    let hint = project.crate_folder().join(BINARY_HINT);
    // If the checkout has moved, the recorded paths point at its old place and must be relocated.
    let id = |root: &Path| Checkout::of(root).ok().map(|it| it.id);
    let has_moved = trust.checkout != checkout && id(&trust.checkout) != id(&checkout);
    let relocate =
        |folder: &Path| checkout.join(folder.strip_prefix(&trust.checkout).unwrap_or(folder));
    let mut hinted = folders_in(&hint);
    for folder in hinted.iter_mut().filter(|it| has_moved && !it.starts_with(&checkout)) {
        *folder = relocate(folder);
    }
    // A worktree that was built has its target folder at the same relative path as the trusted checkout.
    let is_built_here = trust.checkout == checkout || has_moved || hint.exists();
    let asked = trust.target_folder.as_deref().filter(|_| is_built_here).map(relocate);
    let built =
        binary.name.as_deref().and_then(|name| newest_build(name, &hinted, asked.as_deref()));

    let mut refusal = EnforcementError::NoBinary;
    if let Some((time, path)) = built {
        let is_stale = modified(&hint).is_some_and(|sources| sources > time);
        // A copy keeps its build's modification time, so the hook can compare them without reading either.
        match if modified(&copy) == Some(time) { Ok(()) } else { adopt(&path, time, &copy, binary) }
        {
            Ok(()) => return Ok(Located { path: copy, is_stale }),
            // The copy is only a fallback, so if it cannot be written the build runs in place.
            Err(EnforcementError::State(_)) if functions_of(&path).is_ok() => {
                return Ok(Located { path, is_stale });
            }
            Err(error) => refusal = error,
        }
    }
    last_good(&copy).map(|path| Located { path, is_stale: true }).ok_or(refusal)
}

/// The newest build of the binary `name`, where it lies.
pub(super) fn newest(project: &Project, name: &str) -> Option<Located> {
    let hint = project.crate_folder().join(BINARY_HINT);
    let (time, path) = newest_build(name, &folders_in(&hint), ask_cargo(project).as_deref())?;
    Some(Located { path, is_stale: modified(&hint).is_some_and(|sources| sources > time) })
}

/// The folders that the build script has listed in the file `hint`.
fn folders_in(hint: &Path) -> Vec<PathBuf> {
    read_lossy(hint).unwrap_or_default().lines().map(PathBuf::from).collect()
}

/// The checkout's own copy, or else the latest of another worktree's.
fn last_good(copy: &Path) -> Option<PathBuf> {
    Some(copy.to_owned()).filter(|it| it.is_file()).or_else(|| copies_by_age(copy.parent()?).pop())
}

fn newest_build(
    name: &str,
    hinted: &[PathBuf],
    target_folder: Option<&Path>,
) -> Option<(SystemTime, PathBuf)> {
    let target_folders = hinted.iter().filter_map(|folder| folder.parent()).chain(target_folder);
    let usual: Vec<PathBuf> = target_folders
        .flat_map(|folder| ["debug", "release"].map(|profile| folder.join(profile)))
        .collect();
    let candidates =
        hinted.iter().chain(&usual).map(|folder| folder.join(format!("{name}{EXE_SUFFIX}")));
    candidates.filter_map(|path| Some((modified(&path)?, path))).max()
}

/// Makes `built` the last good binary, if it answers and loses no function that is wanted.
///
/// Under a shared target folder, another project's binary can have the same name.
fn adopt(
    built: &Path,
    time: SystemTime,
    copy: &Path,
    binary: &Binary,
) -> Result<(), EnforcementError> {
    state::create_parent(copy)?;
    let draft = copy.with_file_name(format!(".{}{EXE_SUFFIX}", std::process::id()));
    let copied = fs::copy(built, &draft)
        .and_then(|_| File::options().write(true).open(&draft)?.set_modified(time));
    let outcome =
        copied.map_err(StateError::at(&draft)).map_err(EnforcementError::from).and_then(|()| {
            check(&draft, copy, binary)?;
            Ok(fs::rename(&draft, copy).map_err(StateError::at(copy))?)
        });
    let _ = fs::remove_file(draft);
    let copies = copy.parent().map(copies_by_age).unwrap_or_default();
    for oldest in copies.iter().rev().skip(MOST_COPIES).filter(|path| *path != copy) {
        let _ = fs::remove_file(oldest);
    }
    outcome
}

/// Fails unless `program` answers, and holds each function of `binary` that the last good one does.
///
/// After `cargo check`, the lock file can name a function that no build holds yet.
fn check(program: &Path, copy: &Path, binary: &Binary) -> Result<(), EnforcementError> {
    let held = functions_of(program)?;
    let mut missing = binary.functions.iter().filter(|it| !held.contains(it)).peekable();
    let earlier = missing.peek().and_then(|_| functions_of(&last_good(copy)?).ok());
    let lost = missing.find(|name| earlier.iter().flatten().any(|it| it == *name));
    lost.map_or(Ok(()), |lost| Err(EnforcementError::MissingFunction(lost.clone())))
}

fn functions_of(program: &Path) -> Result<Vec<String>, EnforcementError> {
    let evaluator = Evaluator::new(program.to_owned(), Some(Instant::now() + TIME_TO_LIST));
    evaluator.functions().or_else(|cause| {
        // A binary that does not evaluate says so at once, and lists them in this way.
        let listed = call(Command::new(program), Handed::Functions, &[], b"", TIME_TO_LIST / 4);
        let listed = listed.map_err(|_| EnforcementError::Fault(cause))?;
        Ok(listed.lines().map(str::to_owned).collect())
    })
}

/// The finished copies, oldest first.
fn copies_by_age(copies: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = entries_in(copies)
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        .map(|entry| entry.path())
        .collect();
    paths.sort_by_key(|path| modified(path));
    paths
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok().filter(fs::Metadata::is_file)?.modified().ok()
}

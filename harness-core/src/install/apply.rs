//! The one place that changes a project's files.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Action, Change, Plan};
use crate::source::leads_inside;

const STRAY_LINK: io::ErrorKind = io::ErrorKind::CrossesDevices;

/// A file could not be changed.
#[derive(Debug)]
pub struct WriteError {
    /// The file, relative to the project.
    pub path: String,
    /// What the system said.
    pub cause: io::Error,
}

impl fmt::Display for WriteError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = crate::text::one_line(&self.path);
        let help = match self.cause.kind() {
            STRAY_LINK => "replace the link with what it should hold",
            _ => "check its permissions and the free space",
        };
        write!(formatter, "cannot change {path}: {}; help: {help}, then run again", self.cause)
    }
}

impl std::error::Error for WriteError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.cause)
    }
}

impl Plan {
    /// Carries the changes out in the project at `root`, and tells `report` of each.
    pub fn apply(&self, root: &Path, mut report: impl FnMut(&Change)) -> Result<(), WriteError> {
        let mut apply = |change: &Change| change.apply(root).map(|()| report(change));
        // A person's file must be out of the way before anything says that its place is ours.
        let backups = self.changes.iter().take_while(|change| change.is_backup()).count();
        let (backups, others) = self.changes.split_at(backups);
        backups.iter().try_for_each(&mut apply)?;
        self.announcement.iter().try_for_each(|change| change.apply(root))?;
        others.iter().try_for_each(&mut apply)?;
        self.announcement.iter().try_for_each(|Change { path, .. }| {
            Change { path: path.clone(), action: Action::Remove }.apply(root)
        })
    }
}

impl Change {
    /// As [`Change::apply`], for a change that no plan has checked: a committed link must not lead it
    /// out of the project.
    pub fn apply_inside(&self, root: &Path) -> Result<(), WriteError> {
        let path = root.join(&self.path);
        let mut on_the_way = path.ancestors().take_while(|step| *step != root);
        if on_the_way.any(|step| step.is_symlink() && !leads_inside(root, step)) {
            let cause = io::Error::new(STRAY_LINK, "a link on the way to it leaves the project");
            return Err(WriteError { path: self.path.clone(), cause });
        }
        self.apply(root)
    }

    /// Carries the change out in the project at `root`.
    pub fn apply(&self, root: &Path) -> Result<(), WriteError> {
        let path = root.join(&self.path);
        let outcome = match &self.action {
            Action::Write { bytes, is_executable, .. } => {
                write_atomically(&path, bytes, *is_executable)
            }
            // Through a linked folder, two outputs can be one file.
            Action::Remove => fs::remove_file(&path).or_else(|error| {
                if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) }
            }),
            Action::MoveTo(to) => {
                create_parent(&root.join(to)).and_then(|()| fs::rename(&path, root.join(to)))
            }
        };
        if !matches!(self.action, Action::Write { .. }) {
            let emptied = path.ancestors().skip(1).take_while(|folder| *folder != root);
            emptied.map(fs::remove_dir).take_while(Result::is_ok).for_each(drop);
        }
        outcome.map_err(|cause| WriteError { path: self.path.clone(), cause })
    }
}

/// Replaces a file by renaming a finished copy over it, so that a reader sees all of one version.
///
/// A link is followed, not replaced. The file keeps its mode, bar what `is_executable` says.
pub fn write_atomically(path: &Path, bytes: &[u8], is_executable: Option<bool>) -> io::Result<()> {
    replace(path, |file, replaced| {
        set_mode(file, replaced, is_executable)?;
        file.write_all(bytes)
    })
}

/// As [`write_atomically`], and on the disk before it takes the old file's place, so that neither
/// a power cut nor a disk that reports late that it is full can leave it empty.
///
/// `mode`, on Unix, is the whole mode that the file gets.
pub fn write_durably(
    path: &Path,
    bytes: &[u8],
    is_executable: Option<bool>,
    #[cfg_attr(not(unix), expect(unused_variables))] mode: Option<u32>,
) -> io::Result<()> {
    replace(path, |file, replaced| {
        set_mode(file, replaced, is_executable)?;
        #[cfg(unix)]
        if let Some(mode) = mode {
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode))?;
        }
        file.write_all(bytes)?;
        file.sync_all()
    })
}

/// The temporary file in which `process` writes the next version of `path`.
pub fn draft_of(path: &Path, process: u32) -> PathBuf {
    let mut draft = path.as_os_str().to_owned();
    draft.push(format!(".{process}.tmp"));
    draft.into()
}

fn replace(path: &Path, fill: impl FnOnce(&mut File, &Path) -> io::Result<()>) -> io::Result<()> {
    let path = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
    let sibling = draft_of(&path, std::process::id());
    let mut file = File::create_new(&sibling).or_else(|_| {
        // The folder is new, or a killed run left this behind.
        create_parent(&path)?;
        let _ = fs::remove_file(&sibling);
        File::create_new(&sibling)
    })?;
    let outcome = fill(&mut file, &path).and_then(|()| fs::rename(&sibling, &path));
    if outcome.is_err() {
        let _ = fs::remove_file(&sibling);
    }
    outcome
}

#[cfg(unix)]
fn set_mode(file: &File, replaced: &Path, is_executable: Option<bool>) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let created = file.metadata()?.permissions().mode();
    let kept = fs::metadata(replaced).map_or(created, |metadata| metadata.permissions().mode());
    let mode = match is_executable {
        Some(true) => kept | (kept & 0o444) >> 2,
        Some(false) => kept & !0o111,
        None => kept,
    };
    if mode == created { Ok(()) } else { file.set_permissions(fs::Permissions::from_mode(mode)) }
}

#[cfg(not(unix))]
fn set_mode(_: &File, _: &Path, _: Option<bool>) -> io::Result<()> {
    Ok(())
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Waits until no other build or command is writing the project, and holds it until dropped.
///
/// The folder itself is locked, so no file is left behind. Where a folder cannot be locked, each
/// write is still atomic.
pub fn exclusive(root: &Path) -> Option<File> {
    File::open(root).ok().filter(|folder| folder.lock().is_ok())
}

//! The files that hold whole outputs. They are in the temporary folder, which a sandbox can write.

use std::cmp::Reverse;
use std::env;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use harness_core::source::entries_in;
use harness_core::text::digest;
use harness_project::state;
use harness_store::random;

use super::reduce::Reduction;

const FOLDER_PREFIX: &str = "harness-output-";
const MOST_FILES: usize = 50;
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// A larger file keeps half of this from its start, and half from its end.
const LARGEST_FILE: u64 = 8 << 20;
/// Output within both limits is shown as it is.
const SHORT_LINES: usize = 40;
const SHORT_BYTES: u64 = 8 << 10;

/// Creates an empty file that only this user can read, and removes old ones.
pub fn open() -> io::Result<PathBuf> {
    let user = digest(env::home_dir().unwrap_or_default().as_os_str().as_encoded_bytes());
    let folder = std::path::absolute(env::temp_dir())?.join(format!("{FOLDER_PREFIX}{user:.8}"));
    let path = folder.join(format!("{:.8}.log", random::id()));
    state::create_parent(&path).map_err(io::Error::other)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(&path)?;
    // Write a byte as a test, because a full disk still has room for an empty file.
    let usable = check_private(&folder, &file)
        .and_then(|()| file.write_all(b"\n"))
        .and_then(|()| file.set_len(0));
    if let Err(error) = usable {
        return fs::remove_file(&path).and(Err(error));
    }
    prune(&folder);
    Ok(path)
}

/// What the agent sees of the output in a file that [`open`] made.
pub fn show(path: &Path) -> io::Result<Vec<u8>> {
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
    if !folder.to_string_lossy().starts_with(FOLDER_PREFIX) || !path.symlink_metadata()?.is_file() {
        return Err(io::Error::other("it is not a saved output"));
    }
    let mut file = File::options().read(true).write(true).open(path)?;
    let size = file.metadata()?.len();
    // A child that the line left behind may still be writing.
    let reduction = Reduction::of(BufReader::new((&file).take(size)))?;
    if reduction.total <= SHORT_LINES && size <= SHORT_BYTES {
        return fs::read(path);
    }
    let saved = if size > LARGEST_FILE {
        cut_middle(&mut file, size)?;
        "their start and end"
    } else {
        "all"
    };
    let (kept, total, path) = (reduction.to_text(), reduction.total, path.display());
    Ok(format!("{kept}[harness cut down {total} lines; {saved} are in {path}]\n").into_bytes())
}

/// Checks the folder's owner and mode, because another user could have created it first.
#[cfg(unix)]
fn check_private(folder: &Path, own_file: &File) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    let folder = folder.symlink_metadata()?;
    let is_private =
        folder.is_dir() && folder.uid() == own_file.metadata()?.uid() && folder.mode() & 0o077 == 0;
    is_private.then_some(()).ok_or_else(|| io::Error::other("its folder is not private"))
}

#[cfg(not(unix))]
fn check_private(_: &Path, _: &File) -> io::Result<()> {
    Ok(())
}

fn prune(folder: &Path) {
    let mut files: Vec<_> = entries_in(folder)
        .filter_map(|entry| Some((Reverse(entry.metadata().ok()?.modified().ok()?), entry.path())))
        .collect();
    files.sort();
    for (newer, (Reverse(modified), path)) in files.into_iter().enumerate() {
        if newer >= MOST_FILES || modified.elapsed().is_ok_and(|age| age > KEPT_FOR) {
            let _ = fs::remove_file(path);
        }
    }
}

fn cut_middle(file: &mut File, size: u64) -> io::Result<()> {
    let half = LARGEST_FILE / 2;
    let mut end = format!("\n[{} bytes left out]\n", size - LARGEST_FILE).into_bytes();
    file.seek(SeekFrom::Start(size - half))?;
    Read::take(&*file, half).read_to_end(&mut end)?;
    file.set_len(half)?;
    file.seek(SeekFrom::End(0))?;
    file.write_all(&end)
}

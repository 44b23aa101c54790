//! The end of a transcript, for a client whose payload does not say what the agent replied or how a call ended.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value as Json;

/// How much of the file's end is read, in bytes.
const TAIL: u64 = 1 << 20;

/// Tries `read` on the lines from last to first, and returns its first `Some`.
pub(crate) fn find_last<T>(transcript: &Path, read: impl Fn(Json) -> Option<T>) -> Option<T> {
    find_last_within(transcript, TAIL, read)
}

/// As [`find_last`], for the lines in the last `size` bytes.
pub(crate) fn find_last_within<T>(
    transcript: &Path,
    size: u64,
    read: impl Fn(Json) -> Option<T>,
) -> Option<T> {
    // Opening a pipe would block.
    let length = transcript.metadata().ok().filter(|file| file.is_file())?.len();
    let (mut file, mut tail) = (File::open(transcript).ok()?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(size))).ok()?;
    file.take(size).read_to_end(&mut tail).ok()?;
    tail.rsplit(|byte| *byte == b'\n').find_map(|line| read(serde_json::from_slice(line).ok()?))
}

//! The lines of a file that may be huge, damaged, or growing as it is read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use harness_core::text::{decode_utf8_lossy, has_more_json_values};

use super::file;
use crate::port::wire::payload::with_repair;
use crate::port::{MAX_PAYLOAD, MAX_VALUES};

/// Small enough to stay in the processor's cache.
const FIRST_BUFFER: usize = 128 * 1024;

pub(crate) struct Lines {
    file: Box<dyn Read>,
    buffer: Vec<u8>,
    /// The part of `buffer` that is read and not yet handed out.
    start: usize,
    end: usize,
    /// Where in the file `buffer` begins.
    offset: u64,
    /// How many lines were skipped for being longer than [`MAX_PAYLOAD`].
    oversized: u32,
    /// Where the text of the last line that counts ends; `None` before it, and after an oversized one.
    pub(super) read_up_to: Option<u64>,
}

pub(crate) struct Line<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) offset: u64,
    /// Whether a newline ends it, so that its writer is done with it.
    is_whole: bool,
}

impl Line<'_> {
    /// Calls `read` on the line unless it is blank, and returns whether it could be read.
    pub(crate) fn parse(&self, read: impl FnMut(&str) -> serde_json::Result<()>) -> bool {
        let text = decode_utf8_lossy(self.bytes);
        // Serde would accept a JSON array as a struct's fields in order, so arrays are refused.
        let is_refused = text.starts_with('[') || has_more_json_values(self.bytes, MAX_VALUES);
        text.trim_ascii().is_empty() || (!is_refused && with_repair(&text, read).is_ok())
    }
}

impl Lines {
    pub(crate) fn open(path: &Path) -> io::Result<Lines> {
        Ok(Lines::new(file::open(path)?, 0))
    }

    /// The lines of a file that is not compressed, from the one at `offset`.
    pub(super) fn at(path: &Path, offset: u64) -> io::Result<Lines> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(Lines::new(Box::new(file), offset))
    }

    /// The lines after an earlier pass's `read_up_to`; `None` if the line that ended there has grown.
    pub(super) fn after(path: &Path, end: u64) -> Option<Lines> {
        let mut lines = Lines::at(path, end).ok()?;
        let has_ended = lines.next().ok()??.bytes.is_empty();
        has_ended.then_some(Lines { read_up_to: Some(end), ..lines })
    }

    fn new(file: Box<dyn Read>, offset: u64) -> Lines {
        let buffer = vec![0; FIRST_BUFFER];
        Lines { file, buffer, start: 0, end: 0, offset, oversized: 0, read_up_to: None }
    }

    /// Calls `read` on each line, which says whether it could read it. Returns how many it could not.
    pub(crate) fn each(&mut self, mut read: impl FnMut(&Line) -> bool) -> io::Result<u32> {
        let mut unreadable: u32 = 0;
        while let Some(line) = self.next()? {
            let is_read = read(&line);
            let is_cut = !is_read && !line.is_whole;
            // A file with CR line endings would otherwise look like a single half-written line.
            if is_cut && line.bytes.trim_ascii().contains(&b'\r') {
                return Err(io::Error::other("its lines end in CR; save it with LF or CRLF"));
            }
            let is_being_written = is_cut && !decode_utf8_lossy(line.bytes).starts_with('[');
            unreadable = unreadable.saturating_add(u32::from(!is_read && !is_being_written));
            let (end, is_whole) = (line.offset + line.bytes.len() as u64, line.is_whole);
            if !is_being_written {
                self.read_up_to = Some(end);
            }
            if !is_whole {
                // Whatever has been written since is the rest of this line, and no line of its own.
                break;
            }
        }
        Ok(unreadable.saturating_add(self.oversized))
    }

    pub(super) fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        let (mut searched, mut is_oversized) = (0, false);
        let (length, is_whole) = loop {
            match memchr::memchr(b'\n', &self.buffer[self.start + searched..self.end]) {
                Some(found) if is_oversized => {
                    self.start += searched + found + 1;
                    (searched, is_oversized) = (0, false);
                    continue;
                }
                Some(found) => break (searched + found, true),
                None => searched = self.end - self.start,
            }
            if is_oversized || searched >= MAX_PAYLOAD {
                self.oversized += u32::from(!is_oversized);
                self.read_up_to = None;
                (self.start, searched, is_oversized) = (self.end, 0, true);
            }
            match (self.fill()?, searched) {
                (0, 0) => return Ok(None),
                (0, _) => break (searched, false),
                _ => {}
            }
        };
        let bytes = &self.buffer[self.start..self.start + length];
        let offset = self.offset + self.start as u64;
        self.start += length + usize::from(is_whole);
        Ok(Some(Line { bytes, offset, is_whole }))
    }

    /// Reads more of the file into the buffer, and returns the number of new bytes.
    fn fill(&mut self) -> io::Result<usize> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.offset += self.start as u64;
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.end == self.buffer.len() {
            self.buffer.resize(self.end + FIRST_BUFFER, 0);
        }
        let count = self.file.read(&mut self.buffer[self.end..])?;
        self.end += count;
        Ok(count)
    }
}

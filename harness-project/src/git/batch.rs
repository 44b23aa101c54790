//! Reads any number of blobs from one `git cat-file`.

use std::mem;
use std::process::{Command, Stdio};
use std::time::Instant;

use harness_core::text::decode_utf8_lossy;

use crate::supervision::Process;

/// The arguments with which git takes a name on each line, and prints what a [`Batch`] reads.
pub const ARGUMENTS: &[&str] = &["cat-file", "--batch=%(objecttype) %(objectsize)", "--buffer"];

/// Reads the output of `git cat-file` as it comes, so that a huge blob is never held.
///
/// ```
/// use harness_project::git::batch::Batch;
///
/// let mut batch = Batch::new(2, <[u8]>::to_vec);
/// for chunk in b"blob 2\nab\nHEAD:x missing\ntree 1\nt\nblob 5\nhello\n".chunks(3) {
///     batch.take(chunk);
/// }
/// assert_eq!(batch.finish(4), Some(vec![Some(b"ab".to_vec()), None, None, Some(b"hel".to_vec())]));
/// ```
#[derive(Debug)]
pub struct Batch<T> {
    largest: usize,
    read: fn(&[u8]) -> T,
    blobs: Vec<Option<T>>,
    header: Vec<u8>,
    body: Vec<u8>,
    /// How many bytes of the body, and of the line break after it, are still to come.
    remaining: usize,
}

impl<T> Batch<T> {
    /// Passes each blob to `read`. One of more than `largest` bytes is cut to one byte over that.
    pub fn new(largest: usize, read: fn(&[u8]) -> T) -> Batch<T> {
        Batch {
            largest,
            read,
            blobs: Vec::new(),
            header: Vec::new(),
            body: Vec::new(),
            remaining: 0,
        }
    }

    /// Gives `names`, such as `main:src/lib.rs`, to a `command` with [`ARGUMENTS`], and reads its answer.
    pub fn ask(
        mut self,
        mut command: Command,
        names: impl Iterator<Item = impl AsRef<str>>,
        deadline: Instant,
    ) -> Option<Vec<Option<T>>> {
        let lines = Vec::from_iter(names.map(|name| name.as_ref().replace('\n', " ") + "\n"));
        if !lines.is_empty() {
            command.stdin(Stdio::piped()).stderr(Stdio::null());
            let mut process = Process::start(command).ok()?;
            process.send_and_close(lines.concat().into_bytes()).ok()?;
            process.finish(|| Instant::now() >= deadline, |chunk| self.take(chunk)).ok()??;
        }
        self.finish(lines.len())
    }

    /// Reads the next part of the output.
    pub fn take(&mut self, mut chunk: &[u8]) {
        while !chunk.is_empty() {
            chunk =
                if self.remaining > 0 { self.take_body(chunk) } else { self.take_header(chunk) };
        }
    }

    /// The answers in order, if there are `count` of them. A name that stands for no blob gets `None`.
    pub fn finish(self, count: usize) -> Option<Vec<Option<T>>> {
        (self.blobs.len() == count).then_some(self.blobs)
    }

    fn take_header<'a>(&mut self, chunk: &'a [u8]) -> &'a [u8] {
        let end = chunk.iter().position(|byte| *byte == b'\n');
        self.header.extend(&chunk[..end.unwrap_or(chunk.len())]);
        let Some(end) = end else { return &[] };
        match decode_utf8_lossy(&self.header).rsplit(' ').next().map(str::parse::<usize>) {
            Some(Ok(size)) => self.remaining = size.saturating_add(1),
            _ => {
                self.header.clear();
                self.blobs.push(None);
            }
        }
        &chunk[end + 1..]
    }

    fn take_body<'a>(&mut self, chunk: &'a [u8]) -> &'a [u8] {
        let (part, rest) = chunk.split_at(self.remaining.min(chunk.len()));
        self.remaining -= part.len();
        // The last byte that is kept is dropped below, as it stands for the line break.
        let room = self.largest.saturating_add(2) - self.body.len();
        self.body.extend(&part[..part.len().min(room)]);
        if self.remaining == 0 {
            self.body.pop();
            let is_blob = mem::take(&mut self.header).starts_with(b"blob ");
            self.blobs.push(is_blob.then(|| (self.read)(&self.body)));
            self.body.clear();
        }
        rest
    }
}

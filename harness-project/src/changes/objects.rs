//! Reads what git holds, any number of files through one process.

use std::mem;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use harness_core::change::{Content, Opacity};
use harness_core::text::decode_utf8_lossy;
use serde::{Deserialize, Serialize};

use super::status::Blind;
use super::version::Held;
use crate::git;
use crate::supervision::Process;

/// What a commit or the index holds at one path, by git's id for it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Object {
    /// A plain file.
    File(String),
    /// A symbolic link.
    Link(String),
    /// A submodule's commit.
    Submodule(String),
}

impl Object {
    /// `None` for the mode of a path that is not there.
    pub(super) fn new(mode: &[u8], id: &[u8]) -> Option<Object> {
        let id = decode_utf8_lossy(id).into_owned();
        match mode {
            b"000000" => None,
            b"120000" => Some(Object::Link(id)),
            b"160000" => Some(Object::Submodule(id)),
            _ => Some(Object::File(id)),
        }
    }
}

/// What each of `objects` holds, in order. `None` stands for a path that is not there.
pub fn read(
    root: &Path,
    objects: &[Option<&Object>],
    deadline: Instant,
) -> Result<Vec<Held>, Blind> {
    let ids = objects.iter().filter_map(|object| match object {
        Some(Object::File(id)) => Some(id.as_str()),
        _ => None,
    });
    let mut files = read_named(root, &Vec::from_iter(ids), deadline)?.into_iter();
    let held = objects.iter().map(|object| match object {
        None => Held::ABSENT,
        // A partial clone may lack it.
        Some(Object::File(_)) => files.next().flatten().unwrap_or(Held::UNKNOWN),
        Some(Object::Link(id)) => Held::opaque(Opacity::Link, id.as_bytes()),
        Some(Object::Submodule(id)) => Held::opaque(Opacity::Repository, id.as_bytes()),
    });
    Ok(held.collect())
}

/// The file that git knows by each name, such as `main:src/lib.rs`. No name may hold a line break.
pub(super) fn read_named(
    root: &Path,
    names: &[&str],
    deadline: Instant,
) -> Result<Vec<Option<Held>>, Blind> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let mut command =
        git::command(root, &["cat-file", "--batch=%(objecttype) %(objectsize)", "--buffer"]);
    command.stdin(Stdio::piped()).stderr(Stdio::null());
    let mut batch = Batch::default();
    let status = Process::start(command).and_then(|mut process| {
        process.send_and_close((names.join("\n") + "\n").into_bytes())?;
        process.finish(|| Instant::now() >= deadline, |chunk| batch.take(chunk))
    });
    let is_whole = status.is_ok_and(|it| it.is_some()) && batch.files.len() == names.len();
    is_whole.then_some(batch.files).ok_or_else(|| Blind::at(deadline))
}

/// Reads the output as it comes, so that a huge file is never held.
#[derive(Default)]
struct Batch {
    files: Vec<Option<Held>>,
    header: Vec<u8>,
    body: Vec<u8>,
    /// How many bytes of the body, and of the line break after it, are still to come.
    remaining: usize,
}

impl Batch {
    fn take(&mut self, mut chunk: &[u8]) {
        while !chunk.is_empty() {
            chunk =
                if self.remaining > 0 { self.take_body(chunk) } else { self.take_header(chunk) };
        }
    }

    fn take_header<'a>(&mut self, chunk: &'a [u8]) -> &'a [u8] {
        let end = chunk.iter().position(|byte| *byte == b'\n');
        self.header.extend(&chunk[..end.unwrap_or(chunk.len())]);
        let Some(end) = end else { return &[] };
        match decode_utf8_lossy(&self.header).rsplit(' ').next().map(str::parse::<usize>) {
            Some(Ok(size)) => self.remaining = size + 1,
            _ => {
                self.header.clear();
                self.files.push(None);
            }
        }
        &chunk[end + 1..]
    }

    fn take_body<'a>(&mut self, chunk: &'a [u8]) -> &'a [u8] {
        let (part, rest) = chunk.split_at(self.remaining.min(chunk.len()));
        self.remaining -= part.len();
        // Two bytes over the limit, less the line break, still show that it is too large.
        self.body.extend(&part[..part.len().min(Content::LARGEST + 2 - self.body.len())]);
        if self.remaining == 0 {
            self.body.pop();
            let is_file = mem::take(&mut self.header).starts_with(b"blob ");
            self.files.push(is_file.then(|| Held::of(&self.body)));
            self.body.clear();
        }
        rest
    }
}

//! Bytes as git's output and its files, and as a path or a blob in them. Git is never run.

use std::fs;
use std::path::Path;

use harness_core::source::{Ignores, is_contained, literal_pattern, tracked_files_named};
use harness_project::git::batch::Batch;
use harness_project::git::status::{Record, State};
use harness_project::git::{Object, path_from, read_raw_diff, records};

use super::super::choose;

pub(super) fn check(input: &[u8]) {
    check_listings(input);
    check_batch(input);
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    check_ignores(folder.path(), &String::from_utf8_lossy(input));
    check_index(folder.path(), input);
}

/// Any name is read as it is.
fn check_listings(input: &[u8]) {
    read_raw_diff(input);
    for name in records(input) {
        Record::read(name);
        let record = |start: &str| [start.as_bytes(), name].concat();
        let [old, new] = [Object::File("01".into()), Object::Link("02".into())].map(Some);
        let (head, index) = (old.clone(), "02".to_owned());
        let (is_staged, is_unstaged, has_new_mode) = (false, true, false);
        let changed = State::Changed { head, index, is_staged, is_unstaged, has_new_mode };
        for (start, state) in [
            ("1 .M N... 100644 100644 100644 01 02 ", changed),
            ("u UU N... 100644 100644 100644 100644 00 01 02 ", State::Unmerged(old.clone())),
            ("? ", State::Untracked),
        ] {
            assert_eq!(Record::read(&record(start)), Some(Record::File(path_from(name), state)));
        }
        let diff = read_raw_diff(&record(":100644 120000 01 02 T\0"));
        assert_eq!(diff, [(path_from(name), [old, new])].into());
    }
}

/// Reading in pieces equals reading in one, and no blob passes for a header.
fn check_batch(input: &[u8]) {
    const LARGEST: usize = 64;
    let read = |output: &[u8], piece: usize, count: usize| {
        let mut batch = Batch::new(LARGEST, <[u8]>::to_vec);
        output.chunks(piece).for_each(|chunk| batch.take(chunk));
        batch.finish(count)
    };
    let (piece, count) = (1 + choose(input, 16), input.len() % 4);
    assert_eq!(read(input, piece, count), read(input, usize::MAX, count), "pieces differ");
    let output = [format!("blob {}\n", input.len()).as_bytes(), input, b"\na 1 missing\n"].concat();
    let kept = input[..input.len().min(LARGEST + 1)].to_vec();
    assert_eq!(read(&output, piece, 2), Some(vec![Some(kept), None]));
}

/// The last pattern that matches decides, and any name can be spelt as one.
fn check_ignores(root: &Path, text: &str) {
    let name = text.lines().last().filter(|it| is_contained(it) && !it.contains('/'));
    let name = name.filter(|it| *it != ".gitignore").unwrap_or("a.rs");
    for mark in ["", "!"] {
        let patterns = format!("{text}\n{mark}{}\n", literal_pattern(name));
        fs::write(root.join(".gitignore"), patterns).expect("the folder takes a file");
        let ignores = Ignores::of(root);
        assert_eq!(ignores.ignores(name, false), mark.is_empty(), "{name:?}");
        assert!(!ignores.ignores("src/web", true) || ignores.ignores("src/web/a.rs", false));
    }
}

/// An index that ends early lists all of its paths or none.
fn check_index(root: &Path, input: &[u8]) {
    fs::create_dir(root.join(".git")).expect("the folder takes another");
    // An include could name any file of this machine.
    if !String::from_utf8_lossy(input).to_lowercase().contains("path") {
        fs::write(root.join(".git/config"), input).expect("the folder takes a file");
    }
    let tracked = |index: &[u8]| {
        fs::write(root.join(".git/index"), index).expect("the folder takes a file");
        tracked_files_named(root, "a")
    };
    let start = tracked(&input[..choose(input, input.len() + 1)]);
    let all = tracked(input);
    assert!(start.is_empty() || start == all, "{start:?} is only part of {all:?}");
}

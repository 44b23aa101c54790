//! The judge, and all that it runs, does no I/O.

use super::source::Source;

/// The judge, and the modules that hold what it runs.
const PURE: [&str; 11] = [
    "judge", "detect", "function", "change", "event", "edit", "shell", "secret", "markdown",
    "text", "conflict",
];
/// Modules whose types it may name besides.
const DATA: [&str; 4] = ["document", "finding", "keyword", "model"];
const EFFECTFUL_MODULES: [&str; 7] = ["env", "fs", "io", "net", "process", "thread", "time"];
/// Methods of `Path` that ask the disk, and macros that print.
const EFFECTFUL_WORDS: [&str; 14] = [
    "canonicalize",
    "exists",
    "is_dir",
    "is_file",
    "is_symlink",
    "metadata",
    "read_dir",
    "read_link",
    "symlink_metadata",
    "try_exists",
    "eprint",
    "eprintln",
    "print",
    "println",
];

#[test]
fn the_judge_does_no_input_or_output() {
    let mut sources = Source::all();
    sources.retain(|source| {
        let module = source
            .file
            .strip_prefix("harness-core/src/")
            .and_then(|it| it.split(['/', '.']).next());
        module.is_some_and(|module| PURE.contains(&module))
    });
    assert!(sources.iter().any(|source| source.is_in("judge")));
    for source in &sources {
        assert_eq!(effects(source), [""; 0], "in {}", source.file);
    }
}

#[test]
fn each_kind_of_effect_is_found() {
    let code = "use std::{fs, fmt}; use crate::{event::Event, source::open}; fn f(p: &Path) { p.exists(); }";
    assert_eq!(effects(&Source::parse("a.rs", code)), ["std::fs", "crate::source::open", "exists"]);
}

#[test]
fn only_the_judge_runs_a_matcher() {
    let mut sources = Source::all();
    sources.retain(|source| source.words.iter().any(|word| word == "observe"));
    let files = Vec::from_iter(sources.iter().filter(|it| !it.is_in("detect")).map(|it| &it.file));
    assert_eq!(files, ["harness-core/src/judge/mod.rs"]);
}

fn effects(source: &Source) -> Vec<&str> {
    let paths = source.paths.iter().filter(|path| match Vec::from_iter(path.split("::"))[..] {
        ["std", module, ..] => EFFECTFUL_MODULES.contains(&module),
        ["crate", module, ..] => !PURE.contains(&module) && !DATA.contains(&module),
        _ => false,
    });
    let words = source.words.iter().filter(|word| EFFECTFUL_WORDS.contains(&word.as_str()));
    paths.chain(words).map(String::as_str).collect()
}

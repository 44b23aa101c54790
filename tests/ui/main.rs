//! What the compiler shows for each misuse of an attribute: one error for one mistake, at its tokens.
//!
//! After a deliberate change, `TRYBUILD=overwrite cargo test --test ui` rewrites the expected text.

#![cfg(feature = "tools")]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::path::{Path, PathBuf};

use harness_core::cargo::Scanned;
use harness_core::compile::{Request, compile};

const TOML: [(&str, &str); 3] = [
    ("harness.toml", "runtimes = []\ncaps.lines = 1\n"),
    ("primitives/rules/named.toml", "text = \"Text.\"\ndetector = \"absent\"\n"),
    ("primitives/rules/unclosed.toml", "text = \"Text.\n"),
];

#[test]
fn each_mistake_gives_one_error() {
    let scan = build_step_of(["tool_names.rs", "catalog.rs"]);
    #[expect(unsafe_code, reason = "trybuild passes on nothing but this process's environment")]
    // SAFETY: this is the binary's only test, so no other thread reads the environment.
    unsafe {
        std::env::set_var("HARNESS_SCAN", scan);
    }
    // With one passing case trybuild would build every dependency, not check it. Those are in `attributes.rs`.
    trybuild::TestCases::new().compile_fail("tests/ui/fail/*.rs");
}

/// trybuild runs no build script, so this runs the same checks on `cases` and leaves what they found.
fn build_step_of(cases: [&str; 2]) -> PathBuf {
    let root = &Path::new(env!("CARGO_TARGET_TMPDIR")).join("ui-scan");
    let _ = fs::remove_dir_all(root);
    for folder in ["src/bin", "primitives/rules"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    for case in cases {
        fs::copy(Path::new("tests/ui/fail").join(case), root.join("src/bin").join(case)).unwrap();
    }
    for (path, text) in TOML {
        fs::write(root.join(path), text).unwrap();
    }
    let manifest = "[package]\nname = 'harness-tests'\n[build-dependencies]\nharness = '0.1'\n";
    fs::write(root.join("Cargo.toml"), manifest).unwrap();
    let compilation = compile(Request { root, stock: &[], packs: None, plan: None }).unwrap();
    let mut scanned = Scanned::of(&compilation).unwrap();
    // The other cases are in the same package, and must not be blamed for being unseen.
    scanned.keys = None;
    let path = root.join("scan.json");
    fs::write(&path, serde_json::to_vec(&scanned).unwrap()).unwrap();
    path
}

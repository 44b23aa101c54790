//! A text as `harness.pins`, as a pinned rule, and as the URL of an include.

use std::fs;

use harness_core::document::Node;
use harness_core::finding::{Findings, Span};
use harness_core::model::GitSource;
use harness_core::parse::config::read_config;
use harness_core::parse::read_catalog;
use harness_core::pin::{self, Pin, Pins};
use harness_core::secret::mask_urls;
use harness_core::source::{SourceFile, is_contained};
use harness_core::text::is_hidden;
use serde_json::json;

/// No input spells it, as it is taken out.
const PASSWORD: &str = "§";

pub(super) fn check(input: &[u8]) {
    for pin in read(input).iter().flat_map(|it| it.intact.iter().chain(&it.broken)) {
        assert!(pin.files.iter().all(|file| is_contained(&file.path)), "{pin:?}");
    }
    let text = String::from_utf8_lossy(input);
    let url = text.lines().next().unwrap_or_default().replace(PASSWORD, "");
    check_url(&url);
    check_copy(url, input);
}

/// Any bytes come back from a pin, whatever a checkout does to its line ends.
fn check_copy(url: String, input: &[u8]) {
    let (path, bytes) = ("primitives/rules/a.toml".into(), input.to_vec().into());
    let pin = Pin {
        source: GitSource { url, reference: None, path: String::new() },
        commit: "0123abc".to_owned(),
        files: vec![SourceFile { path, bytes, is_executable: false }],
    };
    let findings = &mut Findings::default();
    read_catalog(pin.declarations(findings), findings);

    let stored = pin::draft(std::slice::from_ref(&pin)).bytes;
    let stored = str::from_utf8(&stored).expect("pins are text");
    assert!(!stored.contains(|it| is_hidden(it) && it != '\n'), "a reviewer misses a character");
    let pins = read(stored.replace('\n', " \r\n").as_bytes()).expect("it is this format");
    assert!(pins.fault.is_none(), "{:?}", pins.fault);
    assert!(pins.get(&pin.source).is_some_and(|it| it.has_files_of(&pin)), "the copy differs");
}

/// Git never gets an option for a URL, and no password is stored or shown.
fn check_url(url: &str) {
    let include = |url: &str| {
        let node = Node::from_json(&json!({ "include": [{ "git": url }] }), &Span::file("a"));
        let mut findings = Findings::default();
        let include = read_config(&node, &mut findings).git_includes.pop();
        assert_eq!(include.is_none(), findings.has_errors(), "{url:?}");
        assert!(!format!("{findings:?}").contains(PASSWORD), "{findings:?}");
        include
    };
    if let Some(include) = include(url) {
        assert!(!include.written_url.starts_with('-') && !include.written_url.contains(is_hidden));
        assert!(!include.source.folder().is_empty());
    }
    for scheme in ["https://", "ssh://", ""] {
        let with_password = format!("{scheme}ada:{PASSWORD}@{url}");
        assert!(include(&with_password).is_none(), "{with_password:?} is taken");
        assert!(scheme.is_empty() || !mask_urls(&with_password).contains(PASSWORD));
    }
}

fn read(bytes: &[u8]) -> Option<Pins> {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    fs::write(folder.path().join(pin::FILE), bytes).expect("the folder takes a file");
    Pins::of_project(folder.path()).ok()
}

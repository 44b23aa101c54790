//! An instruction file: its code, links, wording and gist, and the rules that are drafted from it.

use std::fs;
use std::path::Path;

use harness_core::event::path::normalize;
use harness_core::finding::Lint;
use harness_core::gist::gist;
use harness_core::links::{anchor, localize, rewrite};
use harness_core::markdown::{Line, classify};
use harness_core::text::decode;
use harness_core::wording::Wording;
use harness_setup::import::enforce;

pub fn check(input: &[u8]) {
    let Some(text) = decode(input) else { return };
    check_fences(&text);
    let same = rewrite(&text, |target| {
        check_link(target);
        Some(target.to_owned())
    });
    assert_eq!(same, text, "rewriting links changes other text");
    assert!(Wording::of(&text).has(&text), "a text lacks one of its own lines");
    check_gist(["a.md", "a.md", "a.json", "a.ts", "a.css"][input.len() % 5], &text);
    check_drafts(&text);
}

fn check_fences(text: &str) {
    assert!(classify(text).map(|(line, _)| line).eq(text.lines()), "a line is lost");
    let mut is_open = false;
    for (line, kind) in classify(text) {
        assert!(is_open || matches!(kind, Line::Text | Line::Opening), "no fence holds {line:?}");
        is_open = matches!(kind, Line::Opening | Line::Code { .. });
    }
}

/// A link leads to the same file from wherever its text lands.
fn check_link(target: &str) {
    let is_bare = !target.contains(['(', ')', '<', '"', ' ', '`']);
    let Some(anchored) = anchor(target, "docs/web").filter(|_| is_bare) else { return };
    let end = |folder: &str, target: &str| normalize(&Path::new("/app").join(folder).join(target));
    for folder in ["", "docs/", "docs/web/", ".claude/rules/"] {
        let link = localize(&format!("]({anchored}"), &format!("{folder}AGENTS.md"));
        assert_eq!(end(folder, &link[2..]), end("docs/web", target), "{link:?} in {folder:?}");
    }
}

fn check_gist(path: &str, text: &str) {
    let of = |text: String| gist(path, text.as_bytes()).expect("formatters take it");
    let plain = of(format!("{text}\n"));
    assert_eq!(of(format!("{text}\n").replace('\n', "\r\n")), plain, "line ends matter");
    assert_ne!(of(format!("{text}\n\nMore\n")), plain, "a further word does not matter");
}

/// Every draft compiles, quotes its file, and is made only once.
fn check_drafts(text: &str) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let root = folder.path();
    for (name, text) in [("harness.toml", "runtimes = []\ncatalog = false\n"), ("AGENTS.md", text)]
    {
        fs::write(root.join(name), text).expect("the folder takes a file");
    }
    let plan = || enforce::plan(root, &[], None).expect("the drafts compile");
    let first = plan();
    let statements = first.drafts.new.iter().map(|(_, it)| it).chain(&first.drafts.left);
    statements.for_each(|it| assert!((1..=text.lines().count()).contains(&it.line), "{it:?}"));
    let stale = first.compilation.findings.iter().find(|it| it.lint == Lint::StaleSource);
    assert!(stale.is_none(), "a draft misquotes its file: {:?}", first.drafts.new);
    assert_eq!(first.compilation.catalog.rules.len(), first.drafts.new.len());
    if !first.changes.is_empty() {
        first.changes.iter().for_each(|it| it.apply(root).expect("the folder takes a file"));
        let again = plan().changes;
        assert!(again.is_empty(), "drafting again changes {again:?}");
    }
}

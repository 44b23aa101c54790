//! The mechanical rules of five public repositories' instruction files, each written anew as a rule of ours.
//!
//! The folders stand for openai/codex, astral-sh/ruff, cloudflare/workers-sdk, pydantic/pydantic-ai and coder/coder. The
//! rules are those teams'; the words, detectors and examples are not. A rule that is not exact says why in its first line.

mod linters;
mod sessions;

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Sandbox, snapshot};

const REPOSITORIES: [&str; 5] = ["codex", "ruff", "workers-sdk", "pydantic-ai", "coder"];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/real_rules").join(name)
}

fn read(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap()
}

/// The id and the text of each rule of `repository`.
fn rules(repository: &str) -> impl Iterator<Item = (String, Vec<u8>)> {
    let files = snapshot(&fixture(repository)).into_iter();
    files.filter_map(|(name, text)| Some((name.strip_suffix(".toml")?.to_owned(), text)))
}

#[test]
fn every_rule_builds_with_no_finding_and_holds_to_its_examples() {
    for repository in REPOSITORIES {
        let project = Sandbox::new("catalog = false");
        for (id, text) in rules(repository) {
            project.write(format!("primitives/rules/{id}.toml"), text);
        }
        project.run("generate").expect(0).never_says("warning[");
    }
}

#[test]
fn the_cookbook_counts_the_exact_rules_and_each_has_examples() {
    let page = include_str!("../../docs/guide/cookbook.md");
    let names = REPOSITORIES.map(|it| rules(it).map(move |(id, _)| format!("{it}/{id}")));
    let names = Vec::from_iter(names.into_iter().flatten());
    let is_exact = |name: &&String| !read(&format!("{name}.toml")).starts_with("# Not exact: ");
    let exact = Vec::from_iter(names.iter().filter(is_exact));
    assert!(page.contains(&format!("{} of the {}", exact.len(), names.len())));
    for name in exact {
        let rule = read(&format!("{name}.toml"));
        let has_examples = rule.contains("fires = ") && rule.contains("quiet = ");
        assert!(has_examples || linters::CASES.iter().any(|case| case.rule == name), "{name}");
    }
}

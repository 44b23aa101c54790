//! The mechanical rules of five public repositories' instruction files, each written anew as a rule of ours.
//!
//! The folders stand for openai/codex, astral-sh/ruff, cloudflare/workers-sdk, pydantic/pydantic-ai and coder/coder. The
//! rules are those teams'; the words, detectors and examples are not. `docs/guide/cookbook.md` lists the ones that are not exact.

mod linters;
mod sessions;

use std::collections::BTreeSet;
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
fn the_cookbook_counts_the_rules_that_it_does_not_list_as_exact() {
    let page = include_str!("../../docs/guide/cookbook.md");
    let names = REPOSITORIES.map(|it| rules(it).map(move |(id, _)| format!("{it}/{id}")));
    let names = BTreeSet::from_iter(names.into_iter().flatten());
    let table = page.split_once("| Not exact |").unwrap().1;
    let listed = table.lines().filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0));
    let listed = BTreeSet::from_iter(listed.map(str::to_owned));
    assert!(listed.is_subset(&names), "{listed:?}");
    assert!(page.contains(&format!("{} of the {}", names.len() - listed.len(), names.len())));
    for name in names.difference(&listed) {
        let rule = read(&format!("{name}.toml"));
        let has_examples = rule.contains("fires = ") && rule.contains("quiet = ");
        assert!(has_examples || linters::CASES.iter().any(|case| case.rule == name), "{name}");
    }
}

//! Checks texts for secrets, merge conflicts, personal home folders and repository paths that do not exist.

use std::cell::LazyCell;
use std::path::Path;

use crate::conflict;
use crate::detect::Detector;
use crate::document::{Node, Spanned, Value};
use crate::finding::{Findings, Lint, Span};
use crate::links;
use crate::markdown::Code;
use crate::model::{Catalog, Kind, Origin};
use crate::parse::files::FOLDER;
use crate::secret;
use crate::source::read_lossy;
use crate::text::decode;

/// Keys whose text may show an example credential. The empty key stands for a supporting file.
const PROSE_KEYS: [&str; 3] = ["text", "description", ""];
const HOME_FOLDERS: [&str; 3] = ["/home/", "/Users/", ":\\Users\\"];
/// Limits the findings per text, so that a file full of keys does not bury the others.
const MOST_IN_ONE_TEXT: usize = 20;

pub(super) fn check_texts(catalog: &Catalog, findings: &mut Findings) {
    for declaration in catalog.declarations.values().filter(|declaration| declaration.is_own()) {
        let has_detector = matches!(declaration.key.kind, Kind::Rule | Kind::Detector);
        // A detector's patterns and examples contain secrets and home paths on purpose.
        let skipped: &[&str] = if has_detector { &Detector::KEYS } else { &[] };
        if let Some(document) = &declaration.document {
            check_node("", document, skipped, findings);
        }
        for file in &declaration.files {
            let Some(text) = decode(&file.bytes) else { continue };
            let folder = match &declaration.origin {
                Origin::Included(folder) | Origin::Pinned { folder, .. } => folder,
                _ => FOLDER,
            };
            let span = Span::whole(format!("{folder}/{}/{}", declaration.key, file.path), &text);
            check_text("", &text, &span, findings);
        }
    }
}

/// Checks `harness.toml`, parts of which reach generated files too.
pub(crate) fn check_config_texts(config: &Node, findings: &mut Findings) {
    check_node("", config, &[], findings);
}

fn check_node(key: &str, node: &Node, skipped: &[&str], findings: &mut Findings) {
    match &node.value {
        Value::String(text) => check_text(key, text, &node.span, findings),
        Value::Array(items) => {
            items.iter().for_each(|item| check_node(key, item, skipped, findings))
        }
        Value::Table(entries) => {
            let texts = entries.iter().filter(|(key, _)| !skipped.contains(&key.text.as_str()));
            texts.for_each(|(key, node)| check_node(&key.text, node, skipped, findings));
        }
        Value::Integer(_) | Value::Float(_) | Value::Boolean(_) => {}
    }
}

fn check_text(key: &str, text: &str, span: &Span, findings: &mut Findings) {
    // Some credentials are known only by the name that they are assigned to.
    let assignment = format!("{key} = {text}");
    for secret in secret::find(&assignment).into_iter().take(MOST_IN_ONE_TEXT) {
        let (lint, help) = if PROSE_KEYS.contains(&key) && secret.is_example(&assignment) {
            (
                Lint::ExampleSecret,
                "if it is made up, set `example-secret = \"allow\"` under `[lints]`; if not, rotate it",
            )
        } else {
            (Lint::SecretInText, "rotate it, then name an environment variable in its place")
        };
        let message = format!("this holds {}", secret.kind);
        findings.report(lint, &span.within(&assignment, secret.range.start), message, help);
    }
    // A text about resolving conflicts shows the markers in a fenced block.
    let code = LazyCell::new(|| Code::of(text));
    if let Some(offset) = conflict::markers(text).find(|offset| !code.is_fenced(*offset)) {
        let (message, help) = ("this holds a merge conflict", "resolve it, and remove the markers");
        findings.report(Lint::MergeConflict, &span.within(text, offset), message, help);
    }
    for (offset, home) in home_paths(text).take(MOST_IN_ONE_TEXT) {
        let help = "use a path relative to the repository, or start it with `~/`";
        let message = format!("`{home}` is one person's home folder");
        findings.report(Lint::HomePath, &span.within(text, offset), message, help);
    }
}

fn home_paths(text: &str) -> impl Iterator<Item = (usize, &str)> {
    HOME_FOLDERS
        .into_iter()
        .filter(|prefix| text.contains(prefix))
        .flat_map(|prefix| text.match_indices(prefix))
        .filter_map(|(offset, prefix)| {
            let is_mid_path = prefix.starts_with('/')
                && text[..offset]
                    .ends_with(|before: char| before.is_alphanumeric() || before == '.');
            let name = text[offset + prefix.len()..]
                .split(|after: char| !after.is_alphanumeric() && !"_-".contains(after))
                .next()?;
            (!is_mid_path && !name.is_empty()).then(|| {
                (offset, text[offset..offset + prefix.len() + name.len()].trim_start_matches(':'))
            })
        })
}

pub(super) fn check_repository_paths(root: &Path, catalog: &Catalog, findings: &mut Findings) {
    // A fresh clone has no `target/` or `dist/`, yet a rule may well speak of them.
    let ignore_file = read_lossy(&root.join(".gitignore")).unwrap_or_default();
    let ignored: Vec<&str> = ignore_file
        .lines()
        .map(|line| line.trim().trim_matches('/'))
        .chain([".git", ".harness"])
        .collect();
    for rule in catalog.rules.iter().filter(|rule| rule.is_own()) {
        let Spanned { text, span } = &rule.text.written;
        if let Some(folder) = rule.directory.as_ref().filter(|folder| !root.join(folder).is_dir()) {
            let message = format!("rule `{}` is for `{folder}`, which is not a folder", rule.id());
            let help = "update `directory`";
            findings.report(Lint::MissingPath, &rule.declaration.span, message, help);
        }
        // A quoted sentence is the source's to keep right.
        if rule.aim.source.is_some() {
            continue;
        }
        let is_missing = |path: &str| {
            !ignored.iter().any(|name| Path::new(path).starts_with(name) && !name.is_empty())
                && !root.join(path).exists()
                && !rule.directory.iter().any(|folder| root.join(folder).join(path).exists())
        };
        let words = text.split_whitespace().filter(|word| word.contains('/'));
        let paths = words.filter_map(|word| repository_path(root, word));
        for path in paths.filter(|path| is_missing(path)).take(MOST_IN_ONE_TEXT) {
            let message = format!("rule `{}` names `{path}`, which does not exist", rule.id());
            let span = span.within(text, text.find(path).unwrap_or(0));
            findings.report(Lint::MissingPath, &span, message, "update the rule");
        }
    }
}

/// The word as a path, if it clearly is one: `origin/main` and `and/or` are not.
fn repository_path<'a>(root: &Path, word: &'a str) -> Option<&'a str> {
    let word = word.rsplit("](").next()?.trim_start_matches(['(', '`', '"', '\'']);
    let word = word.trim_end_matches(['.', ',', ';', ':', ')', '`', '"', '\'']);
    let word = word.strip_prefix(links::PROJECT).unwrap_or(word);
    let path = word.strip_prefix("./").unwrap_or(word);
    let (first, rest) = path.split_once('/')?;
    let is_plain =
        path.chars().all(|character| character.is_alphanumeric() || "/._-".contains(character));
    let is_host_or_parent = first.is_empty() || first.rfind('.').is_some_and(|dot| dot > 0);
    let has_extension = Path::new(rest)
        .extension()
        .is_some_and(|extension| extension.to_string_lossy().starts_with(char::is_alphabetic));
    (is_plain
        && !is_host_or_parent
        && (has_extension || path.ends_with('/') || root.join(first).is_dir()))
    .then_some(path)
}

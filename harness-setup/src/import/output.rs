//! Turns planned sources into writes.

use std::collections::BTreeSet;
use std::path::Path;

use harness_core::finding::{Finding, Findings, Lint, Span};
use harness_core::install::{Action, Change};
use harness_core::parse::files::FOLDER;
use harness_core::source::{SourceFile, literal_pattern, read_lossy};

use super::draft::text_file;
use super::tree::Tree;

/// The changes that write `files`, in order.
pub(super) fn changes(tree: &Tree, mut files: Vec<SourceFile>) -> Result<Vec<Change>, Findings> {
    files.splice(..0, exceptions(tree, &files)?);
    let change = |file: SourceFile| {
        if let Some(link) = tree.link_to(&file.path).filter(|link| tree.real(link).is_none()) {
            let (message, help) =
                ("this link leaves the project", "replace it with a file or folder");
            return Err(refusal(Lint::UnreadableFile, link, message, help));
        }
        let (is_new, is_executable) = (!tree.has(&file.path), file.is_executable.then_some(true));
        let action = Action::Write { bytes: file.bytes.into_owned(), is_executable, is_new };
        Ok(Change { path: file.path.into_owned(), action })
    };
    files.into_iter().map(change).collect()
}

/// A `.gitignore` that re-includes each new file that git would ignore, since ignored files are not compiled.
fn exceptions(tree: &Tree, files: &[SourceFile]) -> Result<Option<SourceFile>, Findings> {
    let ignored = files.iter().filter(|file| tree.is_ignored(&file.path));
    // Git does not look inside an ignored folder, so each parent is re-included too.
    let steps = ignored.filter_map(|file| Path::new(&*file.path).strip_prefix(FOLDER).ok());
    let steps = steps.flat_map(Path::ancestors).filter_map(Path::to_str);
    let steps = BTreeSet::from_iter(steps.filter(|step| !step.is_empty()));
    if steps.is_empty() {
        return Ok(None);
    }
    if tree.ignores.ignores(FOLDER, true) {
        let message = format!("git ignores `{FOLDER}`, so nothing in it would be a source");
        let help = format!("add `!/{FOLDER}/` to `.gitignore`");
        return Err(refusal(Lint::InvalidValue, FOLDER, &message, &help));
    }
    let path = format!("{FOLDER}/.gitignore");
    let old = read_lossy(&tree.root.join(&path)).unwrap_or_default();
    let new = steps.into_iter().map(|step| format!("!{}", literal_pattern(step)));
    let lines = old.lines().map(str::to_owned).chain(new);
    Ok(Some(text_file(&path, lines.map(|line| line + "\n").collect())))
}

pub(super) fn refusal(lint: Lint, path: &str, message: &str, help: &str) -> Findings {
    Finding::new(lint, &Span::file(path), message, help).into()
}

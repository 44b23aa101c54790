//! What an import decided or noticed, beyond the primitives that it writes.

use std::collections::BTreeSet;

use harness_core::finding::{Lint, quoted_list};

use super::draft::Draft;
use super::original::Original;
use super::project::Project;
use super::tree::Tree;
use super::trial::Trial;

pub(super) fn notes(
    tree: &Tree,
    originals: &[Original],
    project: &Project,
    trial: &Trial,
) -> Vec<String> {
    let mut notes = Vec::new();
    let added = &trial.in_force - &project.runtimes();
    if !added.is_empty() {
        notes.push(format!("`runtimes` gains {}", listed(&added)));
    }
    if !trial.indirect_readers.is_empty() {
        notes.push(format!("the project has no file of {}, but each read some of this text; take one that nobody uses out of `runtimes`", listed(&trial.indirect_readers)));
    }
    let runtimes_losing_text = trial.runtimes_losing_text(trial.drafts.iter(), originals);
    if !runtimes_losing_text.is_empty() {
        notes.push(format!("{} read some of this text too, and will not now; if you use one, add it to `runtimes` in harness.toml", listed(&runtimes_losing_text)));
    }
    notes.extend(measures(&trial.drafts));
    let aimed = trial.drafts.iter().filter(|draft| draft.get("runtimes").is_some()).count();
    if aimed > 0 {
        notes.push(format!("`runtimes` keeps {aimed} of the primitives to the runtimes that had them; delete that key to share one"));
    }
    let mut seen = BTreeSet::new();
    notes.extend(
        originals.iter().flat_map(|it| &it.notes).filter(|note| seen.insert(*note)).cloned(),
    );
    notes.extend(moved(originals, trial));
    let tools = BTreeSet::from_iter(originals.iter().filter_map(|it| it.source.tool.as_ref()));
    notes.extend(tools.iter().map(|tool| format!("the sources of `{tool}` stay in place; stop running it, or it will overwrite the generated files")));
    if !trial.tool_outputs.is_empty() {
        let tool_outputs = listed(&trial.tool_outputs);
        notes.push(format!("git ignores {tool_outputs}, which are taken for its output: `generate` puts them away unread"));
    }
    let is_lost = |path: &&String| tree.is_ignored(path) && !project.generates(path);
    let ignored = Vec::from_iter(trial.compilation.outputs.iter().filter(is_lost));
    if !ignored.is_empty() {
        let ignored = listed(ignored);
        notes.push(format!("git would ignore the generated {ignored}; change `.gitignore`, or have each clone generate"));
    }
    let cuts = trial.compilation.findings.iter().filter(|it| it.lint == Lint::TruncatedOutput);
    notes.extend(cuts.map(|cut| format!("{}: {}", cut.span.path, cut.message)));
    notes
}

fn measures(drafts: &[Draft]) -> Vec<String> {
    let offers = drafts.iter().filter_map(|draft| {
        let (path, detector) = (draft.path(), draft.get("detector")?);
        Some(format!("{path} is offered a stock detector, {detector}; it only measures until you add `enforce`"))
    });
    let unreviewed = drafts.iter().filter(|draft| draft.get("opt_out").is_some()).count();
    let opt_outs = format!(
        "the opt-out of {unreviewed} of the rules is marked as unreviewed, which `harness lint` counts"
    );
    offers.chain((unreviewed > 0).then_some(opt_outs)).collect()
}

/// A note on the original files that the imported text mentions, and that `generate` will move aside.
fn moved(originals: &[Original], trial: &Trial) -> Option<String> {
    let texts = Vec::from_iter(trial.drafts.iter().filter_map(|draft| draft.get("text")?.as_str()));
    let is_missed = |original: &&Original| {
        original.source.tool.is_none()
            && !original.files().is_empty()
            && !trial.compilation.outputs.contains(&original.path)
            && texts.iter().any(|text| text.contains(&original.path))
    };
    let named = BTreeSet::from_iter(originals.iter().filter(is_missed).map(|it| &it.path));
    (!named.is_empty()).then(|| {
        format!(
            "the text names {}, which `generate` puts away; update it where that matters",
            listed(named)
        )
    })
}

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    quoted_list(names.into_iter().map(String::as_str))
}

//! Maps each id in a corpus to the project's detectors that are scored for it.

use std::path::Path;

use harness_core::compile::Compilation;
use harness_core::document::{Node, Table, Value, parse_toml};
use harness_core::finding::{Finding, Findings};
use harness_core::source::SourceFile;

use super::Corpus;
use crate::Rulebook;

/// An optional file at the project's root, for a corpus whose ids differ from the project's.
const FILE: &str = "validity.toml";

/// A label's id, and what is run for it.
#[derive(Debug)]
pub struct Binding {
    pub(super) id: String,
    /// Empty if the project has nothing of that name.
    pub(super) scored: Rulebook,
    /// With this, a hit stands only if one of these detectors hits later in the session.
    pub(super) followed_by: Option<Rulebook>,
}

impl Binding {
    /// Binds each id as `validity.toml` says, or else to the rule or detector named by its last part.
    pub fn all(
        corpus: &Corpus,
        root: &Path,
        compilation: &Compilation,
        findings: &mut Findings,
    ) -> Vec<Binding> {
        let written = findings.take(load(root)).flatten();
        let select = |name: &str| Rulebook::select(root, compilation, name);
        let named = |node: &Node| {
            select(node.string()?).map_err(|unknown| node.invalid(unknown.message, unknown.help))
        };
        let bind = |id: &str| {
            let (scored, followed_by) = match written.as_ref().and_then(|table| table.get(id)) {
                None => (select(id.rsplit('/').next().unwrap_or(id)).ok(), None),
                Some(node) if matches!(node.value, Value::Table(_)) => {
                    let mut table = Table::open(node, &["detector", "followed_by"], findings);
                    (table.required("detector", named), table.optional("followed_by", named))
                }
                Some(node) => (findings.take(named(node)), None),
            };
            Binding { id: id.to_owned(), scored: scored.unwrap_or_default(), followed_by }
        };
        corpus.ids().into_iter().map(bind).collect()
    }

    /// All that it runs.
    pub fn rulebooks(&mut self) -> impl Iterator<Item = &mut Rulebook> {
        [&mut self.scored].into_iter().chain(&mut self.followed_by)
    }
}

fn load(root: &Path) -> Result<Option<Node>, Finding> {
    SourceFile::read_text(root, FILE)?.map(|text| parse_toml(FILE, &text)).transpose()
}

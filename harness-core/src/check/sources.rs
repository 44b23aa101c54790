//! Checks that each rule with a `source` still quotes it.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::Path;

use crate::finding::{Findings, Lint};
use crate::model::{Catalog, Origin};
use crate::source::read_lossy;
use crate::wording::Wording;

pub(super) fn check_sources(root: &Path, catalog: &Catalog, findings: &mut Findings) {
    // An import moves a file's text into rules.
    let imported = LazyCell::new(|| {
        let loaded = catalog.rules.iter().filter(|rule| rule.aim.source.is_none());
        Wording::of(&Vec::from_iter(loaded.map(|rule| rule.text.text())).join("\n"))
    });
    let mut files = HashMap::new();
    for rule in catalog.rules.iter().filter(|rule| rule.declaration.origin == Origin::Project) {
        let Some(source) = &rule.aim.source else { continue };
        let read = || Wording::of(&read_lossy(&root.join(source)).unwrap_or_default());
        let text = rule.text.text();
        if !files.entry(source).or_insert_with(read).has(text) && !imported.has(text) {
            let message = format!("`{source}` no longer has the sentence of rule `{}`", rule.id());
            let help = "if it was reworded, run `harness enforce` or update `text`; if it is gone, delete the rule";
            findings.report(Lint::StaleSource, &rule.text.written.span, message, help);
        }
    }
}

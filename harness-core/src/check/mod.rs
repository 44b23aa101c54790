//! The checks that take the whole catalog to see.
//!
//! Stock and pack primitives were checked by their own builds. Here they count toward caps and
//! constraints, but a reference of theirs to something switched off is dropped, not blamed.

mod budget;
mod constraints;
mod experiments;
mod references;
mod routing;
mod text;
mod tools;

use std::path::Path;

pub use budget::Budget;
pub use constraints::check_constraints;
pub(crate) use experiments::check_experiments;
pub(crate) use text::check_config_texts;
pub(crate) use tools::check_tools;

use crate::finding::Findings;
use crate::model::{Catalog, DetectorUse, Logic};
use crate::resolve::Stances;

/// Runs every check but the caps, which also depend on the runtimes.
pub fn check(root: &Path, catalog: &Catalog, stances: &Stances, findings: &mut Findings) {
    references::check_references(catalog, findings);
    check_examples(catalog, findings);
    check_constraints(catalog, stances, findings);
    text::check_texts(catalog, findings);
    text::check_repository_paths(root, catalog, findings);
}

fn check_examples(catalog: &Catalog, findings: &mut Findings) {
    let of_rules =
        catalog.rules.iter().filter(|rule| rule.is_own()).flat_map(|rule| rule.detectors());
    let inline = of_rules.filter_map(|detector| match detector {
        DetectorUse::Own(logic) => Some(&**logic),
        DetectorUse::Named(_) => None,
    });
    let named = catalog
        .detectors
        .iter()
        .filter(|detector| detector.is_own())
        .map(|detector| &detector.logic);
    for logic in inline.chain(named) {
        if let Logic::Matcher { detector, .. } = logic {
            detector.check_examples(findings);
        }
    }
}

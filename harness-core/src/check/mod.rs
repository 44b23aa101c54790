//! The checks that need the whole catalog.
//!
//! Stock and pack primitives were checked by their own builds. Here they count toward caps and
//! constraints, but their references to disabled primitives are dropped without a finding.

mod budget;
mod constraints;
mod examples;
mod experiments;
mod references;
mod routing;
mod sources;
mod text;
mod tools;

use std::path::Path;

pub use budget::Budget;
pub use constraints::check_constraints;
pub use examples::check_examples;
pub(crate) use experiments::check_experiments;
pub(crate) use text::check_config_texts;
pub(crate) use tools::check_tools;

use crate::finding::Findings;
use crate::model::Catalog;
use crate::resolve::Stances;

/// Runs every check but the caps, which also depend on the runtimes.
pub fn check(root: &Path, catalog: &Catalog, stances: &Stances, findings: &mut Findings) {
    references::check_references(catalog, findings);
    examples::check_own_examples(catalog, findings);
    check_constraints(catalog, stances, findings);
    sources::check_sources(root, catalog, findings);
    text::check_texts(catalog, findings);
    text::check_repository_paths(root, catalog, findings);
}

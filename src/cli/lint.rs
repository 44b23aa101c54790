//! `harness lint`.

use harness_core::install::OnConflict;

use super::project;
use super::report::{Outcome, Status, counted, print, show_findings};

pub(super) fn run() -> Outcome {
    let root = project::root()?;
    // Planned, though never applied, as the build's findings include those about settings files.
    let compilation = project::compile(&root, Some(OnConflict::Keep)).inspect_err(|_| {
        print("always loaded: tokens and lines are unknown until harness.toml can be read");
    })?;
    let shown = show_findings(&root, &compilation.findings);
    let errors = compilation.findings.iter().filter(|finding| finding.is_error()).count();
    let warnings = compilation.findings.iter().count() - errors;
    print(compilation.budget);
    let unreviewed = compilation.catalog.rules.iter().filter(|rule| !rule.is_reviewed).count();
    if unreviewed > 0 {
        let opt_outs = counted(unreviewed, "unreviewed opt-out");
        print(format_args!("{opt_outs}: give each a detector or a reason, and remove `reviewed`"));
    }
    let primitives = counted(compilation.catalog.declarations.len(), "primitive");
    print(format_args!(
        "{primitives}: {}, {}",
        counted(errors, "error"),
        counted(warnings, "warning")
    ));
    shown.map(|()| Status::Success)
}

//! `harness uninstall --project`.

use harness_core::compile::plan_uninstall;
use harness_core::finding::Findings;
use harness_core::install::{Plan, exclusive, restorations};

use super::generate::apply;
use super::project;
use super::report::{Outcome, counted, print, show_findings};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Undo `generate` in this project; the primitives and harness.toml stay
    #[arg(long, required = true)]
    project: bool,
}

pub(super) fn run(_: &Flags) -> Outcome {
    let root = project::root()?;
    let _lock = exclusive(&root);
    let mut findings = Findings::default();
    let removal = plan_uninstall(&root, &mut findings);
    show_findings(&root, &findings)?;
    let status = apply(&root, &removal)?;
    let restoration = Plan { changes: restorations(&root), ..Plan::default() };
    apply(&root, &restoration)?;
    print(format_args!(
        "{}; {} restored",
        counted(removal.changes.len(), "change"),
        counted(restoration.changes.len(), "file")
    ));
    Ok(status)
}

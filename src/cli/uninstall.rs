//! `harness uninstall`.

use harness_core::compile::plan_uninstall;
use harness_core::finding::Findings;
use harness_core::install::{Action, Plan, exclusive, restorations};
use harness_setup::user::Install;

use super::generate::apply;
use super::report::{Outcome, Status, counted, print, show_findings};
use super::{project, sync};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Undo `generate` in this project instead; the primitives and harness.toml stay
    #[arg(long)]
    project: bool,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    if flags.project { from_project() } else { from_home() }
}

fn from_home() -> Outcome {
    let mut install = Install::open()?;
    install.recover(crate::STOCK);
    if !install.exists() {
        print("nothing is installed for this user; `--project` undoes `generate`");
        return Ok(Status::Success);
    }
    let proposal = install.plan_uninstall();
    let status = sync::carry_out(install, &proposal)?;
    let changes = counted(proposal.steps.len(), "change");
    print(format_args!("{changes}; your own configuration stays"));
    Ok(status)
}

fn from_project() -> Outcome {
    let root = project::root()?;
    let _lock = exclusive(&root);
    let mut findings = Findings::default();
    let removal = plan_uninstall(&root, &mut findings);
    show_findings(&root, &findings)?;
    let status = apply(&root, &removal)?;
    removal.notes.iter().for_each(|note| print(format_args!("note: {note}")));
    let mut restoration = Plan::default();
    restoration.changes.extend(restorations(&root));
    apply(&root, &restoration)?;
    let changes = restoration.changes.iter();
    let restored = changes.filter(|change| matches!(change.action, Action::MoveTo(_))).count();
    print(format_args!(
        "{}; {} restored; harness.toml and the primitives stay",
        counted(removal.changes.len(), "change"),
        counted(restored, "file")
    ));
    Ok(status)
}

//! `harness sync`, and what the commands that undo it share with it.

use std::path::Path;

use harness_adapters::port::Host;
use harness_adapters::port::setup::find_program;
use harness_core::install::OnConflict;
use harness_core::text::one_line;
use harness_setup::user::{Install, Proposal, Synced};

use super::generate::{show_activation, show_loss};
use super::report::{Outcome, Status, counted, print, show_findings, tell};

/// A first run writes dozens of files, and naming each would bury those that were there before.
const MOST_NAMED: usize = 12;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace each file of yours that is in the way, and keep a copy. `harness uninstall` brings
    /// it back
    #[arg(long)]
    adopt: bool,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    let install = Install::open()?;
    let on_conflict = if flags.adopt { OnConflict::Adopt } else { OnConflict::Keep };
    let synced = install.plan_sync(crate::STOCK, on_conflict);
    let proposal = &synced.proposal;
    let status = if flags.dry_run {
        show_findings(Path::new(""), &proposal.findings)?;
        proposal.steps.iter().for_each(|step| print(format_args!("would {step}")));
        show_remarks(proposal)
    } else {
        carry_out(install, proposal)?
    };
    show_limits(&synced);
    let (changes, names) = (counted(proposal.steps.len(), "change"), synced.runtimes.iter());
    let names = Vec::from_iter(names.map(|runtime| runtime.name.as_str())).join(", ");
    let outcome = if flags.dry_run { "; nothing was written" } else { "" };
    print(format_args!(
        "{changes} for {}{outcome}",
        if names.is_empty() { "no runtime" } else { &names }
    ));
    Ok(status)
}

/// Commits a proposal and prints what it did. A conflict does not stop the other steps.
pub(super) fn carry_out(install: Install, proposal: &Proposal) -> Outcome {
    show_findings(Path::new(""), &proposal.findings)?;
    install.commit(proposal)?;
    let is_short = proposal.steps.len() <= MOST_NAMED;
    proposal.steps.iter().filter(|step| is_short || step.is_update()).for_each(print);
    Ok(show_remarks(proposal))
}

fn show_remarks(proposal: &Proposal) -> Status {
    proposal.notes.iter().for_each(|note| print(format_args!("note: {}", one_line(note))));
    proposal.conflicts.iter().for_each(|conflict| tell(format_args!("conflict: {conflict}")));
    if proposal.conflicts.is_empty() { Status::Success } else { Status::Conflict }
}

fn show_limits(Synced { runtimes, losses, .. }: &Synced) {
    losses.iter().for_each(show_loss);
    runtimes.iter().for_each(show_activation);
    if runtimes.is_empty() {
        print(
            "note: no runtime has a home folder here; start one once, or run `harness config set runtimes <name>`",
        );
    } else if find_program(&Host, "harness").is_none() {
        tell(
            "warning: `harness` is not on PATH, so the registered hook cannot run it; help: put its folder on PATH, then run `harness doctor`",
        );
    }
}

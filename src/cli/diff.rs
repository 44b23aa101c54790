//! `harness diff`.

use std::path::Path;

use harness_core::install::OnConflict;
use harness_core::secret::mask;
use harness_core::text::{one_line, shorten};
use harness_setup::user::{Install, Step};

use super::report::{Failure, Outcome, Status, print, show_findings};

const MOST_LINES: usize = 20;
const LONGEST_LINE: usize = 160;

pub(super) fn run() -> Outcome {
    let install = Install::open()?;
    let proposal = install.plan_sync(crate::STOCK, OnConflict::Keep).proposal;
    show_findings(Path::new(""), &proposal.findings)?;
    for step in &proposal.steps {
        print(format_args!("drift: `harness sync` would {step}"));
        if step.is_update() && !install.is_state(&step.path) {
            show_lines(step);
        }
    }
    proposal.conflicts.iter().for_each(|conflict| print(format_args!("drift: {conflict}")));
    if proposal.steps.is_empty() && proposal.conflicts.is_empty() {
        print("the user-level install is up to date");
        return Ok(Status::Success);
    }
    let help =
        if proposal.steps.is_empty() { "settle each line above" } else { "run `harness sync`" };
    Err(Failure::found("the user-level install has drifted", help))
}

/// The lines that only one side has. Settings can hold keys, so those are masked.
fn show_lines(step: &Step) {
    let [before, after] = step.texts();
    for (sign, text, other) in [('-', before, after), ('+', after, before)] {
        let shared = std::collections::BTreeSet::from_iter(other.lines());
        let own = Vec::from_iter(text.lines().filter(|line| !shared.contains(line)));
        for line in own.iter().take(MOST_LINES) {
            print(format_args!("  {sign} {}", one_line(&shorten(&mask(line), LONGEST_LINE))));
        }
        if own.len() > MOST_LINES {
            print(format_args!("  {sign} … and {} more", own.len() - MOST_LINES));
        }
    }
}

//! What a qualification found, and the table that the manual prints of it.

use std::io;

use harness_core::keywords;
use harness_core::text::{one_line, shorten, single_spaced};
use serde::Serialize;

const LONGEST_DETAIL: usize = 400;

/// How one capability fared on one exact version of a client.
#[derive(Debug, Clone, Serialize)]
pub struct Qualification {
    /// The runtime's id.
    pub runtime: &'static str,
    /// The client's version; `None` if it is not installed or does not say.
    pub version: Option<String>,
    /// What was tried.
    pub capability: Capability,
    /// How it went.
    pub status: Status,
    /// What was seen, on one line.
    pub detail: String,
}

keywords! {
    /// Something that `harness` relies on a client for.
    pub enum Capability {
        /// A rule's text reaches the model exactly once.
        InstructionsLoadedOnce = "instructions-loaded-once",
        /// The model is offered a generated role.
        RolesFound = "roles-found",
        /// The model is offered a generated skill.
        SkillsFound = "skills-found",
        /// A variant chosen by `HARNESS_STANCE_<AXIS>` reaches the model.
        SessionStance = "session-stance",
        /// A denied call does not run.
        Deny = "deny",
        /// A call waits for a person.
        Ask = "ask",
        /// A call runs as the hook changed it.
        Rewrite = "rewrite",
        /// The model is told that a script's write breaks a rule.
        ChangeReport = "change-report",
        /// A reply that breaks a rule does not end the turn.
        StopBlock = "stop-block",
        /// The turn ends only once such a write is repaired.
        ChangeBlock = "change-block",
        /// The turn ends only once a duty's command has succeeded.
        DutyBlock = "duty-block",
        /// No call runs without the binary.
        FailClosedMissing = "fail-closed-missing",
        /// No call runs when the hook crashes.
        FailClosedCrashing = "fail-closed-crashing",
        /// No call runs when the hook hangs.
        FailClosedHanging = "fail-closed-hanging",
    }
}

keywords! {
    /// How a trial went.
    pub enum Status {
        /// Its effect was seen.
        Passed = "passed",
        /// The client ran, and did something else.
        Failed = "failed",
        /// It was not tried.
        Untested = "untested",
        /// It could not be tried on this machine.
        EnvironmentallyBlocked = "environmentally-blocked",
    }
}

/// What a trial saw when it passed, or why it did not.
pub(super) type Verdict = Result<&'static str, Shortfall>;

/// Why a trial did not pass. Each variant holds the detail for the [`Status`] of that name.
#[derive(Debug, Clone)]
pub(super) enum Shortfall {
    Failed(String),
    Untested(String),
    Blocked(String),
}

impl Qualification {
    pub(super) fn new(
        runtime: &'static str,
        version: Option<&str>,
        capability: Capability,
        verdict: Verdict,
    ) -> Qualification {
        let (status, detail) = match verdict {
            Ok(seen) => (Status::Passed, seen.to_owned()),
            Err(Shortfall::Failed(cause)) => (Status::Failed, cause),
            Err(Shortfall::Untested(cause)) => (Status::Untested, cause),
            Err(Shortfall::Blocked(cause)) => (Status::EnvironmentallyBlocked, cause),
        };
        let detail = single_spaced(&detail);
        let detail = one_line(&shorten(&detail, LONGEST_DETAIL));
        Qualification { runtime, version: version.map(str::to_owned), capability, status, detail }
    }
}

/// A Markdown table with a row for each capability and a column for each client.
pub fn markdown(results: &[Qualification]) -> String {
    let columns = Vec::from_iter(results.chunk_by(|left, right| left.runtime == right.runtime));
    let mut lines = vec![String::from("| Capability |"), String::from("|---|")];
    for (index, column) in columns.iter().enumerate() {
        let Qualification { runtime, version, .. } = &column[0];
        lines[0] += &format!(" `{runtime}` {} |", version.as_deref().unwrap_or("(no version)"));
        lines[1] += "---|";
        if index == 0 {
            lines.extend(column.iter().map(|result| format!("| `{}` |", result.capability)));
        }
        for (line, result) in lines[2..].iter_mut().zip(*column) {
            *line += &format!(" {} |", result.status);
        }
    }
    lines.join("\n")
}

impl From<io::Error> for Shortfall {
    fn from(cause: io::Error) -> Shortfall {
        Shortfall::Blocked(format!("the trial could not be set up: {cause}"))
    }
}

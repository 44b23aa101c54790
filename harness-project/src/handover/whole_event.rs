//! Hands a whole hook event to a binary whose lock file does not say that it [evaluates](Binary::evaluates).

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use harness_core::keyword::Keyword;
use harness_core::lock::Binary;
use harness_core::text::decode_utf8_lossy;

use super::{Handed, Located, VARIABLE, fault, locate, not_started};
use crate::Project;
use crate::error::EnforcementError;
use crate::state::trust::Trust;
use crate::supervision::Process;

/// Marks the start of the answer, since a detector's `println!` may come first on the same stream.
const MARK: &str = "\n\u{1E}harness:";
/// A reply can repeat the call, so this is as long as a payload may be.
const LONGEST_ANSWER: usize = 32 << 20;

/// Formats the standard output of the project's binary: its reply, or the cause of its failure.
pub fn answer(outcome: Result<&str, &str>) -> String {
    match outcome {
        Ok(reply) => format!("{MARK}ok:{reply}"),
        Err(cause) => format!("{MARK}fault:{cause}"),
    }
}

/// Has a binary that does not evaluate answer the hook, and returns the reply for the runtime.
pub fn hand_over(
    project: &Project,
    binary: &Binary,
    arguments: &[&str],
    payload: &[u8],
    timeout: Duration,
) -> Result<String, EnforcementError> {
    let trust = Trust::of(&project.root)?.ok_or(EnforcementError::Untrusted)?;
    let Located { path, is_stale } = locate(project, binary, &trust)?;
    let handed = if is_stale { Handed::Stale } else { Handed::Current };
    call(Command::new(path), handed, arguments, payload, timeout)
}

pub(super) fn call(
    mut command: Command,
    handed: Handed,
    arguments: &[&str],
    payload: &[u8],
    timeout: Duration,
) -> Result<String, EnforcementError> {
    // Standard error is not inherited, since a runtime waits until every process has closed that pipe.
    command.stdin(Stdio::piped()).stderr(Stdio::null());
    command.args(arguments).env(VARIABLE, handed.word());
    let deadline = Instant::now() + timeout;
    let mut process = Process::start_ungrouped(command).map_err(not_started)?;
    let (status, stdout) = process
        .send_and_close(payload.to_owned())
        .and_then(|()| process.collect(LONGEST_ANSWER, || Instant::now() >= deadline))
        .map_err(|cause| fault(format!("was lost: {cause}")))?
        .ok_or_else(|| fault(format!("did not answer within {} seconds", timeout.as_secs())))?;
    match decode_utf8_lossy(&stdout)
        .rsplit_once(MARK)
        .and_then(|(_, answer)| answer.split_once(':'))
    {
        Some(("ok", reply)) if status.success() && stdout.len() < LONGEST_ANSWER => {
            Ok(reply.to_owned())
        }
        Some(("fault", cause)) => Err(EnforcementError::Fault(cause.to_owned())),
        _ => Err(fault(format!("ended without an answer ({status})"))),
    }
}

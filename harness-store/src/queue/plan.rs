//! The actions of one run are the steps of a plan, and run in the order in which they were proposed.
//!
//! A step waits until those before it are executed, and lapses if one of them never will be.

use serde_json::json;

use super::{Action, Status, select};
use crate::audit::seal;
use crate::refusal::{Refusal, RefusalKind};
use crate::{StoreError, Transaction};

/// Why a step has lapsed.
pub(super) const BROKEN_OFF: &str = "an earlier step of its plan did not run";

/// The steps of a run, in order.
pub fn steps(db: &Transaction, run: &str) -> Result<Vec<Action>, StoreError> {
    // The order is read from the chain, since no seal covers a row's number.
    let proposed = "SELECT MIN(number) FROM harness_audit WHERE subject = harness_actions.id";
    select(db, &format!("run = $1 ORDER BY ({proposed})"), &[json!(run)])
}

/// The first step before `action` that is not executed.
pub fn awaited(db: &Transaction, action: &Action) -> Result<Option<Action>, StoreError> {
    for step in steps_around(db, action)?.take_while(|step| step.id != action.id) {
        if step.status != Status::Executed || !seal::is_intact(db, &step.id)? {
            return Ok(Some(step));
        }
    }
    Ok(None)
}

/// Refuses unless every step before `action` is executed.
pub fn check_turn(db: &Transaction, action: &Action) -> Result<(), Refusal> {
    let Some(Action { id, tool, status, .. }) = awaited(db, action)? else { return Ok(()) };
    let cause = format!("{} waits for an earlier step of its plan: `{tool}`, {id}", action.id);
    let help = match status {
        Status::Pending => format!("run `harness approve {id}` first"),
        Status::Unknown => format!("run `harness settle {id}` first"),
        _ => format!("see `harness audit log {id}`"),
    };
    Err(RefusalKind::OutOfTurn.because(cause, help))
}

/// Lapses the steps after `action`, if it has ended without running.
pub(super) fn break_off(db: &Transaction, action: &Action, actor: &str) -> Result<(), StoreError> {
    if !matches!(action.status, Status::Rejected | Status::Stale | Status::Failed) {
        return Ok(());
    }
    for step in steps_around(db, action)?.skip_while(|step| step.id != action.id) {
        if step.status == Status::Pending && seal::is_intact(db, &step.id)? {
            step.save_status(db, actor, Status::Lapsed, Some(BROKEN_OFF))?;
        }
    }
    Ok(())
}

fn steps_around(
    db: &Transaction,
    action: &Action,
) -> Result<impl Iterator<Item = Action> + use<>, StoreError> {
    Ok(action.run.as_deref().map(|run| steps(db, run)).transpose()?.into_iter().flatten())
}

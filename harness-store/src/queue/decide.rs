//! Approves, rejects and settles actions, after checking that the person may.

use harness_core::model::Approval;
use serde_json::json;

use super::execute::{self, Effect, Executor};
use super::{Action, Kind, Settlement, Status, get, held, plan, policy, select};
use crate::accounts::{self, Person, Role};
use crate::audit::seal;
use crate::refusal::{Refusal, RefusalKind};
use crate::{ErrorKind, Store, StoreError, Transaction};

const NOT_FINISHED: &str = "it was started, and has not reported back";
const SEE_ALL: &str = "see `harness approvals --all`";

/// Records `person`'s approval, and executes the action if that was the last one needed.
///
/// The action's status gives the result: it may still be pending, or be stale or failed.
pub fn approve(
    store: &Store,
    id: &str,
    person: &Person,
    executor: &dyn Executor,
) -> Result<Action, Refusal> {
    let mut executed = None;
    let decided = store.write(|db| {
        executed = None;
        let (action, due) = check_and_approve(db, id, person, executor)?;
        Ok::<_, Refusal>(match due {
            None => action,
            Some(Effect::Database) => {
                executed = Some(action.clone());
                execute::run_in_transaction(db, action, person, executor)?
            }
            // Committed before the effect starts, so that after a kill nobody can start it again.
            Some(Effect::Outside) => {
                let reason = Some(NOT_FINISHED.to_owned());
                let started = Action { status: Status::Unknown, reason, ..action };
                started.save(db, person, "action.started", json!({}))?
            }
        })
    });
    match (decided, executed) {
        (Ok(started), _) if started.status == Status::Unknown => {
            Ok(execute::run_outside_effect(store, started, person, executor))
        }
        // The tool broke the whole transaction, as with a constraint that is checked only at the commit.
        (Err(cause), Some(approved))
            if matches!(cause.store_error, Some(ErrorKind::Constraint | ErrorKind::Statement)) =>
        {
            store.write(|db| {
                undecided(db, id)?;
                let action = record_approval(db, approved.clone(), person)?;
                Ok(action.save_status(db, person, Status::Failed, Some(&cause.to_string()))?)
            })
        }
        (decided, _) => decided,
    }
}

/// Records `person`'s rejection. One is enough, whatever the policy.
pub fn reject(
    store: &Store,
    id: &str,
    person: &Person,
    reason: Option<&str>,
) -> Result<Action, Refusal> {
    store.write(|db| {
        person.require(db, Role::Approver)?;
        let action = undecided(db, id)?;
        Ok(match action.kind {
            Kind::Call => held::answer(db, action, person, Status::Rejected, reason)?,
            Kind::Tool => action.save_status(db, person, Status::Rejected, reason)?,
        })
    })
}

/// Records what `person` found in the other system for an unknown outcome. Nothing runs.
pub fn settle(
    store: &Store,
    id: &str,
    person: &Person,
    outcome: Settlement,
    reason: &str,
) -> Result<Action, Refusal> {
    store.write(|db| {
        person.require(db, Role::Approver)?;
        let action = get_intact(db, id)?;
        if action.status != Status::Unknown {
            let cause = format!("the outcome of {id} is not unknown: it is `{}`", action.status);
            return Err(RefusalKind::Decided.because(cause, SEE_ALL));
        }
        let status = Status::from(outcome);
        let action = action.with_status(status, Some(&format!("settled by {person}: {reason}")));
        let data = json!({ "status": status, "reason": action.reason });
        Ok(action.save(db, person, "action.settled", data)?)
    })
}

/// The action under the policy that applies to it. While it waits, that is the stricter of its own and today's.
pub fn in_force(db: &Transaction, mut action: Action) -> Result<Action, StoreError> {
    if (action.kind, action.status) != (Kind::Tool, Status::Pending) {
        return Ok(action);
    }
    if let Some(policy) = policy::get(db, &action.tool)? {
        action.approval = action.approval.max(policy.approval);
        action.risk = action.risk.max(policy.risk);
    }
    // Only four eyes leave an approved action waiting, and loosening the policy must not undo that.
    if !action.approvers.is_empty() {
        action.approval = Approval::FourEyes;
    }
    Ok(action)
}

/// The approval that is [in force](in_force) for the action.
pub fn required_approval(db: &Transaction, action: &Action) -> Result<Approval, StoreError> {
    Ok(in_force(db, action.clone())?.approval)
}

/// The action with this id, under the policy [in force](in_force), if it can still be approved or rejected.
pub fn undecided(db: &Transaction, id: &str) -> Result<Action, Refusal> {
    let action = get_intact(db, id)?;
    let status = match (action.kind, action.status) {
        (Kind::Call, Status::Used) => Status::Used,
        (Kind::Call, _) if held::has_lapsed(&action) => Status::Lapsed,
        // Until a held call is made, a person can change their mind.
        (Kind::Call, _) | (Kind::Tool, Status::Pending) => return Ok(in_force(db, action)?),
        (Kind::Tool, status) => status,
    };
    let cause = format!("nothing waits under `{id}`: its status is `{status}`");
    Err(RefusalKind::Decided.because(cause, SEE_ALL))
}

/// Removes `account`'s approval from every action that still waits for a second one.
pub(crate) fn withdraw_approvals(
    db: &Transaction,
    admin: &Person,
    account: &str,
) -> Result<(), StoreError> {
    let approver = Person::signed_in(account).to_string();
    for mut action in select(db, "status = 'pending' AND approvers <> '[]'", &[])? {
        if action.approvers.contains(&approver) && seal::is_intact(db, &action.id)? {
            action.approvers.retain(|other| *other != approver);
            action.save(db, admin, "action.withdrawn", json!({ "approver": approver }))?;
        }
    }
    Ok(())
}

/// The action with this id. An edited one is refused, since saving it would seal the edit.
fn get_intact(db: &Transaction, id: &str) -> Result<Action, Refusal> {
    let missing = || RefusalKind::NotFound.because(format!("nothing waits under `{id}`"), SEE_ALL);
    let action = get(db, id)?.ok_or_else(missing)?;
    if !seal::is_intact(db, id)? {
        let cause = format!("{id} was edited in the database, so it cannot be decided");
        return Err(RefusalKind::Altered.because(cause, format!("see `harness audit log {id}`")));
    }
    Ok(action)
}

/// Returns the updated action, and its tool's effect if no further approval is needed.
fn check_and_approve(
    db: &Transaction,
    id: &str,
    person: &Person,
    executor: &dyn Executor,
) -> Result<(Action, Option<Effect>), Refusal> {
    person.require(db, Role::Approver)?;
    let action = undecided(db, id)?;
    if action.kind == Kind::Call {
        return Ok((held::answer(db, action, person, Status::Approved, None)?, None));
    }
    plan::check_turn(db, &action)?;
    let effect = check_runnable(db, &action, executor)?;
    let is_last = action.approval != Approval::FourEyes || is_second_approver(db, &action, person)?;
    Ok(match execute::stale_reason(db, &action, executor) {
        Some(reason) => (action.save_status(db, person, Status::Stale, Some(&reason))?, None),
        None => (record_approval(db, action, person)?, is_last.then_some(effect)),
    })
}

fn record_approval(
    db: &Transaction,
    mut action: Action,
    person: &Person,
) -> Result<Action, StoreError> {
    if !action.approvers.contains(&person.to_string()) {
        action.approvers.push(person.to_string());
    }
    let data = json!({ "approval": action.approval });
    action.save(db, person, "action.approved", data)
}

fn check_runnable(
    db: &Transaction,
    action: &Action,
    executor: &dyn Executor,
) -> Result<Effect, Refusal> {
    let Action { id, tool, preview, .. } = action;
    policy::enabled(db, tool)?;
    if !preview.conflicts.is_empty() {
        let cause = format!("{id} has conflicts: {}", preview.conflicts.join("; "));
        return Err(RefusalKind::Conflicts.because(cause, format!("run `harness reject {id}`")));
    }
    executor.effect(tool).ok_or_else(|| {
        let cause = format!("this binary does not hold the tool `{tool}`");
        RefusalKind::MissingTool.because(cause, "approve it in the folder of the project that does")
    })
}

/// Whether another current approver has already approved. Fails if `person` cannot count for `four_eyes`.
fn is_second_approver(db: &Transaction, action: &Action, person: &Person) -> Result<bool, Refusal> {
    let forbidden = |cause: &str, help: &str| {
        Err(RefusalKind::Forbidden.because(format!("{} needs four eyes, {cause}", action.id), help))
    };
    let Some(name) = person.account() else {
        let help = "add accounts with `harness accounts add`, and approve with `--as NAME`";
        return forbidden("which takes two people who are signed in", help);
    };
    if action.proposer.account.as_deref() == Some(name) {
        return forbidden("and you or your agent proposed it", "ask two other approvers");
    }
    if action.approvers.contains(&person.to_string()) {
        return forbidden("and you have approved it already", "ask another approver");
    }
    let counts = |account: &accounts::Account| {
        account.role >= Role::Approver
            && action.approvers.contains(&Person::signed_in(&account.name).to_string())
    };
    Ok(accounts::list(db)?.iter().any(counts))
}

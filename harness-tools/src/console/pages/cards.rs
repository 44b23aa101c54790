//! One action, with all that a person needs to decide it.

use harness_core::model::{Approval, Effect};
use harness_store::accounts::Role;
use harness_store::queue::held::HeldCall;
use harness_store::queue::{self, Action, Kind, Status, plan, policy};
use harness_store::{StoreError, Transaction, audit};
use serde_json::{Value as Json, json};

use crate::console::view::pretty;
use crate::console::visit::{Problem, Visit};
use crate::diff;

pub(super) fn title(action: &Action) -> String {
    match action.kind {
        Kind::Tool if action.preview.summary.is_empty() => action.tool.clone(),
        Kind::Tool => action.preview.summary.clone(),
        Kind::Call => format!("Held {} call", action.tool),
    }
}

/// What has become of the action, and through whom.
pub(super) fn outcome(db: &Transaction, action: &Action) -> Result<Json, StoreError> {
    Ok(json!({
        "id": action.id,
        "kind": action.kind,
        "title": title(action),
        "status": action.status,
        "approvers": action.approvers,
        "decider": audit::last_actor(db, &action.id)?.unwrap_or_default(),
        "reason": action.reason,
    }))
}

pub(super) fn card(visit: &Visit, db: &Transaction, action: &Action) -> Result<Json, Problem> {
    let action = &queue::in_force(db, action.clone())?;
    let Action { id, tool, preview, .. } = action;
    let declared = visit.console.engines.gateway().registry().tool(tool);
    let is_tool = action.kind == Kind::Tool;
    let steps = action.run.as_deref().map(|run| plan::steps(db, run)).transpose()?;
    let steps = steps.unwrap_or_default();
    Ok(json!({
        "id": id,
        "tool": tool,
        "status": action.status,
        "outcome": outcome(db, action)?,
        "step": steps.iter().position(|step| step.id == *id).map(|index| index + 1),
        "steps": steps.len(),
        "held": HeldCall::of(action),
        "risk": action.risk,
        "approval": action.approval,
        "is_outside": is_tool && declared.is_some_and(|tool| tool.effect == Effect::Outside),
        "is_off": is_off(db, action)?,
        "proposer": action.proposer,
        "created": action.created,
        "fields": diff::fields(&preview.before, &preview.after),
        "conflicts": preview.conflicts,
        "input": is_tool.then(|| pretty(&action.input)),
        "result": (is_tool && !action.result.is_null()).then(|| pretty(&action.result)),
        "obstacle": obstacle(visit, db, action)?,
    }))
}

/// Why this person cannot approve an action that waits. The queue checks again when a decision is sent.
pub(super) fn obstacle(
    visit: &Visit,
    db: &Transaction,
    action: &Action,
) -> Result<Option<&'static str>, Problem> {
    if action.status != Status::Pending {
        return Ok(None);
    }
    let person = visit.person()?;
    let takes_two = queue::required_approval(db, action)? == Approval::FourEyes;
    let obstacles = [
        (!visit.has(Role::Approver), "Deciding takes the role of an approver."),
        (!action.preview.conflicts.is_empty(), "With conflicts it can only be rejected."),
        (
            plan::awaited(db, action)?.is_some(),
            "It waits for the steps before it, and lapses if one of them does not run.",
        ),
        (is_off(db, action)?, "An admin has switched this tool off."),
        (
            takes_two && action.proposer.account.as_deref() == person.account(),
            "You proposed this, so two others must approve it.",
        ),
        (
            takes_two && action.approvers.contains(&person.to_string()),
            "It runs when a second person approves it.",
        ),
    ];
    Ok(obstacles.into_iter().find_map(|(applies, why)| applies.then_some(why)))
}

fn is_off(db: &Transaction, action: &Action) -> Result<bool, StoreError> {
    Ok(action.kind == Kind::Tool && policy::get(db, &action.tool)?.is_some_and(|it| !it.enabled))
}

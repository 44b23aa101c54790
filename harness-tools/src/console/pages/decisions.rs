//! A person's decision, and the receipt that they are then shown.
//!
//! A decision that is sent twice leads to the same receipt. That fills the window, so a second click,
//! however late, lands on no other action's button.

use std::thread;

use axum::http::StatusCode;
use harness_adapters::waking;
use harness_store::accounts::Person;
use harness_store::queue::{self, Action, Filter, Settlement, Status, plan};
use harness_store::refusal::RefusalKind;
use harness_store::{StoreError, Transaction, audit};
use serde_json::{Value as Json, json};

use super::cards::{obstacle, outcome, title};
use crate::console::visit::{Answer, Problem, Reply, Visit, with_field};

#[derive(Clone, Copy)]
enum Decision<'a> {
    Approve,
    Reject(Option<&'a str>),
    Settle(Settlement, &'a str),
}

pub(in crate::console) fn approve(visit: &Visit) -> Answer {
    decide(visit, Decision::Approve)
}

pub(in crate::console) fn reject(visit: &Visit) -> Answer {
    decide(visit, Decision::Reject(visit.field("reason")))
}

pub(in crate::console) fn settle(visit: &Visit) -> Answer {
    match (visit.keyword("outcome")?, visit.field("reason")) {
        (Some(outcome), Some(reason)) => decide(visit, Decision::Settle(outcome, reason)),
        _ => Err(Problem::invalid("say what the other system shows, and how you know")),
    }
}

fn decide(visit: &Visit, decision: Decision) -> Answer {
    let (store, id, person) = (visit.store(), &visit.id, &visit.person()?);
    let decided = match decision {
        Decision::Approve => queue::approve(store, id, person, visit.console.engines.gateway()),
        Decision::Reject(reason) => queue::reject(store, id, person, reason),
        Decision::Settle(outcome, reason) => queue::settle(store, id, person, outcome, reason),
    };
    let receipt = Reply::redirect(with_field(&visit.back(), "decided", id));
    let Err(refusal) = decided.map(wake_agent) else { return Ok(receipt) };
    store.read(|db| match queue::get(db, id)? {
        Some(action) if visit.next().is_some() && decision.is_made(db, &action, person)? => {
            Ok(receipt)
        }
        Some(action) if refusal.kind == RefusalKind::Decided => {
            let status = StatusCode::CONFLICT;
            let data = json!({ "status": status.as_u16(), "outcome": outcome(db, &action)? });
            Ok(Reply { status, ..Reply::page("problem.html", data) })
        }
        _ => Err(refusal.into()),
    })
}

/// A client may take seconds to accept a wake, so the page does not wait for it.
fn wake_agent(Action { id, status, .. }: Action) {
    if status != Status::Pending {
        // Without a thread, the agent still hears at its next event.
        let _ = thread::Builder::new().spawn(move || waking::wake(&id, &status.to_string()));
    }
}

impl Decision<'_> {
    /// Whether `person` has made this decision already.
    fn is_made(
        self,
        db: &Transaction,
        action: &Action,
        person: &Person,
    ) -> Result<bool, StoreError> {
        let status = match self {
            Decision::Approve if action.approvers.contains(&person.to_string()) => return Ok(true),
            Decision::Approve => Status::Stale,
            Decision::Reject(_) => Status::Rejected,
            Decision::Settle(outcome, _) => outcome.into(),
        };
        Ok(action.status == status
            && audit::last_actor(db, &action.id)? == Some(person.to_string()))
    }
}

/// What the decision that led here did, and which of the `shown` actions to look at next.
pub(super) fn receipt(visit: &Visit, shown: &[Action]) -> Result<Option<Json>, Problem> {
    let Some(id) = visit.field("decided") else { return Ok(None) };
    visit.store().read(|db| {
        let Some(action) = queue::get(db, id)? else { return Ok(None) };
        let steps = action.run.as_deref().map(|run| plan::steps(db, run)).transpose()?;
        let lapsed = steps.iter().flatten().filter(|step| step.status == Status::Lapsed);
        let next = next(visit, db, id, shown)?.map(|next| {
            // Another plan is read from its start.
            let place = match &next.run {
                Some(run) if next.run != action.run => format!("plan-{run}"),
                _ => format!("action-{}", next.id),
            };
            json!({ "place": place, "title": title(next) })
        });
        Ok(Some(json!({
            "outcome": outcome(db, &action)?,
            "lapsed": Vec::from_iter(lapsed.map(title)),
            "next": next,
            "hides_buttons": shown.iter().any(|it| matches!(it.status, Status::Pending | Status::Unknown)),
        })))
    })
}

/// The first of `shown` that this person can approve: after the decided one, or else from the top.
fn next<'a>(
    visit: &Visit,
    db: &Transaction,
    decided: &str,
    shown: &'a [Action],
) -> Result<Option<&'a Action>, Problem> {
    let filter = Filter { status: Some(Status::Pending), run: None, before: Some(decided) };
    let later = queue::list(db, filter, shown.len() as u32)?;
    for action in shown.iter().filter(|action| later.contains(action)).chain(shown) {
        if action.status == Status::Pending && obstacle(visit, db, action)?.is_none() {
            return Ok(Some(action));
        }
    }
    Ok(None)
}

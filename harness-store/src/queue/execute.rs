//! Runs an approved action's tool, and records what came of it.

pub use harness_core::model::Effect;
use harness_core::panic::catch_message;
use serde_json::{Value, json};

use super::{Action, Preview, Status};
use crate::accounts::Person;
use crate::audit;
use crate::{Store, StoreError, Transaction};

/// The first words of the events that only `harness` itself may record.
const RESERVED: [&str; 4] = ["account", "action", "policy", "token"];

/// The write tools that a binary holds. An error is a message for the person who approved.
pub trait Executor {
    /// Where the tool has its effect; `None` if there is no such write tool here.
    fn effect(&self, tool: &str) -> Option<Effect>;

    /// Previews the action's tool and input again. `db` refuses writes.
    fn preview(&self, db: &Transaction, action: &Action) -> Result<Preview, String>;

    /// Runs the tool, and returns its result for the proposer.
    fn execute(&self, execution: &Execution) -> Result<Value, String>;
}

/// The executor of a binary without tools, which can still decide held calls.
#[derive(Debug, Clone, Copy)]
pub struct NoTools;

/// An approved action, while it runs.
#[derive(Debug)]
pub struct Execution<'a> {
    /// The decision's transaction.
    pub db: &'a Transaction,
    /// The action. Its id is the idempotency key to give another system.
    pub action: &'a Action,
}

impl Execution<'_> {
    /// Adds an event of the tool's own, such as `ticket.escalated`, to the audit chain.
    pub fn record(&self, event: &str, data: Value) -> Result<(), StoreError> {
        let is_plain = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-');
        let is_reserved = event.split('.').next().is_some_and(|first| RESERVED.contains(&first));
        if is_reserved || !(1..=64).contains(&event.len()) || !event.bytes().all(is_plain) {
            return Err(StoreError::statement(format!(
                "a tool cannot record the event `{event}`; help: name it like `ticket.escalated`, starting with none of {}",
                RESERVED.join(", ")
            )));
        }
        let Action { id, tool, .. } = self.action;
        audit::append(self.db, format!("tool:{tool}"), event, id, data)
    }
}

/// Why the action's preview no longer holds, if it does not.
pub(super) fn stale_reason(
    db: &Transaction,
    action: &Action,
    executor: &dyn Executor,
) -> Option<String> {
    match db.read_only(|db| catch_panic(|| executor.preview(db, action))) {
        Ok(preview) if preview == action.preview => None,
        Ok(_) => Some("the data has changed since the preview".to_owned()),
        Err(Failure(cause)) => Some(format!("it can no longer be previewed: {cause}")),
    }
}

/// Runs the tool in the decision's transaction.
pub(super) fn run_in_transaction(
    db: &Transaction,
    action: Action,
    person: &Person,
    executor: &dyn Executor,
) -> Result<Action, StoreError> {
    db.savepoint(|db| run(db, &action, person, executor))
        .or_else(|Failure(cause)| action.save_status(db, person, Status::Failed, Some(&cause)))
}

/// Runs a tool with an outside effect, whose start is already recorded. It is never retried.
pub(super) fn run_outside_effect(
    store: &Store,
    started: Action,
    person: &Person,
    executor: &dyn Executor,
) -> Action {
    // Another writer may have changed the action or its data since the decision.
    let outcome = store.write_once(|db| {
        if let Some(settled) = finished(db, &started)? {
            return Ok(settled);
        }
        match stale_reason(db, &started, executor) {
            Some(reason) => {
                Ok(started.clone().save_status(db, person, Status::Stale, Some(&reason))?)
            }
            None => run(db, &started, person, executor),
        }
    });
    outcome.unwrap_or_else(|Failure(cause)| {
        // The commit may have succeeded even though its reply was lost.
        let note = |db: &Transaction| match finished(db, &started)? {
            Some(ended) => Ok(ended),
            None => started.clone().save_status(db, person, Status::Unknown, Some(&cause)),
        };
        store.write(note).unwrap_or(Action { reason: Some(cause), ..started })
    })
}

fn finished(db: &Transaction, started: &Action) -> Result<Option<Action>, StoreError> {
    Ok(super::get(db, &started.id)?.filter(|action| action.status != Status::Unknown))
}

fn run(
    db: &Transaction,
    action: &Action,
    person: &Person,
    executor: &dyn Executor,
) -> Result<Action, Failure> {
    let result = catch_panic(|| executor.execute(&Execution { db, action }))?;
    let data = json!({ "result": result });
    let executed = Action { status: Status::Executed, result, reason: None, ..action.clone() };
    Ok(executed.save(db, person, "action.executed", data)?)
}

/// What a tool, or the database under it, said went wrong.
struct Failure(String);

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Failure {
        Failure(error.to_string())
    }
}

fn catch_panic<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, Failure> {
    let outcome = catch_message(work).unwrap_or_else(|it| Err(format!("the tool panicked: {it}")));
    outcome.map_err(Failure)
}

impl Executor for NoTools {
    fn effect(&self, _: &str) -> Option<Effect> {
        None
    }

    fn preview(&self, _: &Transaction, action: &Action) -> Result<Preview, String> {
        Err(format!("there is no tool `{}`", action.tool))
    }

    fn execute(&self, execution: &Execution) -> Result<Value, String> {
        Err(format!("there is no tool `{}`", execution.action.tool))
    }
}

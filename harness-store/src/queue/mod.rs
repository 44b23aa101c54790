//! The one queue in which a tool's proposed writes and the hook's held calls wait for a person.
//!
//! It knows a tool only by its name and its JSON. Every change to an action is one transaction,
//! which also appends to the [`audit`](crate::audit) chain.

mod action;
mod decide;
mod execute;
pub mod held;
pub mod plan;
pub mod policy;
mod propose;
mod record;

use harness_project::state::now;
use serde_json::{Value, json};

pub use self::action::{Action, Kind, Preview, Proposer, Settlement, Status};
pub(crate) use self::decide::withdraw_approvals;
pub use self::decide::{approve, in_force, reject, required_approval, settle, undecided};
pub use self::execute::{Effect, Execution, Executor, NoTools};
pub use self::propose::{Proposal, propose, propose_plan};
use crate::random::is_id;
use crate::{StoreError, Transaction};

/// Which actions to list.
#[derive(Debug, Clone, Copy, Default)]
pub struct Filter<'a> {
    /// Only those with this status.
    pub status: Option<Status>,
    /// Only those of this run.
    pub run: Option<&'a str>,
    /// Only those listed after the action with this id, which ended the page before.
    pub before: Option<&'a str>,
}

/// The action with this id.
pub fn get(db: &Transaction, id: &str) -> Result<Option<Action>, StoreError> {
    if !is_id(id) {
        return Ok(None);
    }
    Ok(select(db, "id = $1", &[json!(id)])?.pop())
}

/// Up to `limit` actions: the newest first, except that a plan's steps are together and in order.
pub fn list(db: &Transaction, filter: Filter, limit: u32) -> Result<Vec<Action>, StoreError> {
    let waits_at = (filter.status == Some(Status::Pending)).then(now);
    let [plan, number] = ["first_step", "number"]
        .map(|it| format!("(SELECT {it} FROM harness_actions WHERE id = ?)"));
    let after = format!("first_step <= {plan} AND (first_step < {plan} OR number > {number})");
    let conditions = [
        ("status = ?", json!(filter.status)),
        ("run = ?", json!(filter.run)),
        (after.as_str(), json!(filter.before)),
        ("(expires IS NULL OR expires > ?)", json!(waits_at)),
    ];
    let (mut sql, mut values) = ("TRUE".to_owned(), vec![json!(limit)]);
    for (condition, value) in conditions.into_iter().filter(|(_, value)| !value.is_null()) {
        values.push(value);
        sql = format!("{sql} AND {}", condition.replace('?', &format!("${}", values.len())));
    }
    select(db, &format!("{sql} ORDER BY first_step DESC, number LIMIT $1"), &values)
}

/// How many actions wait for a person, counting no further than `most`.
pub fn count_waiting(db: &Transaction, most: u32) -> Result<u32, StoreError> {
    let count = "SELECT COUNT(*) FROM (SELECT 1 FROM harness_actions
        WHERE status = $1 AND (expires IS NULL OR expires > $2) LIMIT $3) AS waiting";
    db.query_one(count, (Status::Pending, now(), most)).map(Option::unwrap_or_default)
}

fn select(db: &Transaction, condition: &str, values: &[Value]) -> Result<Vec<Action>, StoreError> {
    db.query(&format!("SELECT * FROM harness_actions WHERE {condition}"), values)
}

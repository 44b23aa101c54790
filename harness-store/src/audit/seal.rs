//! Detects edits to an action's row. Its latest audit entry holds a digest of the row, called the seal.

use harness_core::text::sha256;
use serde::Deserialize;
use serde_json::json;

use crate::{StoreError, Transaction};

/// The columns that a seal covers, as the text that is stored. A held call's own text is left out, since it is erased.
pub(crate) const SEALED: &str = "id, kind, tool, CASE WHEN kind = 'call' THEN '' ELSE input END, preview, approval, \
    risk, proposer, run, status, approvers, result, reason";
const LATEST: &str = "SELECT data FROM harness_audit \
    WHERE subject = harness_actions.id AND event LIKE 'action.%' ORDER BY number DESC LIMIT 1";
const REMOVED: &str = "SELECT subject FROM harness_audit WHERE event = 'action.proposed' \
    AND NOT EXISTS (SELECT 1 FROM harness_actions WHERE id = subject) LIMIT 1";

/// The [`SEALED`] columns of one row.
pub(crate) type Row = Vec<Option<String>>;

#[derive(Deserialize)]
struct Data {
    seal: String,
}

pub(crate) fn digest(row: &[Option<String>]) -> String {
    sha256(json!(row).to_string())
}

/// Whether the action's row still matches the seal in its latest entry.
pub(crate) fn is_intact(db: &Transaction, id: &str) -> Result<bool, StoreError> {
    Ok(with_entries(db, "id = $1", id)?.iter().all(matches_its_entry))
}

/// The id of an action that was added, changed or removed without an entry.
pub(super) fn first_altered(db: &Transaction) -> Result<Option<String>, StoreError> {
    let id = |row: &Row| row[0].clone().unwrap_or_default();
    let mut last_read = String::new();
    while let batch = with_entries(db, "id > $1 ORDER BY id LIMIT 256", &last_read)?
        && let Some(last) = batch.last()
    {
        if let Some(broken) = batch.iter().find(|row| !matches_its_entry(row)) {
            return Ok(Some(id(broken)));
        }
        last_read = id(last);
    }
    db.query_one(REMOVED, ())
}

/// Rows, each with its latest entry's data as one more column.
fn with_entries(db: &Transaction, condition: &str, id: &str) -> Result<Vec<Row>, StoreError> {
    db.query(&format!("SELECT {SEALED}, ({LATEST}) FROM harness_actions WHERE {condition}"), [id])
}

fn matches_its_entry(row: &Row) -> bool {
    let [columns @ .., Some(data)] = row.as_slice() else { return false };
    serde_json::from_str(data).is_ok_and(|Data { seal }| seal == digest(columns))
}

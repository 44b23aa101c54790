//! Detects edits to policies, accounts and tokens, by replaying their entries and comparing the result.
//!
//! An entry counts only for the columns that it changes, so a later change does not vouch for an
//! edit to another column. A column that no entry records is not compared.

use std::collections::BTreeMap;

use harness_core::text::sha256;
use serde_json::{Map, Value};

use super::Entry;
use crate::{StoreError, Transaction};

const ENTRIES: &str = "SELECT * FROM harness_audit
    WHERE event LIKE 'policy.%' OR event LIKE 'account.%' OR event LIKE 'token.%' ORDER BY number";
/// Each kind of row, its table, its key, and the column that the chain holds only as a [`fingerprint`].
const TABLES: [(&str, &str, &str, &str); 3] = [
    ("policy", "harness_policies", "tool", ""),
    ("account", "harness_accounts", "name", "password_hash"),
    ("token", "harness_tokens", "id", "hash"),
];

type Row = Map<String, Value>;
/// By their kind and key.
type Rows = BTreeMap<(&'static str, String), Row>;

/// What the chain records of a password's or a token's hash. Every account can read the chain.
pub(crate) fn fingerprint(hash: &str) -> String {
    sha256(hash)
}

/// The kind and key of a row that was added, changed or removed without an entry.
pub(super) fn first_altered(
    db: &Transaction,
) -> Result<Option<(&'static str, String)>, StoreError> {
    let mut expected = Rows::new();
    db.query(ENTRIES, ())?.into_iter().for_each(|entry| apply(entry, &mut expected));
    for (kind, table, key, secret) in TABLES {
        for mut row in db.query::<Row>(&format!("SELECT * FROM {table}"), ())? {
            if let Some(Value::String(hash)) = row.get_mut(secret) {
                *hash = fingerprint(hash);
            }
            let name = (kind, text(&row, key));
            let holds = |(column, value): (String, Value)| row.get(&column) == Some(&value);
            if !expected.remove(&name).is_some_and(|recorded| recorded.into_iter().all(holds)) {
                return Ok(Some(name));
            }
        }
    }
    Ok(expected.into_keys().next())
}

fn apply(Entry { event, subject, data, .. }: Entry, rows: &mut Rows) {
    let mut data: Row = serde_json::from_str(&data).unwrap_or_default();
    // This field describes the change, and is no column.
    data.remove("new_password");
    match event.as_str() {
        "token.added" => drop(rows.insert(("token", text(&data, "id")), data)),
        "token.removed" => drop(rows.remove(&("token", text(&data, "id")))),
        "account.removed" => rows.retain(|(kind, key), row| match *kind {
            "account" => *key != subject,
            "token" => text(row, "account") != subject,
            _ => true,
        }),
        "account.added" | "account.changed" => {
            rows.entry(("account", subject)).or_default().extend(data);
        }
        _ => {
            let [before, after] = ["before", "after"].map(|it| data.remove(it).unwrap_or_default());
            let is_by_code = event == "policy.declared";
            let row = rows.entry(("policy", subject)).or_default();
            for (column, value) in after.as_object().into_iter().flatten() {
                // A policy is never removed, so declaring it afresh does not replace what was recorded.
                let is_changed = !before.is_null() && before[column] != *value;
                let recorded = match row.get(column) {
                    // Starting the tools resets an edited column. Null matches no value, so the edit
                    // still shows, until an admin sets that policy.
                    Some(old) if is_by_code && is_changed && *old != before[column] => Value::Null,
                    Some(old) if !is_changed && (is_by_code || !old.is_null()) => continue,
                    _ => value.clone(),
                };
                row.insert(column.clone(), recorded);
            }
        }
    }
}

fn text(row: &Row, column: &str) -> String {
    row.get(column).and_then(Value::as_str).unwrap_or_default().to_owned()
}

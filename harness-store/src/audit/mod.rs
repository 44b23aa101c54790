//! The audit chain: who proposed, decided and changed what, each entry hashed with the one before.
//!
//! A change and its audit entry commit in one transaction, so neither exists without the other.
//! Writers take turns, so the chain cannot fork.

mod replay;
pub(crate) mod seal;
mod verify;

use std::fmt;
use std::str::FromStr;

use harness_core::text::sha256;
use harness_project::state::now;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use self::replay::fingerprint;
pub use self::verify::{Fault, verify};
use crate::random::is_id;
use crate::{StoreError, Transaction};

/// The version of the hash's input format.
const VERSION: u32 = 1;

/// The entries that concern the name `$3`: a tool's policy and actions, or an account and all that it did.
const ABOUT_A_NAME: &str = "(subject = $3 OR actor IN ($3, 'account:' || $3, 'os:' || $3)
    OR actor IN (SELECT 'token:' || id FROM harness_tokens WHERE account = $3)
    OR subject IN (SELECT id FROM harness_actions WHERE LOWER(tool) = $3))";

/// One link of the chain.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// Its place, from 1.
    pub number: i64,
    /// Seconds since 1970.
    pub time: i64,
    /// Who did it, as in `account:ada`, `os:ada`, `agent:mcp` or `tool:ticket_resolve`.
    pub actor: String,
    /// What happened, as in `action.approved`.
    pub event: String,
    /// The action's id, or the tool's or account's name.
    pub subject: String,
    /// The details, as the JSON text that was hashed.
    pub data: String,
    /// The SHA-256 of all the above and of the previous entry's hash.
    pub hash: String,
}

/// The end of the chain at some moment. Kept elsewhere, it proves that nothing up to it was cut or rewritten.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// The last entry's number; 0 for an empty chain.
    pub number: i64,
    /// Its hash.
    pub hash: String,
}

/// Adds an entry, as part of the caller's transaction.
pub fn append(
    db: &Transaction,
    actor: impl fmt::Display,
    event: &str,
    subject: &str,
    data: Value,
) -> Result<(), StoreError> {
    let previous = head(db)?;
    let entry = Entry {
        number: previous.number.saturating_add(1),
        time: now().cast_signed(),
        actor: actor.to_string(),
        event: event.to_owned(),
        subject: subject.to_owned(),
        data: to_bounded_json(&data)?,
        hash: String::new(),
    };
    let (hash, Entry { number, time, actor, data, .. }) = (entry.hash_after(&previous), entry);
    db.execute(
        "INSERT INTO harness_audit VALUES ($1, $2, $3, $4, $5, $6, $7)",
        (number, time, actor, event, subject, data, &hash),
    )?;
    db.execute("UPDATE harness_audit_head SET number = $1, hash = $2", (number, &hash)).map(drop)
}

/// Where the chain ends now.
pub fn head(db: &Transaction) -> Result<Head, StoreError> {
    Ok(db.query_one("SELECT number, hash FROM harness_audit_head", ())?.unwrap_or_default())
}

/// Up to `limit` entries, newest first: those about the action, tool or account `subject`, and below the number `before`.
pub fn list(
    db: &Transaction,
    subject: Option<&str>,
    before: Option<i64>,
    limit: u32,
) -> Result<Vec<Entry>, StoreError> {
    let subject = subject.map(str::to_lowercase);
    let about = match &subject {
        Some(id) if is_id(id) => "subject = $3",
        Some(_) => ABOUT_A_NAME,
        None => "$3 = ''",
    };
    db.query(
        &format!("SELECT * FROM harness_audit WHERE number < $1 AND {about} ORDER BY number DESC LIMIT $2"),
        (before.unwrap_or(i64::MAX), limit, subject.unwrap_or_default()),
    )
}

/// Who last changed the action with this id.
pub fn last_actor(db: &Transaction, id: &str) -> Result<Option<String>, StoreError> {
    let latest = "SELECT actor FROM harness_audit
        WHERE subject = $1 AND event LIKE 'action.%' ORDER BY number DESC LIMIT 1";
    db.query_one(latest, [id])
}

impl Entry {
    /// Its time, as in `2026-01-31T09:30:00Z`.
    pub fn utc(&self) -> String {
        jiff::Timestamp::from_second(self.time)
            .map_or(self.time.to_string(), |time| time.to_string())
    }

    /// The entry as JSON, with its details parsed if they still can be.
    pub fn to_json(&self) -> Value {
        let mut entry = json!(self);
        entry["data"] = serde_json::from_str(&self.data).unwrap_or_else(|_| json!(self.data));
        entry
    }

    fn hash_after(&self, previous: &Head) -> String {
        let Entry { number, time, actor, event, subject, data, .. } = self;
        let fields = json!([VERSION, previous.hash, number, time, actor, event, subject, data]);
        sha256(fields.to_string())
    }
}

/// Limits the size and depth of an entry. This also limits actions, since each is copied into one.
fn to_bounded_json(data: &Value) -> Result<String, StoreError> {
    const LARGEST: usize = 1 << 20;
    const DEEPEST: usize = 64;
    fn is_within(value: &Value, depth: usize) -> bool {
        let is_inner_within = |inner| depth > 0 && is_within(inner, depth - 1);
        match value {
            Value::Array(items) => items.iter().all(is_inner_within),
            Value::Object(fields) => fields.values().all(is_inner_within),
            _ => true,
        }
    }
    let text = is_within(data, DEEPEST).then(|| data.to_string());
    text.filter(|text| text.len() <= LARGEST).ok_or_else(|| {
        StoreError::statement(format!(
            "this is too much to record: the limits are 1 MiB of JSON and {DEEPEST} levels"
        ))
    })
}

impl Default for Head {
    fn default() -> Head {
        Head { number: 0, hash: "0".repeat(64) }
    }
}

impl fmt::Display for Head {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.number, self.hash)
    }
}

impl FromStr for Head {
    type Err = ();

    fn from_str(text: &str) -> Result<Head, ()> {
        let (number, hash) = text.trim().split_once(':').ok_or(())?;
        let number = number.parse().ok().filter(|number| *number >= 0).ok_or(())?;
        let is_hash = hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then(|| Head { number, hash: hash.to_ascii_lowercase() }).ok_or(())
    }
}

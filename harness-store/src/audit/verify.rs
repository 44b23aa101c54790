//! Walks the whole chain, a batch at a time, and finds the first place where it is broken.

use super::{Entry, Head, head, replay, seal};
use crate::{ErrorKind, StoreError, Transaction};

const BATCH: &str = "SELECT * FROM harness_audit WHERE number > $1 ORDER BY number LIMIT 256";

/// The first thing wrong with a chain, with the number of the entry at which it shows.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The entry does not match its hash.
    #[error("entry {0} was edited or moved")]
    Altered(i64),
    /// The entry is not there, though later ones are.
    #[error("entry {0} was removed")]
    Missing(i64),
    /// The chain stops short of this entry, which a head names.
    #[error("it was truncated: it once reached entry {0}")]
    Truncated(i64),
    /// The hashes are consistent, but this entry's differs from that of a recorded head.
    #[error("it was rewritten: entry {0} is not the head's")]
    Rewritten(i64),
    /// The chain is intact, but the action with this id does not match its latest entry.
    #[error("the action {0} was added, edited or removed without an entry")]
    Action(String),
    /// The chain is intact, but the policy, account or token of this name is not what it records.
    #[error("the {0} `{1}` was added, edited or removed without an entry")]
    Row(&'static str, String),
    /// A row cannot be read, for this reason.
    #[error("a row was edited: {0}")]
    Unreadable(String),
}

/// The chain's head if it is whole, passes through `exported` and agrees with the tables; or else the first fault.
pub fn verify(
    db: &Transaction,
    exported: Option<&Head>,
) -> Result<Result<Head, Fault>, StoreError> {
    let verdict = db.savepoint(|db| match walk(db, exported)? {
        Ok(end) => Ok(check_tables(db)?.map_or(Ok(end), Err)),
        broken => Ok(broken),
    });
    verdict.or_else(|error: StoreError| match error.kind() {
        ErrorKind::Statement => Ok(Err(Fault::Unreadable(error.to_string()))),
        _ => Err(error),
    })
}

fn check_tables(db: &Transaction) -> Result<Option<Fault>, StoreError> {
    let row = replay::first_altered(db)?.map(|(kind, name)| Fault::Row(kind, name));
    Ok(seal::first_altered(db)?.map(Fault::Action).or(row))
}

fn walk(db: &Transaction, exported: Option<&Head>) -> Result<Result<Head, Fault>, StoreError> {
    let recorded = head(db)?;
    let heads = || exported.into_iter().chain([&recorded]);
    let contradicts_a_head =
        |end: &Head| heads().any(|head| head.number == end.number && head != end);
    let (mut end, mut last_read) = (Head::default(), i64::MIN);
    while let batch = db.query::<Entry>(BATCH, [last_read])?
        && let Some(last) = batch.last()
    {
        last_read = last.number;
        for entry in batch {
            if contradicts_a_head(&end) {
                return Ok(Err(Fault::Rewritten(end.number)));
            }
            if entry.number > end.number + 1 {
                return Ok(Err(Fault::Missing(end.number + 1)));
            }
            if entry.number <= end.number || entry.hash != entry.hash_after(&end) {
                return Ok(Err(Fault::Altered(entry.number)));
            }
            end = Head { number: entry.number, hash: entry.hash };
        }
    }
    Ok(match heads().find(|head| head.number > end.number) {
        Some(beyond) => Err(Fault::Truncated(beyond.number)),
        None if contradicts_a_head(&end) || recorded != end => Err(Fault::Rewritten(end.number)),
        None => Ok(end),
    })
}

//! Versioned changes to the schema. Each owner has a list, and its length is the version.

use super::{ErrorKind, Store, StoreError, Transaction};

/// The tables of `harness` itself. Only ever add to this list.
pub(super) const QUEUE_MIGRATIONS: &[&str] =
    &[include_str!("schema.sql"), include_str!("plans.sql")];

const TABLE: &str = "CREATE TABLE IF NOT EXISTS harness_migrations (owner TEXT PRIMARY KEY, version BIGINT NOT NULL)";

impl Store {
    /// Runs those of `owner`'s scripts that this database has not had yet: all of them, or none.
    ///
    /// Only ever add to the list. A database that has had more scripts than these is refused.
    pub fn migrate(&self, owner: &str, scripts: &[&str]) -> Result<(), StoreError> {
        // Usually nothing has changed, and then the write lock is not needed.
        if self.read(|db| version(db, owner)).is_ok_and(|version| version == scripts.len()) {
            return Ok(());
        }
        self.write(|db| {
            db.script(TABLE)?;
            let version = version(db, owner)?;
            let Some(pending) = scripts.get(version..) else {
                let known = scripts.len();
                let message = format!(
                    "the database is newer than this binary: `{owner}` is at version {version}, \
                     and this binary knows {known}; help: upgrade this binary"
                );
                return Err(StoreError::new(ErrorKind::Unavailable, message));
            };
            for (script, number) in pending.iter().zip(version + 1..) {
                db.script(script).map_err(|cause| {
                    let message = format!("migration {number} of `{owner}` failed: {cause}");
                    StoreError::new(cause.kind(), message)
                })?;
            }
            let record = "INSERT INTO harness_migrations VALUES ($1, $2) ON CONFLICT (owner) DO UPDATE SET version = $2";
            db.execute(record, (owner, scripts.len())).map(drop)
        })
    }
}

fn version(db: &Transaction, owner: &str) -> Result<usize, StoreError> {
    let version = db.query_one("SELECT version FROM harness_migrations WHERE owner = $1", [owner]);
    version.map(Option::unwrap_or_default)
}

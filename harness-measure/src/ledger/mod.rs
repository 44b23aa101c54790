//! The ledger: what each transcript showed, kept in SQLite after the transcript is gone.
//!
//! It holds counts, ids and digests, never a prompt, a command or a reply. Each file is stored
//! whole, including events copied from another, and reports remove the duplicates. So figures do
//! not depend on scan order, concurrent scans or interruptions. The hook never opens it.

mod bookmarks;
mod hook;
mod packed;
mod store;
mod transcripts;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) use bookmarks::{Bookmark, Bookmarked};
pub use hook::Handling;
pub(crate) use hook::Intervention;
pub(crate) use packed::{Mark, Packed, Spent};
use rusqlite::{Connection, Transaction, TransactionBehavior};
pub(crate) use transcripts::{Entry, Reading, Version};

use harness_project::state::{self, StateError};

const FILE: &str = "ledger.sqlite";
const VERSION: u32 = 1;
/// Another scanner writes for milliseconds at a time.
const TIMEOUT: Duration = Duration::from_secs(60);

/// An open ledger.
#[derive(Debug)]
pub struct Ledger {
    connection: Connection,
    path: PathBuf,
}

/// The ledger could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum LedgerError {
    /// Its folder, or one of the hook's records, is at fault.
    #[error(transparent)]
    State(#[from] StateError),
    /// SQLite returned an error.
    #[error(
        "cannot use the ledger {0}: {1}; help: if it is damaged, move it away, and the next scan rebuilds it from the transcripts that remain"
    )]
    Database(PathBuf, #[source] rusqlite::Error),
    /// It is in a format that this binary does not know.
    #[error("a newer `harness` wrote the ledger {0}; help: upgrade `harness`")]
    Newer(PathBuf),
}

impl Ledger {
    /// Opens the user's ledger in the state folder, and creates it if there is none.
    pub fn open() -> Result<Ledger, LedgerError> {
        Ledger::at(&state::folder()?.join(FILE))
    }

    /// Opens the ledger at `path`, and creates it if there is none.
    pub fn at(path: &Path) -> Result<Ledger, LedgerError> {
        state::create_parent(path)?;
        let connection = Connection::open(path)
            .and_then(|connection| connection.busy_timeout(TIMEOUT).map(|()| connection))
            .map_err(|cause| LedgerError::Database(path.to_owned(), cause))?;
        let mut ledger = Ledger { connection, path: path.to_owned() };
        if ledger.read(version)? > VERSION {
            return Err(LedgerError::Newer(ledger.path));
        }
        if !ledger.read(|connection| connection.table_exists(None, "bookmarks"))? {
            ledger.create_tables()?;
        }
        Ok(ledger)
    }

    /// An empty ledger that never reaches the disk.
    pub(crate) fn in_memory() -> Result<Ledger, LedgerError> {
        let path = PathBuf::from(":memory:");
        let connection = Connection::open_in_memory()
            .map_err(|cause| LedgerError::Database(path.clone(), cause))?;
        let mut ledger = Ledger { connection, path };
        ledger.create_tables()?;
        Ok(ledger)
    }

    /// Creates those that are missing. Another process may have got here first.
    fn create_tables(&mut self) -> Result<(), LedgerError> {
        self.write(|transaction| {
            if version(transaction)? == 0 {
                transaction.execute_batch(include_str!("schema.sql"))?;
                transaction.pragma_update(None, "user_version", VERSION)?;
            }
            transaction.execute_batch(include_str!("bookmarks.sql"))
        })
    }

    fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, LedgerError> {
        query(&self.connection).map_err(|cause| LedgerError::Database(self.path.clone(), cause))
    }

    /// Runs `change` in one transaction.
    fn write(
        &mut self,
        change: impl FnOnce(&Transaction) -> rusqlite::Result<()>,
    ) -> Result<(), LedgerError> {
        self.connection
            .transaction_with_behavior(TransactionBehavior::Immediate)
            .and_then(|transaction| change(&transaction).and_then(|()| transaction.commit()))
            .map_err(|cause| LedgerError::Database(self.path.clone(), cause))
    }
}

fn version(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

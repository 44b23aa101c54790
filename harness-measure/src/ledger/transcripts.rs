//! Stores and loads what was read from transcripts.

use std::collections::HashMap;

use harness_adapters::port::transcript::{Lineage, Time};
use rusqlite::{Row, params};

use super::store::Statements;
use super::{Bookmark, Ledger, LedgerError, Packed, bookmarks};

/// One transcript, as the ledger has it.
#[derive(Debug, Default)]
pub(crate) struct Entry {
    pub(crate) file: String,
    pub(crate) runtime: String,
    pub(crate) session: String,
    pub(crate) agent: Option<String>,
    pub(crate) role: Option<String>,
    pub(crate) lineage: Option<Lineage>,
    pub(crate) repository: Option<String>,
    pub(crate) started: Option<Time>,
    pub(crate) ended: Option<Time>,
    pub(crate) turns: u32,
    pub(crate) unreadable_lines: u32,
    /// The space-separated digests of the detectors that completed. `failed` lists those that
    /// panicked.
    pub(crate) measured: String,
    pub(crate) failed: String,
    /// The models and roles that its responses refer to.
    pub(crate) names: Vec<String>,
    pub(crate) responses: Packed,
    pub(crate) calls: Packed,
}

impl Entry {
    pub(crate) fn is_empty(&self) -> bool {
        self.responses.is_empty() && self.calls.is_empty() && self.turns == 0
    }
}

/// One pass over one file.
#[derive(Debug)]
pub(crate) struct Reading {
    /// Its lists of detectors hold only those of this pass.
    pub(crate) entry: Entry,
    pub(crate) stamp: String,
    /// The revisions of the detectors that ran.
    pub(crate) fresh: String,
    /// Each detector's marks, by its digest.
    pub(crate) marks: Vec<(String, Packed)>,
    pub(crate) denied: Vec<String>,
    pub(crate) bookmark: Option<Bookmark>,
}

/// Enough of an entry to tell whether its file must be read again.
#[derive(Debug)]
pub(crate) struct Known {
    pub(crate) stamp: String,
    pub(crate) fresh: String,
    pub(crate) repository: Option<String>,
    pub(crate) ended: Option<Time>,
}

/// One digest that a detector has had.
#[derive(Debug)]
pub(crate) struct Version {
    pub(crate) name: String,
    pub(crate) digest: String,
    pub(crate) has_opportunity: bool,
    pub(crate) first_seen: Time,
}

impl Ledger {
    /// Every file that was read, by the digest of its path.
    pub(crate) fn known(&self) -> Result<HashMap<String, Known>, LedgerError> {
        let query = "SELECT file, stamp, fresh, repository, ended FROM transcripts";
        let known = |row: &Row| {
            let (stamp, fresh) = (row.get(1)?, row.get(2)?);
            Ok((row.get(0)?, Known { stamp, fresh, repository: row.get(3)?, ended: row.get(4)? }))
        };
        self.read(|connection| connection.prepare(query)?.query_map([], known)?.collect())
    }

    pub(crate) fn store(&mut self, readings: &[Reading], now: Time) -> Result<(), LedgerError> {
        self.write(|transaction| {
            let statements = &mut Statements::prepare(transaction)?;
            readings.iter().try_for_each(|reading| statements.store(reading))?;
            bookmarks::store(transaction, readings, now)
        })
    }

    /// Every transcript, with the id by which [`Ledger::marks`] knows it.
    pub(crate) fn entries(&self) -> Result<Vec<(i64, Entry)>, LedgerError> {
        let query = "SELECT id, file, runtime, session, agent, role, thread, origin, repository,
                started, ended, turns, unreadable, measured, failed, models, responses, calls
            FROM transcripts JOIN activity ON transcript = id";
        let entry = |row: &Row| {
            let (thread, origin) = (row.get::<_, Option<String>>(6)?, row.get(7)?);
            let entry = Entry {
                file: row.get(1)?,
                runtime: row.get(2)?,
                session: row.get(3)?,
                agent: row.get(4)?,
                role: row.get(5)?,
                lineage: thread.map(|thread| Lineage { thread, origin }),
                repository: row.get(8)?,
                started: row.get(9)?,
                ended: row.get(10)?,
                turns: row.get(11)?,
                unreadable_lines: row.get(12)?,
                measured: row.get(13)?,
                failed: row.get(14)?,
                names: row.get::<_, String>(15)?.lines().map(str::to_owned).collect(),
                responses: Packed(row.get(16)?),
                calls: Packed(row.get(17)?),
            };
            Ok((row.get(0)?, entry))
        };
        self.read(|connection| connection.prepare(query)?.query_map([], entry)?.collect())
    }

    /// What each of these detectors found, by transcript: its index in `digests`, and its marks.
    pub(crate) fn marks(
        &self,
        digests: &[&str],
    ) -> Result<HashMap<i64, Vec<(usize, Packed)>>, LedgerError> {
        self.read(|connection| {
            let mut statement =
                connection.prepare("SELECT transcript, detector, marks FROM marks")?;
            let (mut rows, mut marks) = (statement.query([])?, HashMap::<_, Vec<_>>::new());
            while let Some(row) = rows.next()? {
                let digest = row.get_ref(1)?.as_str()?;
                for index in (0..digests.len()).filter(|index| digests[*index] == digest) {
                    marks.entry(row.get(0)?).or_default().push((index, Packed(row.get(2)?)));
                }
            }
            Ok(marks)
        })
    }

    pub(crate) fn note_versions(
        &mut self,
        project: &str,
        versions: &[Version],
    ) -> Result<(), LedgerError> {
        self.write(|transaction| {
            let mut insert =
                transaction.prepare("INSERT OR IGNORE INTO versions VALUES (?, ?, ?, ?, ?)")?;
            versions.iter().try_for_each(|Version { name, digest, has_opportunity, first_seen }| {
                insert
                    .execute(params![project, name, digest, has_opportunity, first_seen])
                    .map(drop)
            })
        })
    }

    /// Every version of the project's detectors, oldest first.
    pub(crate) fn versions(&self, project: &str) -> Result<Vec<Version>, LedgerError> {
        let query = "SELECT name, digest, has_opportunity, first_seen FROM versions
            WHERE project = ? ORDER BY first_seen";
        let version = |row: &Row| {
            let (name, digest) = (row.get(0)?, row.get(1)?);
            Ok(Version { name, digest, has_opportunity: row.get(2)?, first_seen: row.get(3)? })
        };
        self.read(|connection| connection.prepare(query)?.query_map([project], version)?.collect())
    }
}

//! Where the latest pass over each large transcript stopped. Losing a row only costs a full read.

use harness_adapters::port::transcript::Time;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{Ledger, LedgerError, Packed, Reading};

/// A transcript that has not grown for this long probably never will.
const KEPT_FOR: Time = 30 * 24 * 60 * 60 * 1000;

/// The state of a reader and its detectors at the end of a pass.
#[derive(Debug)]
pub(crate) struct Bookmark {
    /// The reader and the detectors that made it. No others can use it.
    pub(crate) maker: String,
    pub(crate) state: String,
    pub(crate) seen: Packed,
}

/// A bookmark, and all that the ledger has of the file up to it.
#[derive(Debug)]
pub(crate) struct Bookmarked {
    pub(crate) bookmark: Bookmark,
    pub(crate) names: Vec<String>,
    pub(crate) responses: Packed,
    pub(crate) calls: Packed,
    /// Each detector's marks, by its digest.
    pub(crate) marks: Vec<(String, Packed)>,
}

impl Ledger {
    /// The file's bookmark, unless a release that keeps none has read the file since.
    pub(crate) fn bookmarked(&self, file: &str) -> Result<Option<Bookmarked>, LedgerError> {
        self.read(|connection| {
            // Another scan may store the file between the two queries.
            let snapshot = connection.unchecked_transaction()?;
            let query = "SELECT id, maker, state, seen, models, responses, calls
                FROM bookmarks JOIN transcripts USING (file, stamp) JOIN activity ON transcript = id
                WHERE file = ?";
            let bookmarked = |row: &Row| {
                let (maker, state, seen) = (row.get(1)?, row.get(2)?, Packed(row.get(3)?));
                Ok(Bookmarked {
                    bookmark: Bookmark { maker, state, seen },
                    names: row.get::<_, String>(4)?.lines().map(str::to_owned).collect(),
                    responses: Packed(row.get(5)?),
                    calls: Packed(row.get(6)?),
                    marks: marks_of(&snapshot, row.get(0)?)?,
                })
            };
            snapshot.prepare_cached(query)?.query_row([file], bookmarked).optional()
        })
    }
}

fn marks_of(connection: &Connection, transcript: i64) -> rusqlite::Result<Vec<(String, Packed)>> {
    let mut query =
        connection.prepare_cached("SELECT detector, marks FROM marks WHERE transcript = ?")?;
    query.query_map([transcript], |row| Ok((row.get(0)?, Packed(row.get(1)?))))?.collect()
}

/// Replaces the bookmarks of these files, and drops those that have long gone unused.
pub(super) fn store(
    connection: &Connection,
    readings: &[Reading],
    now: Time,
) -> rusqlite::Result<()> {
    connection.execute("DELETE FROM bookmarks WHERE made < ?", [now - KEPT_FOR])?;
    let mut replace = connection.prepare("REPLACE INTO bookmarks VALUES (?, ?, ?, ?, ?, ?)")?;
    let mut delete = connection.prepare("DELETE FROM bookmarks WHERE file = ?")?;
    for Reading { entry, stamp, bookmark, .. } in readings {
        match bookmark {
            Some(Bookmark { maker, state, seen }) => {
                replace.execute(params![entry.file, stamp, now, maker, state, seen.0])?
            }
            None => delete.execute([&entry.file])?,
        };
    }
    Ok(())
}

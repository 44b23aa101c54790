//! Stores a reading, replacing the ledger's earlier one of the same file.

use std::collections::HashSet;

use rusqlite::{Connection, OptionalExtension, Row, Statement, params};

use super::{Entry, Packed, Reading};

pub(super) struct Statements<'a> {
    content: Statement<'a>,
    set_aside: Statement<'a>,
    find: Statement<'a>,
    transcript: Statement<'a>,
    activity: Statement<'a>,
    marks: Statement<'a>,
    no_marks: Statement<'a>,
    denial: Statement<'a>,
}

impl<'a> Statements<'a> {
    pub(super) fn prepare(connection: &'a Connection) -> rusqlite::Result<Statements<'a>> {
        Ok(Statements {
            content: connection.prepare(
                "SELECT thread, responses, calls FROM transcripts JOIN activity ON transcript = id WHERE file = ?",
            )?,
            set_aside: connection.prepare("UPDATE transcripts SET file = file || ' ' || id WHERE file = ?")?,
            find: connection.prepare(
                "SELECT id, iif(stamp = ?, fresh, ''), measured, failed FROM transcripts WHERE file = ?",
            )?,
            transcript: connection.prepare(
                "REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )?,
            activity: connection.prepare("REPLACE INTO activity VALUES (?, ?, ?)")?,
            marks: connection.prepare("REPLACE INTO marks VALUES (?, ?, ?)")?,
            no_marks: connection.prepare("DELETE FROM marks WHERE transcript = ? AND detector = ?")?,
            denial: connection.prepare("INSERT OR IGNORE INTO interventions VALUES (?, ?, '', 1, NULL)")?,
        })
    }

    /// Replaces the file's figures. The marks of detectors that did not run this time are kept.
    pub(super) fn store(&mut self, reading: &Reading) -> rusqlite::Result<()> {
        let Reading { entry, stamp, fresh, marks, denied, .. } = reading;
        if self.would_forget(entry)? {
            self.set_aside.execute([&entry.file])?;
        }
        let earlier = |row: &Row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?));
        let (known, was_fresh, was_measured, had_failed): (Option<i64>, String, String, String) =
            self.find.query_row([stamp, &entry.file], earlier).optional()?.unwrap_or_default();
        let lineage = entry.lineage.as_ref();
        let id = self.transcript.insert(params![
            known,
            entry.file,
            stamp,
            entry.runtime,
            entry.session,
            entry.agent,
            entry.role,
            lineage.map(|lineage| &lineage.thread),
            lineage.and_then(|lineage| lineage.origin.as_ref()),
            entry.repository,
            entry.started,
            entry.ended,
            entry.turns,
            entry.unreadable_lines,
            amend(&was_fresh, fresh, ""),
            amend(&was_measured, &entry.measured, &entry.failed),
            amend(&had_failed, &entry.failed, &entry.measured),
            entry.names.join("\n"),
        ])?;
        self.activity.execute(params![id, entry.responses.0, entry.calls.0])?;
        for (detector, marks) in marks {
            if !marks.is_empty() {
                self.marks.execute(params![id, detector, marks.0])?;
            } else if known.is_some() {
                self.no_marks.execute(params![id, detector])?;
            }
        }
        denied.iter().try_for_each(|call| self.denial.execute([&entry.session, call]).map(drop))
    }

    /// Whether the ledger has responses or calls from this path that the file no longer holds.
    ///
    /// If so, the file was replaced or truncated. Both rows stay, and reports count what they share
    /// once.
    fn would_forget(&mut self, entry: &Entry) -> rusqlite::Result<bool> {
        let content = |row: &Row| Ok((row.get(0)?, Packed(row.get(1)?), Packed(row.get(2)?)));
        let Some((thread, responses, calls)): Option<(Option<String>, _, _)> =
            self.content.query_row([&entry.file], content).optional()?
        else {
            return Ok(false);
        };
        let is_same_thread = thread.as_ref() == entry.lineage.as_ref().map(|it| &it.thread);
        let held = HashSet::<u64>::from_iter(keys(&entry.responses, &entry.calls));
        Ok(keys(&responses, &calls).any(|key| !is_same_thread || !held.contains(&key)))
    }
}

fn keys(responses: &Packed, calls: &Packed) -> impl Iterator<Item = u64> {
    responses.responses().map(|spent| spent.key).chain(calls.keys())
}

/// A list of words with some added and some removed.
fn amend(words: &str, added: &str, removed: &str) -> String {
    let kept =
        words.split_whitespace().filter(|word| !added.contains(word) && !removed.contains(word));
    Vec::from_iter(kept.chain(added.split_whitespace())).join(" ")
}

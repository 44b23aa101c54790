//! The audit chain, and whether it is whole.

use harness_store::audit::{self, Entry, Head};
use harness_store::{StoreError, Transaction, queue};
use serde_json::{Value as Json, json};

use super::cards::title;
use crate::console::view::pretty_text;
use crate::console::visit::{Answer, Problem, Reply, Visit};

const PAGE: u32 = 50;
/// Verifying reads the whole chain, so a longer one waits until it is asked for.
const LONGEST_VERIFIED_UNASKED: i64 = 5000;

pub(in crate::console) fn list(visit: &Visit) -> Answer {
    let (subject, before) = (visit.field("subject").map(str::trim), visit.parsed("before")?);
    let exported = visit.parsed::<Head>("head").map_err(|_| {
        Problem::invalid("that is no head; help: paste a whole one, as the Audit page shows it")
    })?;
    visit.store().read(|db| {
        let head = audit::head(db)?;
        let is_asked = exported.is_some() || visit.field("verify").is_some();
        let should_verify = is_asked || head.number <= LONGEST_VERIFIED_UNASKED;
        let verdict = should_verify.then(|| audit::verify(db, exported.as_ref())).transpose()?;
        let mut listed = audit::list(db, subject, before, PAGE + 1)?;
        let pager = visit.pager(&mut listed, PAGE, |entry| entry.number.to_string());
        let data = json!({
            "is_checked": should_verify,
            "fault": verdict.and_then(Result::err).map(|fault| fault.to_string()),
            "length": head.number,
            "head": head.to_string(),
            "exported": exported.map(|head| head.to_string()).unwrap_or_default(),
            "subject": subject.unwrap_or_default(),
            "entries": entries(db, listed.iter())?,
            "pager": pager,
        });
        Ok(Reply::page("audit.html", data))
    })
}

/// Each entry, with the title of the action that it is about.
pub(super) fn entries<'a>(
    db: &Transaction,
    entries: impl Iterator<Item = &'a Entry>,
) -> Result<Json, StoreError> {
    let line = |entry: &Entry| {
        let mut line = json!(entry);
        line["data"] = json!(pretty_text(&entry.data));
        line["title"] = json!(queue::get(db, &entry.subject)?.as_ref().map(title));
        Ok(line)
    };
    entries.map(line).collect()
}

//! Lets a form that starts a run or an eval take effect once, however often it is sent.
//!
//! Each form that is drawn has a random field. Its first sending claims that in the database, so the
//! servers of a team agree, and every other sending is led to the same page.

use std::thread::sleep;
use std::time::Duration;

use harness_project::state::now;
use harness_store::{StoreError, Transaction};

use super::visit::{Answer, Problem, Reply, Visit, with_field};

/// Seconds for which a form is remembered.
const LIFETIME: u64 = 60 * 60;
const PAUSE: Duration = Duration::from_millis(50);
/// How many pauses a repeat waits for the first sending, whose server may have died.
const PATIENCE: usize = 200;

/// Runs `work` and leads to the address that it gives, unless this form was sent before.
pub(super) fn once(visit: &Visit, work: impl FnOnce() -> Result<String, Problem>) -> Answer {
    if visit.field("once").is_none() {
        return work().map(Reply::redirect);
    }
    let (store, hash) = (visit.store(), &visit.form_digest());
    for _ in 0..PATIENCE {
        let select = "SELECT led_to FROM harness_forms WHERE hash = $1 AND expires > $2";
        match store.read(|db| db.query_one::<Option<String>>(select, (hash, now())))? {
            Some(Some(address)) => return Ok(Reply::redirect(address)),
            None if store.write(|db| claim(db, hash))? => {
                let address = work();
                store.write(|db| conclude(db, hash, address.as_deref().ok()))?;
                return address.map(Reply::redirect);
            }
            _ => sleep(PAUSE),
        }
    }
    Ok(Reply::redirect(with_field(&visit.back(), "notice", "under_way")))
}

fn claim(db: &Transaction, hash: &str) -> Result<bool, StoreError> {
    db.execute("DELETE FROM harness_forms WHERE expires <= $1", [now()])?;
    let insert = "INSERT INTO harness_forms VALUES ($1, NULL, $2) ON CONFLICT DO NOTHING";
    Ok(db.execute(insert, (hash, now() + LIFETIME))? == 1)
}

/// A form that was refused did nothing, so it may be sent again.
fn conclude(db: &Transaction, hash: &str, address: Option<&str>) -> Result<u64, StoreError> {
    match address {
        Some(to) => db.execute("UPDATE harness_forms SET led_to = $2 WHERE hash = $1", [hash, to]),
        None => db.execute("DELETE FROM harness_forms WHERE hash = $1", [hash]),
    }
}

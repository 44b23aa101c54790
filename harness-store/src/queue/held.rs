//! Calls that the hook holds, where a runtime cannot ask.
//!
//! An approval is for one exact call, once, in one session, for a limited time. The call's text is
//! kept only until it is made or lapses, and never enters the audit chain.

use harness_project::state::now;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Action, Kind, Proposer, Status, plan, select};
use crate::accounts::Person;
use crate::audit::seal;
use crate::{Store, StoreError, Transaction};

/// How long a call waits for an answer, in seconds.
const WAIT_SECONDS: u64 = 24 * 60 * 60;
/// How long an answer stays valid, in seconds.
pub const ANSWER_SECONDS: u64 = 30 * 60;

/// What a person reads to decide a held call.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct HeldCall {
    /// The runtime's id for the session.
    pub session: String,
    /// Where the call would run.
    pub folder: String,
    /// The call, with secrets masked.
    pub call: String,
    /// Why it was held, with secrets masked.
    pub reason: String,
}

/// One try at a call, as the hook sees it.
pub struct Attempt<'a> {
    /// What a person is shown of it.
    pub held: HeldCall,
    /// The SHA-256 of the session, the folder and the unmasked call.
    pub fingerprint: String,
    /// The runtime's id.
    pub runtime: &'a str,
    /// The runtime's name for the tool.
    pub tool: &'a str,
    /// The runtime's id for this try; a hook that fires twice for it gets one answer.
    pub call_id: Option<&'a str>,
}

impl HeldCall {
    /// The call that `action` holds, if it is that kind.
    pub fn of(action: &Action) -> Option<HeldCall> {
        HeldCall::deserialize(&action.input).ok().filter(|_| action.kind == Kind::Call)
    }
}

/// Finds the call's action, or queues a new one. An approved call becomes `Used`, which spends the approval.
pub fn present(store: &Store, attempt: &Attempt) -> Result<Action, StoreError> {
    let Attempt { held, fingerprint, runtime, tool, call_id } = attempt;
    let agent = Proposer::agent(runtime);
    store.write(|db| {
        end_lapsed(db)?;
        match select(db, "retry_key = $1", &[json!(fingerprint)])?.pop() {
            // An edited row is discarded, since its answer may be forged.
            Some(edited) if !seal::is_intact(db, &edited.id)? => {
                erase_text(db, &edited)?;
                release_retry_key(db, &edited)?;
            }
            Some(known) if known.status == Status::Approved => {
                let used = Action { status: Status::Used, result: json!(call_id), ..known };
                erase_text(db, &used)?;
                return used.save(db, &agent, "action.used", json!({ "call": call_id }));
            }
            Some(known) if known.status != Status::Used => return Ok(known),
            Some(used) if call_id.is_some() && used.result == json!(call_id) => return Ok(used),
            Some(used) => release_retry_key(db, &used)?,
            None => {}
        }
        let action = Action {
            input: json!(held),
            expires: Some(now() + WAIT_SECONDS),
            ..Action::new(db, Kind::Call, tool, &agent)?
        };
        let data = json!({ "tool": tool, "session": held.session, "folder": held.folder });
        action.insert(db, Some(fingerprint), data).map(|()| action)
    })
}

/// The calls that wait for an answer, newest first.
pub fn waiting(store: &Store) -> Result<Vec<Action>, StoreError> {
    forget_lapsed(store)?;
    let mut calls =
        store.read(|db| select(db, "expires > $1 ORDER BY expires DESC", &[json!(now())]))?;
    calls.retain(|call| call.status == Status::Pending);
    Ok(calls)
}

/// Lapses each action whose time is up, and erases a call's text.
pub fn forget_lapsed(store: &Store) -> Result<(), StoreError> {
    if store.read(lapsed)?.is_empty() { Ok(()) } else { store.write(end_lapsed) }
}

/// Records a person's answer, which is valid for [`ANSWER_SECONDS`]. Repeating it changes nothing.
pub(super) fn answer(
    db: &Transaction,
    call: Action,
    person: &Person,
    status: Status,
    reason: Option<&str>,
) -> Result<Action, StoreError> {
    if call.status == status && call.reason.as_deref() == reason {
        return Ok(call);
    }
    let approvers = Vec::from_iter((status == Status::Approved).then(|| person.to_string()));
    Action { approvers, expires: Some(now() + ANSWER_SECONDS), ..call }
        .save_status(db, person, status, reason)
}

pub(super) fn has_lapsed(call: &Action) -> bool {
    call.expires.is_none_or(|expires| expires <= now())
}

fn lapsed(db: &Transaction) -> Result<Vec<Action>, StoreError> {
    select(db, "expires <= $1", &[json!(now())])
}

fn end_lapsed(db: &Transaction) -> Result<(), StoreError> {
    for action in lapsed(db)? {
        if action.kind == Kind::Call {
            erase_text(db, &action)?;
        }
        release_retry_key(db, &action)?;
        if matches!(action.status, Status::Pending | Status::Approved)
            && seal::is_intact(db, &action.id)?
        {
            let reason = (action.kind == Kind::Tool).then_some(plan::BROKEN_OFF);
            Action { expires: None, ..action }.save_status(db, "clock", Status::Lapsed, reason)?;
        }
    }
    Ok(())
}

fn erase_text(db: &Transaction, call: &Action) -> Result<(), StoreError> {
    let HeldCall { session, folder, .. } = HeldCall::of(call).unwrap_or_default();
    let rest = HeldCall { session, folder, ..HeldCall::default() };
    db.execute("UPDATE harness_actions SET input = $2 WHERE id = $1", (&call.id, rest)).map(drop)
}

/// Unlinks the action from its call's fingerprint, so that the same call is queued anew.
fn release_retry_key(db: &Transaction, call: &Action) -> Result<(), StoreError> {
    let update = "UPDATE harness_actions SET retry_key = NULL, expires = NULL WHERE id = $1";
    db.execute(update, [&call.id]).map(drop)
}

//! Calls that wait for a person, where a runtime cannot ask.
//!
//! An approval is for one exact call, once, in one session, for a limited time. Only
//! `harness approve` gives one: no prompt, marker or variable does.

use std::fs::{self, File};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{StateError, now};

/// How long a request waits for an answer, in seconds.
const WAITS_FOR: u64 = 24 * 60 * 60;
/// How long an answer holds, in seconds.
pub const HOLDS_FOR: u64 = 30 * 60;
const ID_LENGTH: usize = 12;

/// One call that was held.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    /// The SHA-256 of the session, the folder and the call; the id is its start.
    pub(crate) fingerprint: String,
    /// The runtime's id for the session.
    pub session: String,
    /// Where the call would run.
    pub folder: PathBuf,
    /// The call, with secrets masked.
    pub call: String,
    /// Why it was held, with secrets masked.
    pub reason: String,
    /// Where it stands.
    pub status: Status,
    /// When it lapses, in seconds since 1970.
    pub expires: u64,
}

/// Where a [`Request`] stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Nobody has answered.
    Pending,
    /// The same call may run once.
    Approved,
    /// The user said no.
    Rejected,
    /// It ran, as the call with this id; a hook that fires twice for it gets one answer.
    Used(Option<String>),
}

impl Request {
    pub(crate) fn new(
        fingerprint: String,
        session: String,
        folder: PathBuf,
        call: String,
        reason: String,
    ) -> Request {
        Request {
            fingerprint,
            session,
            folder,
            call,
            reason,
            status: Status::Pending,
            expires: now() + WAITS_FOR,
        }
    }

    /// What the user types to approve it.
    pub fn id(&self) -> &str {
        self.fingerprint.get(..ID_LENGTH).unwrap_or_default()
    }
}

/// The queue, locked for as long as this lives.
#[derive(Debug)]
pub struct Queue {
    folder: PathBuf,
    _lock: File,
}

impl Queue {
    /// Waits for the lock.
    pub fn open() -> Result<Queue, StateError> {
        let folder = super::folder()?.join("approvals");
        Ok(Queue { _lock: super::lock(&folder.join(".lock"))?, folder })
    }

    /// The request with this id, unless it has lapsed.
    pub fn get(&self, id: &str) -> Result<Option<Request>, StateError> {
        let request = if is_id(id) { super::read::<Request>(&self.path(id))? } else { None };
        Ok(request.filter(|request| request.expires > now()))
    }

    /// Every request that has not lapsed, soonest to lapse first. The others are deleted, with the calls that they hold.
    pub fn list(&self) -> Vec<Request> {
        let mut requests = Vec::new();
        for path in
            fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path())
        {
            let Some(id) =
                path.file_stem().and_then(|stem| stem.to_str()).filter(|stem| is_id(stem))
            else {
                continue;
            };
            match self.get(id) {
                Ok(Some(request)) => requests.push(request),
                Ok(None) => drop(fs::remove_file(path)),
                Err(_) => {}
            }
        }
        requests.sort_by_key(|request| request.expires);
        requests
    }

    /// Records a person's answer, which holds for [`HOLDS_FOR`].
    pub fn answer(&self, request: Request, status: Status) -> Result<(), StateError> {
        self.put(&Request { status, expires: now() + HOLDS_FOR, ..request })
    }

    /// Presents a call, and says where it stands. An approval is spent by this; an unknown call starts to wait.
    pub(crate) fn present(
        &self,
        request: Request,
        call_id: Option<String>,
    ) -> Result<Status, StateError> {
        match self.get(request.id())? {
            // What the user may be reading under this id must not change.
            Some(known) if known.fingerprint != request.fingerprint => Ok(Status::Rejected),
            Some(known) if known.status == Status::Approved => {
                let spent = Request {
                    status: Status::Used(call_id),
                    call: String::new(),
                    reason: String::new(),
                    ..known
                };
                self.put(&spent).map(|()| Status::Approved)
            }
            Some(Request { status: Status::Used(by), .. }) if by.is_some() && by == call_id => {
                Ok(Status::Approved)
            }
            Some(Request { status: status @ (Status::Pending | Status::Rejected), .. }) => {
                Ok(status)
            }
            _ => {
                self.list();
                self.put(&request).map(|()| Status::Pending)
            }
        }
    }

    fn put(&self, request: &Request) -> Result<(), StateError> {
        super::write(&self.path(request.id()), request)
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }
}

/// Whether `word` has the shape of an id.
pub(crate) fn is_id(word: &str) -> bool {
    word.len() == ID_LENGTH && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

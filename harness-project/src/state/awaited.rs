//! The held calls and proposals whose answers a session waits for.
//!
//! The session's own record lists them, so the hook reads nothing more to learn that none waits. A
//! file for each leads whoever decides it back to the session.

use std::path::PathBuf;

use harness_core::text::digest;
use serde::{Deserialize, Serialize};

use super::session::Session;
use super::{StateError, now};

/// The most actions that a session's record lists.
const MOST: usize = 64;
/// How long the hook keeps asking the queue about an action, in seconds.
const WATCHED_FOR: u64 = 7 * 24 * 60 * 60;

/// An action in the queue that the session asked for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Awaited {
    /// The action's id.
    pub id: String,
    /// The subagent that asked, if it was not the main agent.
    pub subagent: Option<String>,
    /// When it reached its stage, in seconds since 1970.
    pub since: u64,
    /// How far its answer has got.
    pub stage: Stage,
}

/// How far an answer has got.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Any event may carry it.
    Waiting,
    /// A wake is on its way as a prompt, so only a prompt carries it.
    Woken,
    /// The agent has learnt of this status.
    Heard(String),
}

/// The session that waits for an action.
#[derive(Debug, Serialize, Deserialize)]
pub struct Waiter {
    /// The runtime's id.
    pub runtime: String,
    /// The runtime's id for the session.
    pub session: String,
}

impl Awaited {
    /// Whether the queue may have news of it. An unknown outcome may still finish, or be settled.
    pub fn is_open(&self) -> bool {
        let is_final = matches!(&self.stage, Stage::Heard(status) if status != "unknown");
        !is_final && now().saturating_sub(self.since) < WATCHED_FOR
    }
}

impl Waiter {
    /// Who waits for the action with this id, among this user's sessions.
    pub fn of(id: &str) -> Option<Waiter> {
        super::read(&path(id).ok()?).ok()?
    }

    /// Records that this waits for the action `id`.
    pub fn save(&self, id: &str) -> Result<(), StateError> {
        super::write(&path(id)?, self)
    }
}

impl Session {
    /// Lists the action `id` as waiting, unless it is listed.
    pub fn await_answer(&self, id: &str, subagent: Option<String>) -> Result<(), StateError> {
        self.update(|record| {
            let list = &mut record.awaited;
            if list.iter().any(|it| it.id == id) {
                return;
            }
            if list.len() >= MOST {
                list.remove(list.iter().position(|it| !it.is_open()).unwrap_or(0));
            }
            list.push(Awaited { id: id.to_owned(), subagent, since: now(), stage: Stage::Waiting });
        })
    }

    /// Moves the action `id` to the stage `to` if `from` accepts its stage, and says whether it did.
    ///
    /// Of several processes that try the same move, one succeeds.
    pub fn advance(&self, id: &str, from: impl Fn(&Stage) -> bool, to: Stage) -> bool {
        let moved = self.update(|record| {
            let awaited = record.awaited.iter_mut().find(|it| it.id == id && from(&it.stage))?;
            (awaited.stage, awaited.since) = (to, now());
            Some(())
        });
        matches!(moved, Ok(Some(())))
    }
}

/// It lies among the sessions' records, and expires as they do.
fn path(id: &str) -> Result<PathBuf, StateError> {
    Ok(super::folder()?.join("sessions").join(digest(id.as_bytes()) + ".waiter"))
}

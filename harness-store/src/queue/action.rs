//! One entry of the queue.

use std::fmt::{self, Display};

use harness_core::keywords;
use harness_core::model::{Approval, Risk};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::accounts::{self, Person, Token};
use crate::refusal::Refusal;
use crate::{Json, Store};

/// Something that waits, or once waited, for a person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Action {
    /// What a person types to decide it.
    pub id: String,
    /// Who would carry it out.
    pub kind: Kind,
    /// The tool's name.
    pub tool: String,
    /// The tool's input, or a [`HeldCall`](super::held::HeldCall).
    #[serde(deserialize_with = "json_text")]
    pub input: Value,
    /// What the tool said that it would do.
    pub preview: Preview,
    /// The tool's approval when this was proposed, or the stricter one under which it was decided.
    pub approval: Approval,
    /// The tool's risk, likewise.
    pub risk: Risk,
    /// Who asked for it.
    pub proposer: Proposer,
    /// The run of whose [plan](super::plan) it is a step.
    pub run: Option<String>,
    /// Where it stands.
    pub status: Status,
    /// Who has agreed so far, as the audit chain names them.
    pub approvers: Vec<String>,
    /// What the tool returned; null until it has.
    #[serde(deserialize_with = "json_text")]
    pub result: Value,
    /// Why it was rejected, is stale, failed or has an unknown outcome.
    pub reason: Option<String>,
    /// When it was proposed, in seconds since 1970.
    pub created: u64,
    /// When it last changed.
    pub updated: u64,
    /// When a held call, or the answer to it, lapses.
    pub expires: Option<u64>,
}

keywords! {
    /// Who carries an [`Action`] out.
    pub enum Kind {
        /// A write tool, when it is approved.
        Tool = "tool",
        /// The agent, by making the held call again.
        Call = "call",
    }
}

keywords! {
    /// Where an [`Action`] stands.
    pub enum Status {
        /// It waits for a person, or for a second one.
        Pending = "pending",
        /// It ran, once.
        Executed = "executed",
        /// A person said no.
        Rejected = "rejected",
        /// The data changed after the preview, so it did not run.
        Stale = "stale",
        /// The tool failed, and its writes were undone.
        Failed = "failed",
        /// An effect outside the database was started, and is not known to have finished.
        Unknown = "unknown",
        /// A replay proposed it, so it can never be approved.
        Replay = "replay",
        /// The held call may be made once.
        Approved = "approved",
        /// The held call was let through.
        Used = "used",
        /// The held call was not answered or not made again in time, or an earlier step of the plan did not run.
        Lapsed = "lapsed",
    }
}

keywords! {
    /// A person's report on an effect whose outcome was [unknown](Status::Unknown).
    pub enum Settlement {
        /// It took place.
        Executed = "executed",
        /// It did not.
        Failed = "failed",
    }
}

impl From<Settlement> for Status {
    fn from(outcome: Settlement) -> Status {
        match outcome {
            Settlement::Executed => Status::Executed,
            Settlement::Failed => Status::Failed,
        }
    }
}

/// What a write would do to the data as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Preview {
    /// The data that it depends on.
    pub before: Value,
    /// That data afterwards.
    pub after: Value,
    /// Why it must not run. With any, it cannot be approved.
    pub conflicts: Vec<String>,
    /// One line for a person.
    pub summary: String,
}

impl Preview {
    /// A preview with one line for a person, and no changes yet.
    pub fn new(summary: impl Into<String>) -> Preview {
        Preview { summary: summary.into(), ..Preview::default() }
    }

    /// Shows `field` before and after the write.
    ///
    /// ```
    /// # use harness_store::queue::Preview;
    /// let preview = Preview::new("Resolve T-1").change("status", "open", "resolved");
    /// assert_eq!(preview.before["status"], "open");
    /// ```
    #[must_use]
    pub fn change(mut self, field: &str, before: impl Serialize, after: impl Serialize) -> Preview {
        match (serde_json::to_value(before), serde_json::to_value(after)) {
            (Ok(before), Ok(after)) => (self.before[field], self.after[field]) = (before, after),
            (Err(cause), _) | (_, Err(cause)) => {
                self.conflicts.push(format!("`{field}` cannot be shown: {cause}"));
            }
        }
        self
    }

    /// Names something that stands in the write's way, if it `applies`.
    #[must_use]
    pub fn conflict_if(mut self, applies: bool, conflict: impl Into<String>) -> Preview {
        self.conflicts.extend(applies.then(|| conflict.into()));
        self
    }
}

/// Who asked for an [`Action`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposer {
    /// As the audit chain names them.
    pub actor: String,
    /// The account responsible for the proposal, which cannot approve it under `four_eyes`.
    pub account: Option<String>,
}

impl Proposer {
    /// An agent that has no token, such as one that started its own server.
    pub fn agent(name: &str) -> Proposer {
        Proposer { actor: format!("agent:{name}"), account: None }
    }

    /// Assigns [this user's account](accounts::of_this_user) to a proposer that has none.
    pub fn for_this_user(self, store: &Store) -> Result<Proposer, Refusal> {
        match self.account {
            Some(_) => Ok(self),
            None => Ok(Proposer { account: store.read(accounts::of_this_user)?, ..self }),
        }
    }
}

impl From<&Token> for Proposer {
    fn from(token: &Token) -> Proposer {
        Proposer { actor: format!("token:{}", token.id), account: Some(token.account.clone()) }
    }
}

impl From<&Person> for Proposer {
    fn from(person: &Person) -> Proposer {
        Proposer { actor: person.to_string(), account: person.account().map(str::to_owned) }
    }
}

impl Display for Proposer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.actor)
    }
}

fn json_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    Json::deserialize(deserializer).map(|Json(value)| value)
}

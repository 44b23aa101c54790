//! Why the queue, a policy or an account was left as it was.

use std::fmt::Display;

use crate::{ErrorKind, StoreError};

/// A request that changed nothing, with its cause and what to do next.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    /// What sort it is, for a caller to act on.
    pub kind: RefusalKind,
    message: String,
    /// What the database said, if it was the one to refuse.
    pub(crate) store_error: Option<ErrorKind>,
}

/// What sort of [`Refusal`] it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RefusalKind {
    /// There is no such action, policy, account or token.
    NotFound,
    /// This person may not do that.
    Forbidden,
    /// The request is wrong in itself.
    Invalid,
    /// The action is already decided, or is a replay.
    Decided,
    /// The action's row does not match the audit chain.
    Altered,
    /// The tool is switched off.
    Disabled,
    /// The action's preview has conflicts.
    Conflicts,
    /// An earlier step of the action's plan has not run.
    OutOfTurn,
    /// The request was made on a view of the data that no longer holds.
    Outdated,
    /// This binary does not hold the tool's code.
    MissingTool,
    /// The database failed.
    Store,
}

impl RefusalKind {
    pub(crate) fn because(self, cause: impl Display, help: impl Display) -> Refusal {
        Refusal { kind: self, message: format!("{cause}; help: {help}"), store_error: None }
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Refusal {
        Refusal {
            kind: RefusalKind::Store,
            message: error.to_string(),
            store_error: Some(error.kind()),
        }
    }
}

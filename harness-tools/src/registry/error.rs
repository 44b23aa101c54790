//! Why a tool failed, or was never run.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// Why a tool failed. The agent reads the message, so say what it could do instead.
///
/// `?` turns any standard error into one.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    /// An error with this message.
    pub fn new(message: impl Display) -> Error {
        Error(message.to_string())
    }
}

// This is why it cannot be a `std::error::Error` itself.
impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Error {
        Error::new(error)
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

/// Why a call gave no result.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CallError {
    /// A check stopped it.
    Refused {
        /// Which check.
        guardrail: Guardrail,
        /// What the caller should change.
        message: String,
    },
    /// The tool failed or panicked, or the database did.
    Failed(Error),
}

/// A check on every call, in the order in which they are made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Guardrail {
    /// No tool has the name.
    UnknownTool,
    /// The tool is on another surface, or outside the skill's allowlist.
    ToolNotAllowed,
    /// An admin has switched the tool off.
    ToolDisabled,
    /// The input does not fit the schema.
    InvalidInput,
    /// The tool writes, and the caller has no write scope.
    WriteNotAllowed,
    /// The input reaches beyond what the caller is bound to.
    OutOfScope,
    /// The preview names something that stands in the write's way.
    Conflict,
}

impl Guardrail {
    pub(crate) fn refuses(self, message: impl Display) -> CallError {
        CallError::Refused { guardrail: self, message: message.to_string() }
    }
}

/// Its name, such as `tool_not_allowed`.
impl Display for Guardrail {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl<E: Into<Error>> From<E> for CallError {
    fn from(error: E) -> CallError {
        CallError::Failed(error.into())
    }
}

impl Display for CallError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            CallError::Refused { guardrail, message } => {
                write!(formatter, "{guardrail}: {message}")
            }
            CallError::Failed(error) => error.fmt(formatter),
        }
    }
}

//! What a call does to files, and how it ended.

pub use crate::edit::{Edit, Hunk, Step};

/// How a call ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    /// It ran to its end, and reported success.
    Succeeded,
    /// It reported a failure, or was interrupted.
    Failed,
    /// It goes on in the background.
    Running,
    /// The runtime does not say.
    #[default]
    Unknown,
}

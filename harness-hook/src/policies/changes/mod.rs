//! Enforces the rules about what a session really changed, its duties, and the team's own linters.
//!
//! [`before`] notes the tree ahead of a call that may write, and [`after`] tells the model what the call broke. What is
//! still broken or owed holds back a commit, a push or the stop, in [`due`]. No file is ever reverted, and a tree that
//! cannot be read is reported, never denied.

pub(super) mod after;
pub(super) mod before;
pub(super) mod catch_up;
pub(super) mod due;
mod duties;
mod lint;
pub(super) mod losses;
mod outgoing;
mod review;

/// The source of the opinions that are about no one rule.
pub(super) const NAME: &str = "changes";

//! Access to a checkout, and to what `harness` remembers about it.
//!
//! This crate finds a [`Project`], reads its git repository and keeps its [`state`]. It knows no agent
//! runtime and judges no call. Its items are public for the other crates of this workspace.

pub mod bmad;
pub mod changes;
mod checkout;
mod discovery;
pub mod error;
pub mod git;
pub mod handover;
pub mod linter;
mod locator;
pub mod neighbours;
pub mod paths;
mod project;
pub mod situation;
pub mod state;
pub mod supervision;
pub mod task;
pub mod user;
pub mod worktrees;

pub use checkout::Checkout;
pub use discovery::{Found, is_the_users, nearest_root, was_generated};
pub use locator::Locator;
pub use project::{Project, nowhere};

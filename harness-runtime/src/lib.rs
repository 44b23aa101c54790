//! What `harness` does while an agent runs.
//!
//! A runtime's hook reaches an adapter behind the [`port`], the [`coordinator`] asks every policy in
//! one process, and the adapter renders the answer. Nothing here grants a permission, and what cannot
//! be decided is denied. Its items are public for the `harness` package, whose API is the stable one.

pub mod accounts;
pub mod adapters;
pub mod audit;
pub mod bmad;
pub mod coordinator;
pub mod doctor;
pub mod experiments;
mod git;
pub mod grade;
pub mod handover;
pub mod import;
pub mod isolation;
pub mod ledger;
pub mod measure;
pub mod outage;
pub mod policies;
pub mod port;
mod process_group;
pub mod project;
pub mod qualify;
pub mod queue;
pub mod random;
pub mod refusal;
pub mod registry;
pub mod state;
pub mod store;
mod supervision;
pub mod task;
pub mod user;
mod worktrees;

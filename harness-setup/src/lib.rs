//! Installs `harness` and diagnoses an install.
//!
//! Nothing here runs in a hook, or loosens a runtime's own permissions. Its items are public for the
//! other crates of this workspace.

pub mod doctor;
mod drafting;
pub mod import;
pub mod qualify;
pub mod update;
pub mod user;

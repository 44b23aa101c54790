//! What `harness` does while an agent runs.

pub mod adapters;
pub mod grade;
pub mod port;

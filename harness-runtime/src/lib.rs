//! What `harness` does while an agent runs.

pub mod grade;

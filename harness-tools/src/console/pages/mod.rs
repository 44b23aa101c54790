//! One module for each entry of the menu, and the parts that they share. Each gathers the data for its templates.

pub(super) mod approvals;
pub(super) mod audit;
mod cards;
pub(super) mod decisions;
pub(super) mod evals;
mod plans;
pub(super) mod policies;
pub(super) mod registry;
pub(super) mod runs;
mod schema;
pub(super) mod sign_in;
mod trend;
pub(super) mod usage;

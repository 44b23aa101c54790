//! One module for each entry of the menu. Each gathers the data for its templates.

pub(super) mod approvals;
pub(super) mod audit;
pub(super) mod evals;
pub(super) mod policies;
pub(super) mod registry;
pub(super) mod runs;
pub(super) mod sign_in;
mod trend;
pub(super) mod usage;

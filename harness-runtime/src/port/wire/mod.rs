//! The parts of the hook protocol that several runtimes have in common, for adapters to build on.

pub(crate) mod input;
pub(crate) mod output;
pub(crate) mod patch;
pub(crate) mod payload;

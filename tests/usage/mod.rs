//! `harness usage`, from transcripts in a throw-away home to the figures that it prints.

mod changes;
mod gaps;
mod growth;
mod ledger;
mod prices;
mod readers;
mod rules;
mod subagents;
mod tokens;
pub(crate) mod transcripts;

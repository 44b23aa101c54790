//! The store, the queue and the audit chain.

mod chain;
mod desk;
mod execution;
mod migrations;
mod people;
mod plans;
mod policies;
mod proposals;
mod sql;

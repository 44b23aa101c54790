//! What earlier releases stored must open whole, and what a later one stored must be left alone.
//!
//! Each numbered folder holds samples of that version, as its release wrote them. Never edit one.
//! The database's sample is opened by the support desk's tests.
//!
//! A `.toml` sample maps paths to their bytes, with `@PROJECT@` and the like for what differs between
//! machines.

mod database;
mod hook;
mod ledger;
mod newer;
mod pins;
mod project;
mod rust;
mod sample;
mod user;

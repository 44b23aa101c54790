//! Every test of the `harness` package but the slow ones that run Cargo, which are `cargo` and `ui`.
//!
//! They share one binary, since each binary costs a link. `cargo test --test integration hook::` runs one folder.

#![cfg(feature = "runtime")]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

#[cfg(all(unix, feature = "tools"))]
mod api;
mod boundaries;
#[cfg(unix)]
mod changes;
#[cfg(unix)]
mod check;
#[cfg(unix)]
mod checks;
mod cli;
mod delegation;
#[cfg(unix)]
mod enforce;
mod everyday;
mod experiments;
#[cfg(unix)]
mod formats;
mod fuzz_seeds;
mod hook;
mod import;
mod inputs;
#[cfg(all(unix, feature = "tools"))]
mod manual;
#[cfg(unix)]
mod qualify;
#[cfg(unix)]
mod real_rules;
mod reports;
mod support;
#[cfg(unix)]
mod sync;
#[cfg(unix)]
mod team;
#[cfg(unix)]
mod update;
mod usage;
mod validity;

//! Real `cargo` runs on crates that depend on `harness`, and the real hook on what they build.

#![cfg(all(unix, feature = "runtime"))]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod bench;
mod copies;
mod declaring;
mod faults;
mod findings;
mod functions;
mod handover;
mod init;
mod packs;
mod rebuilding;
mod released;
#[path = "../support/mod.rs"]
mod support;
mod tools;

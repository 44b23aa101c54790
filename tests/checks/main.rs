//! The output filter, the stop gate, the scan of tool output and the plan check, through the real binary.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod injection;
mod output_filter;
mod plan_check;
mod stop_gate;
#[path = "../support/mod.rs"]
mod support;

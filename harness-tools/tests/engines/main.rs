//! Providers, the meter, the engines and evals. Every model here is a scripted server on loopback.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod ai;
#[allow(dead_code, reason = "the store's own tests use the rest")]
#[path = "../store/databases.rs"]
mod databases;
mod desk;
mod evals;
mod history;
mod meter;
mod providers;
mod rules;
mod server;

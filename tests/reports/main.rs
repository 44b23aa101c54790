//! What measurement puts out, through the real binary: the feed, the page, budgets and the export.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod budgets;
#[cfg(feature = "tools")]
mod console;
mod export;
mod feed;
mod page;
#[path = "../support/mod.rs"]
mod support;
mod transcript;

//! One contract, held against every adapter with the fixtures in `tests/fixtures/<runtime>/`.

#![allow(clippy::unwrap_used, reason = "the suite's helpers fail a test as its cases do")]

mod capabilities;
mod claude_code;
mod codex;
mod guests;
#[cfg(unix)]
mod host;
mod machine;
mod normalize;
mod places;
mod rejections;
mod replies;
mod runtime;
mod statuses;
mod steps;
mod wake;

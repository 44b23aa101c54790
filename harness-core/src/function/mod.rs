//! What a rule's Rust function takes and returns.
//!
//! `harness` exports these types, so they are stable, but for [`Question`], [`Callable`] and [`Signature`].

mod change;
mod history;
mod question;
mod session;
mod signature;
mod violation;

pub use change::{Change, FileChange};
pub use history::{History, PastCall};
pub use question::{Callable, Evidence, Question};
pub use session::Session;
pub use signature::{Signature, Subject};
pub use violation::{Violation, Violations};

//! What changed in a working tree, and which of that is a session's own work.
//!
//! The hook takes a [`Watch`] before a call that may write, and looks again afterwards. What differs, less
//! what git brought in, goes into the session's [`Ledger`]. Nothing here changes a file of the project.

mod disk;
mod history;
mod ledger;
pub mod objects;
mod offence;
pub mod reflog;
mod snapshot;
pub mod status;
mod tracker;
mod version;
mod watch;

pub use disk::Disk;
pub use history::discount_existing;
pub use ledger::Ledger;
pub use offence::{Offence, Offences, Outgoing};
pub use status::Blind;
pub use tracker::{CallName, Tracker};
pub use version::{Held, Rewrite};
pub use watch::{Seen, Watch};

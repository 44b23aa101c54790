//! What changed in a working tree, and which of that is a session's own work.
//!
//! The hook takes a [`Watch`] before a call that may write, and looks again afterwards. What differs, less
//! what git brought in, goes into the session's [`Ledger`]. With no session, a [`Diff`] gives the working tree,
//! the index or a commit as a change. Nothing here changes a file of the project.

mod commits;
mod diff;
mod disk;
mod history;
mod ledger;
pub mod objects;
mod offence;
pub mod reflog;
mod replica;
mod snapshot;
pub mod status;
mod tracker;
mod version;
mod watch;

pub use commits::{Commit, GitError};
pub use diff::{Diff, Selection};
pub use disk::Disk;
pub use history::discount_existing;
pub use ledger::Ledger;
pub use offence::{Offence, Offences, Outgoing};
pub use replica::Replica;
pub use status::Blind;
pub use tracker::{CallName, Tracker};
pub use version::{Held, Rewrite};
pub use watch::{Seen, Watch};

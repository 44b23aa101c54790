//! The state that every request shares.

use std::path::PathBuf;
use std::sync::Mutex;

use harness_store::{Store, StoreError};

use super::sessions;
use super::throttle::Throttle;
use super::view::Templates;
use crate::engine::Engines;

/// What to run when nobody can sign in yet.
pub const FIRST_ACCOUNT: &str = "harness accounts add NAME --role admin";

/// Only ever add to this list.
const MIGRATIONS: &[&str] = &[
    "CREATE TABLE harness_sessions (
        hash TEXT PRIMARY KEY,
        account TEXT NOT NULL REFERENCES harness_accounts (name) ON DELETE CASCADE,
        password_digest TEXT NOT NULL,
        expires BIGINT NOT NULL
    )",
    "CREATE TABLE harness_forms (hash TEXT PRIMARY KEY, led_to TEXT, expires BIGINT NOT NULL)",
];

/// Draws the usage report of so many days.
pub type UsageReport = Box<dyn Fn(u32) -> Usage + Send + Sync>;

/// As much of the usage report as could be drawn.
#[derive(Debug)]
pub struct Usage {
    /// What [`Page::report`](harness_measure::Page::report) gives, or nothing.
    pub html: String,
    /// Why a rule, or the whole report, is missing.
    pub mistakes: Vec<String>,
}

/// The console of one project.
pub struct Console {
    pub(super) project: String,
    pub(super) root: Option<PathBuf>,
    pub(super) engines: Engines,
    pub(super) usage: UsageReport,
    pub(super) templates: Templates,
    pub(super) throttle: Throttle,
    /// Held while an eval runs, so that two people do not pay for the same one.
    pub(super) eval_lock: Mutex<()>,
}

impl Console {
    /// Creates or upgrades its tables. `root` is the folder of the project, if there is one.
    pub fn open(
        root: Option<PathBuf>,
        engines: Engines,
        usage: UsageReport,
    ) -> Result<Self, StoreError> {
        engines.gateway().store().migrate("harness/console", MIGRATIONS)?;
        let (templates, throttle) = (Templates::new(), Throttle::default());
        let name = root.as_ref().and_then(|root| root.file_name());
        let project = name.map_or("harness".into(), |name| name.to_string_lossy().into_owned());
        Ok(Console {
            project,
            root,
            engines,
            usage,
            templates,
            throttle,
            eval_lock: Mutex::default(),
        })
    }

    /// Whether any account has a password.
    pub fn has_people(&self) -> Result<bool, StoreError> {
        self.store().read(sessions::can_anyone_sign_in)
    }

    pub(super) fn store(&self) -> &Store {
        self.engines.gateway().store()
    }
}

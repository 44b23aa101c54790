//! Why the hook cannot enforce all that it should. Each cause names its fix, and holds no payload.

use harness_core::finding::{Finding, Lint};
use harness_core::panic::Panic;

use crate::state::StateError;

/// Something that keeps the hook from doing its whole job.
#[derive(Debug, thiserror::Error)]
pub enum EnforcementError {
    /// `harness.toml`, the lock file or a stance variable is wrong.
    #[error("{0} (`harness lint` shows every mistake)")]
    Configuration(Box<Finding>),
    /// A configuration's `min_version` asks for a later release.
    #[error("{0}")]
    Outdated(Box<Finding>),
    /// The project has Rust to run, and the user has not allowed that.
    #[error(
        "this project's rules are Rust code, which the user has not trusted; \
         help: run `cargo build`, and ask the user to run `harness trust` in the project"
    )]
    Untrusted,
    /// The project's binary was never built.
    #[error(
        "this project's rules are Rust code, and no binary holds them; \
         help: run `cargo build`, with a binary whose `main` is `harness::main!()`"
    )]
    NoBinary,
    /// The project's binary is older than this function.
    #[error("this project's binary lacks `{0}`; help: run `cargo build` until it succeeds")]
    MissingFunction(String),
    /// The hook's own records cannot be kept.
    #[error(transparent)]
    State(#[from] StateError),
    /// Code panicked, crashed or hung. The message says which, and where.
    #[error(
        "{0}; help: if that is this project's code, repair it and run `cargo build`; otherwise reinstall `harness`"
    )]
    Fault(String),
}

impl EnforcementError {
    /// Its kind, for the log.
    pub fn code(&self) -> &'static str {
        match self {
            EnforcementError::Configuration(_) => "broken-configuration",
            EnforcementError::Outdated(_) => "outdated-binary",
            EnforcementError::Untrusted => "untrusted",
            EnforcementError::NoBinary => "no-binary",
            EnforcementError::MissingFunction(_) => "missing-function",
            EnforcementError::State(_) => "unusable-state",
            EnforcementError::Fault(_) => "fault",
        }
    }

    /// Whether it happened while judging the current call, so that even a read may break a rule.
    pub fn is_fault(&self) -> bool {
        matches!(self, EnforcementError::Fault(_))
    }
}

impl From<Finding> for EnforcementError {
    fn from(finding: Finding) -> EnforcementError {
        match finding.lint {
            Lint::OutdatedBinary => EnforcementError::Outdated(Box::new(finding)),
            _ => EnforcementError::Configuration(Box::new(finding)),
        }
    }
}

impl From<Panic> for EnforcementError {
    fn from(panic: Panic) -> EnforcementError {
        EnforcementError::Fault(panic.to_string())
    }
}

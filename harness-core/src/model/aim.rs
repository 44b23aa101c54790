//! Which runtimes a primitive is for, and its runtime-specific keys.

use crate::document::{Node, Spanned};

/// A primitive's `runtimes`, `native` and `source` keys.
#[derive(Debug, Clone, Default)]
pub struct Aim {
    /// The runtimes that it is for; none means all.
    pub runtimes: Vec<Spanned>,
    /// For a runtime, a table of keys that go into its file as they are.
    pub native: Vec<(Spanned, Node)>,
    /// For a rule, the hand-written file that has its text already. No runtime is given it again.
    pub source: Option<String>,
}

impl Aim {
    /// Whether the primitive is for `runtime`.
    pub fn includes(&self, runtime: &str) -> bool {
        self.runtimes.is_empty() || self.runtimes.iter().any(|name| name.text == runtime)
    }

    /// Whether it has `runtimes` or `native` keys.
    pub(crate) fn is_runtime_specific(&self) -> bool {
        !self.runtimes.is_empty() || !self.native.is_empty()
    }

    /// The table of keys for `runtime`.
    pub fn native(&self, runtime: &str) -> Option<&Node> {
        self.native.iter().find(|(name, _)| name.text == runtime).map(|(_, keys)| keys)
    }
}

//! What a session owes under one duty.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// What a session owes under one duty. The hook stores it between calls.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Owed {
    /// The files whose change is not yet answered. An empty path stands for a call.
    pub(super) causes: BTreeSet<String>,
    /// Whether it has been armed since it last fell due.
    pub(super) is_engaged: bool,
    pub(super) remark: Option<String>,
}

impl Owed {
    /// Why the last try at meeting it did not count. It holds the rule's words, and none of the call's.
    pub fn remark(&self) -> Option<&str> {
        self.remark.as_deref()
    }

    /// Whether it has a cause that it did not have `earlier`.
    pub fn has_more_than(&self, earlier: &Owed) -> bool {
        !self.causes.is_subset(&earlier.causes)
    }

    /// Whether nothing is owed.
    pub fn is_settled(&self) -> bool {
        self.causes.is_empty()
    }
}

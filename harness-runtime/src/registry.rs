//! The Rust functions that a binary has compiled in.

use harness_core::event::Event;

/// One annotated function.
#[derive(Debug)]
pub struct Function {
    name: &'static str,
    pub(crate) detect: fn(&Event) -> bool,
}

impl Function {
    /// The detector that the lock file calls `name`.
    pub const fn detector(name: &'static str, detect: fn(&Event) -> bool) -> Function {
        Function { name, detect }
    }

    /// Its package and key, as in `app:rules/no-dbg`.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

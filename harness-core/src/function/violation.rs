//! What a rule's function returns.

use serde::{Deserialize, Serialize};

/// One place at which a rule is broken, and what is wrong there.
///
/// ```
/// # use harness_core::function::Violation;
/// let violation = Violation::new("say why this is sound").at_line(7);
/// assert_eq!((violation.path(), violation.line()), (None, Some(7)));
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Violation {
    message: String,
    path: Option<String>,
    line: Option<usize>,
}

impl Violation {
    /// A violation of which the agent is told `message`, below the rule's text.
    pub fn new(message: impl Into<String>) -> Violation {
        Violation { message: message.into(), path: None, line: None }
    }

    /// The same in the file at `path`. A rule about a [`FileChange`](super::FileChange) need not name its own.
    pub fn in_file(self, path: impl Into<String>) -> Violation {
        Violation { path: Some(path.into()), ..self }
    }

    /// The same at a line of the file as it is after the change, counted from 1.
    pub fn at_line(self, line: usize) -> Violation {
        Violation { line: Some(line), ..self }
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file, if it names one.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    /// The line, if it names one.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

/// What a rule's function may return. `Kind` only keeps the implementations apart.
///
/// Not everything that can be iterated will do: a `Result`'s error would pass for no violation.
///
/// ```compile_fail
/// # use harness_core::function::{Violation, Violations};
/// Violations::into_violations(Err::<Violation, _>("the file is missing"));
/// ```
#[diagnostic::on_unimplemented(
    message = "a rule's function cannot return `{Self}`",
    label = "return `bool`, or an `Option`, a `Vec` or an iterator of `harness::Violation`"
)]
pub trait Violations<Kind> {
    /// Every violation.
    fn into_violations(self) -> Vec<Violation>;
}

#[diagnostic::do_not_recommend]
impl Violations<()> for bool {
    fn into_violations(self) -> Vec<Violation> {
        Vec::from_iter(self.then(|| Violation::new("")))
    }
}

#[diagnostic::do_not_recommend]
impl Violations<()> for Option<Violation> {
    fn into_violations(self) -> Vec<Violation> {
        Vec::from_iter(self)
    }
}

#[diagnostic::do_not_recommend]
impl Violations<()> for Vec<Violation> {
    fn into_violations(self) -> Vec<Violation> {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<I: Iterator<Item = Violation>> Violations<Violation> for I {
    fn into_violations(self) -> Vec<Violation> {
        Vec::from_iter(self)
    }
}

//! The Rust functions compiled into a binary, and what a project's policy returns.

use crate::event::Event;
use crate::function::{Callable, Question, Session, Signature, Violation};
use crate::model::Enforce;

/// One annotated function.
#[derive(Debug)]
pub struct Function {
    name: &'static str,
    /// `None` for a tool, whose code the hook never runs.
    code: Option<Code>,
}

/// What a [`Function`] runs.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Code {
    /// Says where a rule is broken.
    Detector(fn(&Question) -> Vec<Violation>),
    /// Decides on a tool call.
    Policy(fn(&Event, &Session) -> Decision),
}

impl Function {
    /// The detector that the lock file calls `name`.
    pub const fn detector(name: &'static str, detect: fn(&Question) -> Vec<Violation>) -> Function {
        Function { name, code: Some(Code::Detector(detect)) }
    }

    /// The policy that the lock file calls `name`.
    pub const fn policy(name: &'static str, decide: fn(&Event, &Session) -> Decision) -> Function {
        Function { name, code: Some(Code::Policy(decide)) }
    }

    /// Records that this binary holds the tool `name`.
    pub const fn tool(name: &'static str) -> Function {
        Function { name, code: None }
    }

    /// Its package and key, as in `app:rules/no-dbg`.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

/// A panic reaches the caller, as a test needs.
impl Callable for Function {
    fn signature(&self) -> Signature {
        Signature::of_name(self.name)
    }

    fn call(&self, question: &Question) -> Result<Vec<Violation>, String> {
        match self.code {
            Some(Code::Detector(detect)) => Ok(detect(question)),
            _ => Err(format!("`{}` is not a detector", self.name)),
        }
    }
}

/// The code of the function called `name`, if this binary has it.
pub(crate) fn find(functions: &[Function], name: &str) -> Option<Code> {
    functions.iter().find(|function| function.name == name)?.code
}

/// A policy's answer on one tool call. There is no way to approve one.
///
/// ```
/// # use harness_core::registry::Decision;
/// assert_eq!(Decision::default(), Decision::Silent);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// No opinion.
    #[default]
    Silent,
    /// Let the call run, and tell the model this.
    Warn(String),
    /// Ask the user to approve the call, with this reason.
    Ask(String),
    /// Refuse the call, with this reason.
    Deny(String),
}

impl Decision {
    /// The enforcement level and message; `None` if the policy is silent.
    pub(crate) fn into_objection(self) -> Option<(Enforce, String)> {
        match self {
            Decision::Silent => None,
            Decision::Warn(text) => Some((Enforce::Warn, text)),
            Decision::Ask(reason) => Some((Enforce::Ask, reason)),
            Decision::Deny(reason) => Some((Enforce::Deny, reason)),
        }
    }
}

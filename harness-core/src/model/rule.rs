//! Rules, and the detectors that tell when one is broken.

use super::{Condition, Prose};
use crate::detect::{Detector, Examples};
use crate::document::{Node, Spanned, keywords};

/// Standing behaviour.
#[derive(Debug, Clone)]
pub struct Rule {
    /// The instructions, one a line.
    pub text: Prose,
    /// The skill that holds the reasoning.
    pub skill: Option<Spanned>,
    /// Globs of the files that it is about; none means always.
    pub paths: Vec<String>,
    /// What the hook does on a violation; `None` means measure only.
    pub enforce: Option<Enforce>,
    /// How a violation shows.
    pub measure: Measure,
}

impl Rule {
    /// Its detectors; none if it opted out.
    pub fn detectors(&self) -> &[DetectorUse] {
        match &self.measure {
            Measure::Detectors(detectors) => detectors,
            Measure::OptOut(_) => &[],
        }
    }
}

keywords! {
    /// What the hook does on a violation, mildest first.
    pub enum Enforce {
        /// Tells the agent, and lets the call run.
        Warn = "warn",
        /// Puts the call to the user.
        Ask = "ask",
        /// Stops the call.
        Deny = "deny",
    }
}

/// A rule has detectors, or a reason why it can have none.
#[derive(Debug, Clone)]
pub enum Measure {
    /// Any of these marks a violation.
    Detectors(Vec<DetectorUse>),
    /// Why no detector can exist.
    OptOut(String),
}

/// One detector of a rule.
#[derive(Debug, Clone)]
pub enum DetectorUse {
    /// The id of a [`NamedDetector`].
    Named(Spanned),
    /// The rule's own.
    Own(Box<Logic>),
}

/// A detector that rules share by name.
#[derive(Debug, Clone)]
pub struct NamedDetector {
    /// The stances under which it applies.
    pub when: Condition,
    /// How it decides.
    pub logic: Logic,
}

/// How a detector decides.
#[derive(Debug, Clone)]
pub enum Logic {
    /// By a matcher, which any `harness` binary can run.
    Matcher {
        /// The matchers and their examples.
        detector: Box<Detector>,
        /// The `violation` matcher as written, for the lock file.
        written: Node,
    },
    /// By a Rust function, which only the project's own binary holds.
    Function {
        /// Its name in that binary's registry.
        name: String,
        /// What its generated tests try.
        examples: Examples,
    },
}

/// A Rust function that gives its own decision on each tool call, for what a rule's yes or no cannot say.
#[derive(Debug, Clone)]
pub struct Policy {
    /// Its name in the project's binary.
    pub function: String,
}

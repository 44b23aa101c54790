//! Rules, and the detectors that tell when one is broken.

use super::{Condition, Prose};
use crate::detect::{Detector, Examples, Matcher};
use crate::document::{Node, Spanned};
use crate::event::path::escape_glob;
use crate::keyword::keywords;

/// Standing behaviour.
#[derive(Debug, Clone)]
pub struct Rule {
    /// The instructions, one a line.
    pub text: Prose,
    /// The skill that holds the reasoning.
    pub skill: Option<Spanned>,
    /// Globs of the files that it is about; none means always.
    pub paths: Vec<String>,
    /// The folder that it is about, relative to the project; `paths` then start there.
    pub directory: Option<String>,
    /// Its place among the rules, lowest first.
    pub order: i64,
    /// Whether its id may be rendered as a heading; if not, its text continues the previous rule's.
    pub allows_heading: bool,
    /// What the hook does on a violation; `None` means measure only.
    pub enforce: Option<Enforce>,
    /// How a violation shows.
    pub measure: Measure,
    /// Whether a person has reviewed its opt-out, if it has one.
    pub is_reviewed: bool,
}

impl Rule {
    /// Globs, from the project's root, of the files that it is about; none means all.
    pub fn scope(&self) -> Vec<String> {
        let Some(directory) = &self.directory else { return self.paths.clone() };
        let folder = escape_glob(directory);
        if self.paths.is_empty() {
            return vec![format!("{folder}/**")];
        }
        let depth = |glob: &str| if glob.contains('/') { "" } else { "**/" };
        let inside =
            |glob: &String| format!("{folder}/{}{}", depth(glob), glob.trim_start_matches("./"));
        self.paths.iter().map(inside).collect()
    }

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
        /// Asks the user to approve the call.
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
        /// Its `violation`, `duty` or `run` as written, for the lock file.
        written: Node,
    },
    /// By a Rust function, which only the project's own binary holds.
    Function {
        /// Its name in that binary's registry.
        name: String,
        /// The occasions on which the rule applied.
        opportunity: Option<Box<Matcher>>,
        /// What its generated tests try.
        examples: Examples,
    },
}

/// A Rust function that returns its own decision on each tool call, where a rule's yes or no is not
/// enough.
#[derive(Debug, Clone)]
pub struct Policy {
    /// Its name in the project's binary.
    pub function: String,
}

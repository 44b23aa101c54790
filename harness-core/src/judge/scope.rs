//! Where and when a rule applies.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::detect::Surroundings;
use crate::event::Event;
use crate::model::{Condition, Primitive, Rule};

/// The files, runtimes and stances that a rule is for. The default is all of them.
///
/// The lock file stores these fields with each guard.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    /// Globs of the files that the rule is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The folder that the rule is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub directory: Option<String>,
    /// The runtimes that the rule is for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runtimes: Vec<String>,
    /// For each stance, the variants under which the detector applies.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub when: BTreeMap<String, Vec<String>>,
}

/// What is known of the session in which an event happens. A condition on something unknown counts as met.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The runtime's id.
    pub runtime: Option<&'a str>,
    /// Gives the variant in force for a stance.
    pub variant: &'a dyn Fn(&str) -> Option<&'a str>,
    /// Where the event happens.
    pub surroundings: Surroundings<'a>,
}

impl Context<'_> {
    /// A session of any runtime, under any stances, at the project's root.
    pub const UNKNOWN: Self =
        Context { runtime: None, variant: &|_| None, surroundings: Surroundings::UNKNOWN };
}

impl Scope {
    /// The scope of a detector with the stance condition `when`, limited to `rule`'s files and
    /// runtimes.
    pub fn of(rule: Option<&Primitive<Rule>>, when: &Condition) -> Scope {
        let when = when.iter().map(|(axis, variants)| {
            (axis.text.clone(), variants.iter().map(|variant| variant.text.clone()).collect())
        });
        let runtimes = rule.iter().flat_map(|rule| &rule.aim.runtimes);
        Scope {
            paths: rule.map(|rule| rule.scope()).unwrap_or_default(),
            directory: rule.and_then(|rule| rule.directory.clone()),
            runtimes: runtimes.map(|name| name.text.clone()).collect(),
            when: when.collect(),
        }
    }

    /// The part of `event` that lies in this scope, if any does.
    #[inline]
    pub fn narrow<'e>(&self, event: &'e Event, context: &Context) -> Option<Cow<'e, Event>> {
        let is_near = |folder: &String| event.touches(folder, context.surroundings.locate);
        (self.applies_in(context) && self.directory.iter().all(is_near))
            .then(|| event.scoped(&self.paths))?
    }

    /// Whether the rule is for this runtime and these stances.
    #[inline]
    pub fn applies_in(&self, context: &Context) -> bool {
        let is_for = |runtime| self.runtimes.iter().any(|name| name == runtime);
        (self.runtimes.is_empty() || context.runtime.is_none_or(is_for))
            && self.holds_under(context.variant) != Some(false)
    }

    /// Whether `when` is met; `None` if that depends on a stance whose variant is unknown.
    pub fn holds_under<'a>(&self, variant: impl Fn(&str) -> Option<&'a str>) -> Option<bool> {
        let mut holds = Some(true);
        for (axis, wanted) in &self.when {
            match variant(axis) {
                Some(chosen) if wanted.iter().any(|variant| variant == chosen) => {}
                Some(_) => return Some(false),
                None => holds = None,
            }
        }
        holds
    }
}

//! How a crate's inputs, such as tickets, reach the engines.

use std::any::Any;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::registry::{Context, Error};

/// The category of an input that fits none, as a model answers it and an eval case expects it.
pub(crate) const UNKNOWN: &str = "unknown";

/// What a run on one surface is about. A model is shown it as JSON, and every account in the console
/// can read its fields, so keep secrets out of it.
pub trait Intake: Serialize + Sized + 'static {
    /// Loads what `input` names. `None` leaves the input to another surface.
    fn load(input: &str, context: &Context) -> Result<Option<Self>, Error>;

    /// An object of the fields that bind the run, such as `{"customer": "acme"}`.
    ///
    /// A tool that takes one of them can be called with that value alone. A tool that takes none of
    /// them cannot be called at all if one of its context sources is personal. `{}` binds nothing.
    fn scope(&self) -> Value;

    /// Sorts it without a model, for the rules engine. `None` if it fits no category.
    fn triage(&self) -> Option<Triage>;

    /// The input of the `resolve` tool, which closes a run that found its answer.
    fn resolve(&self, reply: &str) -> Value {
        json!({ "reply": reply })
    }

    /// The input of the `escalate` tool, which closes a run that is unsure.
    fn escalate(&self, category: Option<&str>, reason: &str) -> Value {
        json!({ "category": category, "reason": reason })
    }
}

/// What sort of input it is.
#[derive(Debug, Clone, PartialEq)]
pub struct Triage {
    pub(super) category: String,
    pub(super) priority: Option<String>,
    pub(super) parameters: Map<String, Value>,
}

impl Triage {
    /// Routes to the skill that `handles` this category or intent.
    pub fn new(category: impl Into<String>) -> Triage {
        Triage { category: category.into(), priority: None, parameters: Map::new() }
    }

    /// With one of the intake's `priorities`.
    #[must_use]
    pub fn priority(self, priority: impl Into<String>) -> Triage {
        Triage { priority: Some(priority.into()), ..self }
    }

    /// With a value that was read out of the input. `None` adds nothing.
    #[must_use]
    pub fn parameter(mut self, name: &str, value: impl Into<Value>) -> Triage {
        let value = Some(value.into()).filter(|value| !value.is_null());
        self.parameters.extend(value.map(|value| (name.to_owned(), value)));
        self
    }
}

/// What `#[harness::intake]` registers at link time.
#[derive(Debug)]
pub struct LinkedIntake {
    /// `None` for the default surface.
    pub surface: Option<&'static str>,
    /// What triage may choose from.
    pub priorities: &'static [&'static str],
    /// The resolving tool.
    pub resolve: Option<&'static str>,
    /// The escalating tool.
    pub escalate: Option<&'static str>,
    /// [`load`] for its type.
    pub load: fn(&str, &Context) -> Loaded,
}

type Loaded = Result<Option<Box<dyn Subject>>, Error>;

/// [`Intake::load`], with the type hidden.
pub fn load<T: Intake>(input: &str, context: &Context) -> Loaded {
    Ok(T::load(input, context)?.map(|subject| Box::new(subject) as _))
}

impl LinkedIntake {
    pub(super) fn closes_with(&self, tool: &str) -> bool {
        [self.resolve, self.escalate].contains(&Some(tool))
    }
}

/// An [`Intake`] of any type.
#[allow(missing_docs, reason = "each method is the intake's own")]
pub trait Subject: Any {
    fn to_json(&self) -> Result<Value, Error>;
    fn scope(&self) -> Value;
    fn triage(&self) -> Option<Triage>;
    fn resolve(&self, reply: &str) -> Value;
    fn escalate(&self, category: Option<&str>, reason: &str) -> Value;
}

impl<T: Intake> Subject for T {
    fn to_json(&self) -> Result<Value, Error> {
        Ok(serde_json::to_value(self)?)
    }

    fn scope(&self) -> Value {
        Intake::scope(self)
    }

    fn triage(&self) -> Option<Triage> {
        Intake::triage(self)
    }

    fn resolve(&self, reply: &str) -> Value {
        Intake::resolve(self, reply)
    }

    fn escalate(&self, category: Option<&str>, reason: &str) -> Value {
        Intake::escalate(self, category, reason)
    }
}

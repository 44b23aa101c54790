//! What the engines take from a project: its limits, and what each skill handles.

use serde::{Deserialize, Serialize};

use super::Effort;
use crate::document::Spanned;

/// How long a run on a model may take, and what it may cost.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// Seconds for one model call, with its retries.
    pub call_timeout: f64,
    /// Seconds for all the model calls and tool calls of a run.
    pub run_timeout: f64,
    /// Model calls in the tool loop.
    pub iterations: u64,
    /// The longest reply, reasoning included.
    pub output_tokens: u64,
    /// How hard a model that reasons should think.
    pub effort: Effort,
    /// Dollars for one run.
    pub run_budget: f64,
    /// Dollars for all runs and evals of one day in UTC.
    pub day_budget: f64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            call_timeout: 120.0,
            run_timeout: 300.0,
            iterations: 6,
            output_tokens: 8192,
            effort: Effort::Low,
            run_budget: 1.0,
            day_budget: 10.0,
        }
    }
}

/// Which inputs are routed to a skill, and what it may find wrong with them.
#[derive(Debug, Clone, Default)]
pub struct Routing {
    /// The categories or intents that lead to it.
    pub handles: Vec<Spanned>,
    /// The root causes that it can find.
    pub causes: Vec<Cause<Spanned>>,
}

/// A root cause, and its fix.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cause<Name = String> {
    /// What a diagnosis calls it.
    pub id: String,
    /// How to recognise it.
    pub description: String,
    /// The write tools of its plan: all of them, and no other.
    pub requires: Vec<Name>,
}

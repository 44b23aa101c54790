//! One run, and its outcome.

use std::collections::{BTreeMap, BTreeSet};

use harness_core::keywords;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Cost, Event, Step};

/// One input, handled once.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Run {
    /// Counts up from 1.
    pub id: u64,
    /// When it began, in seconds since 1970.
    pub started: u64,
    /// What was typed.
    pub input: String,
    /// What that named, such as a ticket, as it was then.
    pub words: Words,
    /// The surface that took the input.
    pub surface: String,
    /// Who asked, as the audit chain names them.
    pub requester: String,
    /// The engine that they asked for.
    pub engine_asked: Engine,
    /// The run whose input this one runs again.
    pub replay_of: Option<u64>,
    /// What came of it.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// The text of each field of a loaded input, by its path.
pub type Words = BTreeMap<String, String>;

impl Run {
    /// The field `subject` or `title` of its words.
    pub fn title(&self) -> Option<&str> {
        ["subject", "title"].into_iter().find_map(|name| self.words.get(name)).map(String::as_str)
    }
}

/// What an engine made of an input.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Where it stands.
    pub status: Status,
    /// The engine that answered; never `auto`.
    pub engine: Engine,
    /// The model that was asked, even if the rules answered in the end.
    pub model: Option<String>,
    /// Why `auto` gave up on the model.
    pub fallback: Option<Fallback>,
    /// A ticket's category, or a command's intent.
    pub category: Option<String>,
    /// How urgent the input is, on a surface that has priorities.
    pub priority: Option<String>,
    /// The values that triage read out of the input.
    pub parameters: Map<String, Value>,
    /// The skill that it was routed to.
    pub skill: Option<String>,
    /// The cause that was found.
    pub root_cause: Option<String>,
    /// The answer, or else why the run escalated or failed.
    pub reply: String,
    /// The writes that were proposed, in order.
    pub actions: Vec<Action>,
    /// The guardrails that refused anything, sorted and each named once.
    pub guardrails: Vec<String>,
    /// How many steps the trace has.
    pub steps: usize,
    /// What its model calls cost.
    pub cost: Cost,
    /// How long it took.
    pub duration_ms: u64,
}

impl Outcome {
    /// The outcome of a run that `engine` has just begun.
    pub fn running(engine: Engine) -> Outcome {
        Outcome {
            status: Status::Running,
            engine,
            model: None,
            fallback: None,
            category: None,
            priority: None,
            parameters: Map::new(),
            skill: None,
            root_cause: None,
            reply: String::new(),
            actions: Vec::new(),
            guardrails: Vec::new(),
            steps: 0,
            cost: Cost::default(),
            duration_ms: 0,
        }
    }

    /// Fills in the totals that are computed from the trace.
    pub(crate) fn with_totals(self, trace: &[Step], duration_ms: u64) -> Outcome {
        let (mut guardrails, mut cost) = (BTreeSet::new(), Cost::default());
        for Step { event, .. } in trace {
            match event {
                Event::Guardrail { name, .. } => drop(guardrails.insert(name.clone())),
                Event::ModelCall { cost: more, .. } => cost = cost + *more,
                _ => {}
            }
        }
        let guardrails = Vec::from_iter(guardrails);
        Outcome { guardrails, steps: trace.len(), cost, duration_ms, ..self }
    }

    /// The tool of each action, sorted, which is how plans are compared.
    pub fn tools(&self) -> Vec<&str> {
        let mut tools = Vec::from_iter(self.actions.iter().map(|action| action.tool.as_str()));
        tools.sort_unstable();
        tools
    }
}

/// A write that a run proposed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Action {
    /// Its id in the approval queue; `None` in an eval, which queues nothing.
    pub id: Option<String>,
    /// The tool's name.
    pub tool: String,
    /// The tool's input.
    pub input: Value,
    /// The preview's one line.
    pub summary: String,
}

/// Why the model gave no plan.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fallback {
    /// What sort of trouble it was.
    pub reason: FallbackReason,
    /// What happened, for a person.
    pub detail: String,
}

keywords! {
    /// What decides a run.
    pub enum Engine {
        /// The crate's diagnosers.
        Rules = "rules",
        /// A model.
        Ai = "ai",
        /// A model if one is configured, and the rules if not or if it fails.
        Auto = "auto",
    }
}

keywords! {
    /// Where a run stands.
    pub enum Status {
        /// It has not ended.
        Running = "running",
        /// It proposed writes that would settle the input.
        Proposed = "proposed",
        /// It answered, and no write is needed.
        Answered = "answered",
        /// It was unsure, and leaves the input to a person.
        Escalated = "escalated",
        /// No skill handles the input, so it answered with the skills' examples.
        Unrouted = "unrouted",
        /// It ended with an error.
        Failed = "failed",
        /// Its process died.
        Abandoned = "abandoned",
    }
}

keywords! {
    /// What sort of trouble a [`Fallback`] is.
    pub enum FallbackReason {
        /// A call, or the run, ran out of time.
        Timeout = "timeout",
        /// The provider could not be reached, or answered with an error.
        ProviderError = "provider_error",
        /// The model declined to answer.
        Refusal = "refusal",
        /// The model's triage or diagnosis was malformed or cut off.
        InvalidAnswer = "invalid_answer",
        /// The model kept calling tools.
        LoopLimit = "loop_limit",
        /// The plan was still wrong after its correction.
        InvalidPlan = "invalid_plan",
        /// The next call could have passed the run's or the day's budget.
        BudgetExceeded = "budget_exceeded",
    }
}

impl FallbackReason {
    pub(crate) fn because(self, detail: impl ToString) -> Fallback {
        Fallback { reason: self, detail: detail.to_string() }
    }
}

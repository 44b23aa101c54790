//! Runs a skill on an input, by a crate's rules or by a model.
//!
//! Both engines call tools through the [`Gateway`], bound to the input's scope, and both only
//! propose. Nothing here knows what the inputs are: a crate's [`Intake`] does.

mod ai;
mod diagnoser;
mod intake;
mod plan;
mod replay;
mod rules;
mod session;
mod task;

use std::collections::BTreeSet;

use harness_core::model::Limits;
use harness_measure::Prices;
use harness_project::state::now;
use harness_store::queue::Proposer;

pub(crate) use self::diagnoser::UNSURE;
pub use self::diagnoser::{Diagnoser, Diagnosis, Inquiry, LinkedDiagnoser, diagnose};
pub(crate) use self::intake::UNKNOWN;
pub use self::intake::{Intake, LinkedIntake, Subject, Triage, load};
pub(crate) use self::plan::PLAN_GUARDRAILS;
pub use self::replay::Comparison;
pub(crate) use self::task::Task;
use crate::provider::{NotConfigured, Provider};
use crate::registry::{Error, Gateway};
use crate::runs::{Engine, History, Outcome, Run};

/// Seconds that a run may spend outside model calls before it counts as abandoned.
const GRACE: u64 = 300;

/// Both engines, on one database. Every method blocks, and any number may run at once.
pub struct Engines {
    gateway: Gateway,
    history: History,
    setup: Setup,
}

/// What the engines take from a binary and its environment.
#[derive(Debug)]
pub struct Setup {
    /// One for each surface that takes input.
    pub intakes: &'static [LinkedIntake],
    /// One for each skill that the rules can run.
    pub diagnosers: &'static [LinkedDiagnoser],
    /// What a run on the model may take.
    pub limits: Limits,
    /// What tokens cost.
    pub prices: Prices,
    /// The model, or why there is none.
    pub provider: Result<Provider, NotConfigured>,
}

/// What to run.
#[derive(Debug, Clone, Copy)]
pub struct Order<'a> {
    /// Such as a ticket's id, or a typed command.
    pub input: &'a str,
    /// `None` for the first surface that takes the input, starting with the default.
    pub surface: Option<&'a str>,
    /// What should decide.
    pub engine: Engine,
    /// Who asks. They cannot approve the run's proposals under `four_eyes`.
    pub requester: &'a Proposer,
}

impl Engines {
    /// Creates or upgrades the tables of the history.
    pub fn open(gateway: Gateway, setup: Setup) -> Result<Engines, Error> {
        let engines = Engines { history: History::open(gateway.store())?, gateway, setup };
        let Setup { intakes, diagnosers, .. } = &engines.setup;
        check_unique("surface", "intakes", intakes.iter().map(|it| engines.surface_of(it)))?;
        check_unique("skill", "diagnosers", diagnosers.iter().map(|it| it.skill))?;
        Ok(engines)
    }

    /// The tools and the database.
    pub fn gateway(&self) -> &Gateway {
        &self.gateway
    }

    /// Past runs and evals.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The limits, and the model if there is one.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Runs an input and stores the run. An error means that no run began; a failed run is returned as a [`Run`].
    pub fn run(&self, order: Order) -> Result<Run, Error> {
        self.run_and_store(order, None)
    }

    fn run_and_store(&self, order: Order, replay_of: Option<u64>) -> Result<Run, Error> {
        let engine = self.first_engine(order.engine)?;
        let mut task = Task::load(self, &self.gateway, order)?;
        let mut run = Run {
            id: 0,
            started: now(),
            input: order.input.trim().to_owned(),
            words: task.words(),
            surface: task.caller.surface.clone(),
            requester: order.requester.actor.clone(),
            engine_asked: order.engine,
            replay_of,
            outcome: Outcome::running(engine),
        };
        let deadline = run.started + self.setup.limits.run_timeout as u64 + GRACE;
        self.history.begin(&mut run, deadline)?;
        (task.caller.run, task.caller.is_replay) = (Some(run.id.to_string()), replay_of.is_some());
        let trace;
        (run.outcome, trace) = task.perform(order.engine);
        self.history.update(run.id, &run.outcome, &trace)?;
        Ok(run)
    }

    /// The engine that `asked` starts on. A mistaken variable is an error even for `auto`.
    pub(crate) fn first_engine(&self, asked: Engine) -> Result<Engine, Error> {
        match (asked, &self.setup.provider) {
            (Engine::Rules, _) | (Engine::Auto, Err(NotConfigured::Absent)) => Ok(Engine::Rules),
            (_, Ok(_)) => Ok(Engine::Ai),
            (_, Err(why)) => Err(Error::new(why)),
        }
    }

    pub(crate) fn surface_of(&self, intake: &LinkedIntake) -> &str {
        intake.surface.unwrap_or(self.gateway.registry().default_surface())
    }
}

fn check_unique<'a>(
    owner: &str,
    items: &str,
    mut names: impl Iterator<Item = &'a str>,
) -> Result<(), Error> {
    let mut seen = BTreeSet::new();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => {
            Err(Error::new(format!("the {owner} `{name}` has two {items}; help: keep one")))
        }
        None => Ok(()),
    }
}

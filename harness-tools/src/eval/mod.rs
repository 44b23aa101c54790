//! Scores an engine on a project's cases.
//!
//! Each trial has a new fixture in memory with its clock pinned, and queues nothing even there. The
//! live database only meters the model and keeps the score.

mod case;
mod expectation;

use std::time::Instant;

use harness_project::state::now;
use harness_store::queue::Proposer;
use jiff::Timestamp;
use serde_json::{Value, json};

pub use self::case::{Case, FOLDER, read_cases};
use crate::engine::{Engines, Order, Task};
use crate::registry::{Error, Gateway};
use crate::runs::{CaseResult, Check, Coverage, Engine, Eval, Outcome, Score, Status, Trial};

impl Engines {
    /// Runs the cases and stores the result. `progress` is told of each case as it ends.
    ///
    /// Where the model fails the rules take over, as in `auto`, but that case is failed.
    pub fn eval(
        &self,
        cases: &[Case],
        coverage: Coverage,
        engine: Engine,
        mut progress: impl FnMut(&CaseResult),
    ) -> Result<(Eval, Vec<CaseResult>), Error> {
        let (engine, started, clock) = (self.first_engine(engine)?, now(), Instant::now());
        let results = cases.iter().map(|case| {
            let trials = Vec::from_iter(case.times.iter().map(|at| self.trial(case, *at, engine)));
            let passed = trials.iter().flat_map(|trial| &trial.checks).all(|check| check.passed);
            let (name, input) = (case.name.clone(), case.input.clone());
            CaseResult { name, input, passed, regressed: false, fixed: false, trials }
        });
        let mut results = Vec::from_iter(results.inspect(|result| progress(result)));
        let provider = self.setup().provider.as_ref().ok().filter(|_| engine == Engine::Ai);
        let score = Score { duration_ms: clock.elapsed().as_millis() as u64, ..score(&results) };
        let model = provider.map(|provider| provider.model().to_owned());
        let mut eval = Eval { id: 0, started, engine, model, coverage, score };
        self.history().record(&mut eval, &mut results)?;
        Ok((eval, results))
    }

    fn trial(&self, case: &Case, at: Timestamp, engine: Engine) -> Trial {
        let outcome = self.run_on_fixture(case, at, engine).unwrap_or_else(|error| Outcome {
            status: Status::Failed,
            reply: error.to_string(),
            ..Outcome::running(engine)
        });
        let mut checks = Vec::from_iter(case.expectations.iter().map(|it| it.check(&outcome)));
        let mut fail = |name: &str, expected: Value, actual: String| {
            let (name, actual, location) = (name.to_owned(), json!(actual), case.location.clone());
            checks.push(Check { name, passed: false, expected, actual, location });
        };
        if let Some(fallback) = &outcome.fallback {
            fail(
                "engine",
                json!(engine),
                format!("rules, after {}: {}", fallback.reason, fallback.detail),
            );
        }
        if outcome.status == Status::Failed && !case.expects_status() {
            fail("status", json!("not failed"), format!("failed: {}", outcome.reply));
        }
        Trial { at: at.to_string(), checks, outcome }
    }

    fn run_on_fixture(&self, case: &Case, at: Timestamp, engine: Engine) -> Result<Outcome, Error> {
        let fixture = Gateway::fixture(self.gateway().registry().clone(), at.as_second())?;
        for (statement, location) in &case.setup {
            let time = Vec::from_iter(statement.contains("$1").then_some(at.as_second()));
            let done = fixture.store().write(|db| db.execute(statement, time.as_slice()));
            done.map_err(|error| Error::new(format!("{location}: the setup failed: {error}")))?;
        }
        let engine = if engine == Engine::Ai { Engine::Auto } else { engine };
        let (surface, requester) = (case.surface.as_deref(), &Proposer::agent("eval"));
        let task =
            Task::load(self, &fixture, Order { input: &case.input, surface, engine, requester })?;
        Ok(task.perform(engine).0)
    }
}

fn score(results: &[CaseResult]) -> Score {
    let passed = results.iter().filter(|case| case.passed).count();
    let fell_back = |case: &&CaseResult| case.trials.iter().any(|it| it.outcome.fallback.is_some());
    Score {
        passed,
        failed: results.len() - passed,
        fell_back: results.iter().filter(fell_back).count(),
        cost: results.iter().flat_map(|case| &case.trials).map(|trial| trial.outcome.cost).sum(),
        ..Score::default()
    }
}

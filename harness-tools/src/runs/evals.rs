//! The history of evals, by engine and model.

use std::collections::BTreeMap;

use harness_core::keywords;
use harness_store::{Json, StoreError, Transaction};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Cost, Engine, History, Outcome, clamp_id, next_id, page};

/// The cases, run once on one engine.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Eval {
    /// Counts up from 1.
    pub id: u64,
    /// When it began, in seconds since 1970.
    pub started: u64,
    /// The engine on trial; never `auto`.
    pub engine: Engine,
    /// Its model.
    pub model: Option<String>,
    /// Whether it ran every case.
    pub coverage: Coverage,
    /// How it did.
    #[serde(flatten)]
    pub score: Score,
}

keywords! {
    /// Which of the project's cases an [`Eval`] ran.
    pub enum Coverage {
        /// All of them, so its score can be compared with others.
        Full = "full",
        /// Only some.
        Partial = "partial",
    }
}

/// The totals of an [`Eval`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// Cases that the engine on trial passed by itself.
    pub passed: usize,
    /// All the others.
    pub failed: usize,
    /// Failed cases that passed [last time](History::record).
    pub regressed: usize,
    /// Passed cases that failed last time.
    #[serde(default)]
    pub fixed: usize,
    /// Failed cases in which the model gave way to the rules.
    pub fell_back: usize,
    /// What the model calls cost.
    pub cost: Cost,
    /// How long it took.
    pub duration_ms: u64,
}

/// How one case did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    /// The stem of its file.
    pub name: String,
    /// Its input.
    pub input: String,
    /// Whether every check of every trial passed.
    pub passed: bool,
    /// Whether it failed, having passed [last time](History::record).
    pub regressed: bool,
    /// Whether it passed, having failed last time.
    #[serde(default)]
    pub fixed: bool,
    /// One for each pinned time.
    pub trials: Vec<Trial>,
}

/// A case at one pinned time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The fixture's clock, in RFC 3339.
    pub at: String,
    /// One for each field that the case expects, and one more if the run failed or fell back.
    pub checks: Vec<Check>,
    /// What the engine made of the input.
    pub outcome: Outcome,
}

/// One expectation, against what happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// The field of the case, or else `engine` or `status`.
    pub name: String,
    /// Whether it holds.
    pub passed: bool,
    /// What the case says.
    pub expected: Value,
    /// What the run did.
    pub actual: Value,
    /// Where the case says so, as `path:line`.
    pub location: String,
}

/// Which evals to list.
#[derive(Debug, Clone, Copy, Default)]
pub struct EvalFilter<'a> {
    /// Only those of this engine.
    pub engine: Option<Engine>,
    /// Only those of this model.
    pub model: Option<&'a str>,
    /// Only those older than this eval, which ended the page before.
    pub before: Option<u64>,
}

impl History {
    /// Up to `limit` evals, newest first.
    pub fn evals(&self, filter: EvalFilter, limit: u32) -> Result<Vec<Eval>, StoreError> {
        let conditions = [
            ("engine = ?", json!(filter.engine)),
            ("model = ?", json!(filter.model)),
            ("id < ?", json!(filter.before.map(clamp_id))),
        ];
        let (page, values) = page(conditions, limit);
        self.select_evals(&page, &values)
    }

    /// The eval with this id.
    pub fn eval(&self, id: u64) -> Result<Option<Eval>, StoreError> {
        Ok(self.select_evals("id = $1", &[json!(clamp_id(id))])?.pop())
    }

    /// How each case of an eval did, by name.
    pub fn cases(&self, eval: u64) -> Result<Vec<CaseResult>, StoreError> {
        let sql = "SELECT cases FROM harness_evals WHERE id = $1";
        let cases: Option<Json<_>> = self.store.read(|db| db.query_one(sql, [clamp_id(eval)]))?;
        Ok(cases.unwrap_or_default().0)
    }

    /// Stores an eval, gives it its id, and marks and counts the cases that regressed or were fixed.
    ///
    /// A case is compared with when it last ran on this engine and model. A full eval goes by the last full one.
    pub fn record(&self, eval: &mut Eval, cases: &mut [CaseResult]) -> Result<(), StoreError> {
        let (engine, model) = (eval.engine, eval.model.clone().unwrap_or_default());
        self.store.write(|db| {
            let before = last_time(db, engine, &model, eval.coverage)?;
            for case in &mut *cases {
                let has_changed = before.get(&case.name) == Some(&!case.passed);
                (case.regressed, case.fixed) =
                    (has_changed && !case.passed, has_changed && case.passed);
                db.execute(
                    "INSERT INTO harness_eval_standing VALUES ($1, $2, $3, $4)
                     ON CONFLICT (engine, model, name) DO UPDATE SET passed = $4",
                    (engine, &model, &case.name, case.passed),
                )?;
            }
            eval.score.regressed = cases.iter().filter(|case| case.regressed).count();
            eval.score.fixed = cases.iter().filter(|case| case.fixed).count();
            eval.id = next_id(db, "harness_evals")?;
            let row = (eval.id, eval.started, engine, &model, &eval.score, &*cases, eval.coverage);
            db.execute("INSERT INTO harness_evals VALUES ($1, $2, $3, $4, $5, $6, $7)", row)
                .map(drop)
        })
    }

    fn select_evals(&self, condition: &str, values: &[Value]) -> Result<Vec<Eval>, StoreError> {
        let columns = "id, started, engine, NULLIF(model, ''), coverage, score";
        let sql = format!("SELECT {columns} FROM harness_evals WHERE {condition}");
        let rows = self.store.read(|db| db.query(&sql, values))?;
        let eval = |(id, started, engine, model, coverage, score)| Eval {
            id,
            started,
            engine,
            model,
            coverage,
            score,
        };
        Ok(rows.into_iter().map(eval).collect())
    }
}

/// Whether each case passed last time, by its name.
fn last_time(
    db: &Transaction,
    engine: Engine,
    model: &str,
    coverage: Coverage,
) -> Result<BTreeMap<String, bool>, StoreError> {
    let standing =
        "SELECT name, passed FROM harness_eval_standing WHERE engine = $1 AND model = $2";
    let mut passed = BTreeMap::from_iter(db.query::<(String, bool)>(standing, (engine, model))?);
    if coverage == Coverage::Full {
        let last = "SELECT cases FROM harness_evals
            WHERE engine = $1 AND model = $2 AND coverage = $3 ORDER BY id DESC LIMIT 1";
        let cases: Option<Json<Vec<CaseResult>>> = db.query_one(last, (engine, model, coverage))?;
        passed.extend(cases.unwrap_or_default().0.into_iter().map(|case| (case.name, case.passed)));
    }
    Ok(passed)
}

//! What the engines have done: each run with its trace, and each eval with its cases.
//!
//! These types are both the stored format and the JSON of `harness run` and `harness eval`.

mod cost;
mod evals;
mod progress;
mod run;
mod step;
#[cfg(test)]
mod tests;

use harness_project::state::now;
use harness_store::{Json, Store, StoreError, Transaction};
use serde_json::{Value, json};

pub use self::cost::{Cost, Usage};
pub use self::evals::{CaseResult, Check, Coverage, Eval, EvalFilter, Score, Trial};
pub use self::progress::Progress;
use self::progress::WAITS;
pub use self::run::{Action, Engine, Fallback, FallbackReason, Outcome, Run, Status, Words};
pub use self::step::{Event, Stage, Step};

/// Only ever add to this list.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql"), include_str!("words.sql")];

/// The history in one database.
///
/// ```
/// # use harness_store::{Store, StoreError};
/// use harness_tools::runs::{Filter, History, Status};
///
/// let history = History::open(&Store::in_memory()?)?;
/// let escalated = Filter { status: Some(Status::Escalated), ..Filter::default() };
/// assert!(history.runs(escalated, 50)?.is_empty());
/// # Ok::<(), StoreError>(())
/// ```
#[derive(Debug, Clone)]
pub struct History {
    store: Store,
}

/// Which runs to list. Each field but `text` and `waits` has an index, so a page costs the same however far back it is.
#[derive(Debug, Clone, Copy, Default)]
pub struct Filter<'a> {
    /// Only those with exactly this input.
    pub input: Option<&'a str>,
    /// Only those whose input or words hold this text, in any letter case.
    pub text: Option<&'a str>,
    /// Only those of which a step does, or does not, wait for a person.
    pub waits: Option<bool>,
    /// Only those on this surface.
    pub surface: Option<&'a str>,
    /// Only those under this skill.
    pub skill: Option<&'a str>,
    /// Only those that this engine answered.
    pub engine: Option<Engine>,
    /// Only those with this status.
    pub status: Option<Status>,
    /// Only those that did, or did not, fall back to the rules.
    pub fell_back: Option<bool>,
    /// Only the replays of this run.
    pub replay_of: Option<u64>,
    /// Only those older than this run, which ended the page before.
    pub before: Option<u64>,
}

impl History {
    /// Creates or upgrades the tables.
    pub fn open(store: &Store) -> Result<History, StoreError> {
        store.migrate("harness/engines", MIGRATIONS)?;
        Ok(History { store: store.clone() })
    }

    /// Up to `limit` runs, newest first.
    pub fn runs(&self, filter: Filter, limit: u32) -> Result<Vec<Run>, StoreError> {
        let (page, values) = filter.page(limit);
        self.store.read(|db| select(db, &page, &values))
    }

    /// The run with this id.
    pub fn run(&self, id: u64) -> Result<Option<Run>, StoreError> {
        Ok(self.store.read(|db| select(db, "id = $1", &[json!(clamp_id(id))]))?.pop())
    }

    /// What a run did, in order. Until it has ended, that is up to its latest model call.
    pub fn trace(&self, id: u64) -> Result<Vec<Step>, StoreError> {
        let sql = "SELECT steps FROM harness_run_traces WHERE run = $1";
        let steps: Option<Json<_>> = self.store.read(|db| db.query_one(sql, [clamp_id(id)]))?;
        Ok(steps.unwrap_or_default().0)
    }

    /// Stores a run that is starting, and gives it its id. It is abandoned if it outlasts `deadline`.
    pub fn begin(&self, run: &mut Run, deadline: u64) -> Result<(), StoreError> {
        let Run {
            started, input, words, surface, requester, engine_asked, replay_of, outcome, ..
        } = &*run;
        let searched = words.values().fold(input.clone(), |all, text| all + "\n" + text);
        let searched = searched.to_lowercase().replace('\0', " ");
        run.id = self.store.write(|db| {
            let sweep = "UPDATE harness_runs SET status = $1 WHERE status = $2 AND deadline < $3";
            db.execute(sweep, (Status::Abandoned, Status::Running, now()))?;
            let id = next_id(db, "harness_runs")?;
            db.execute(
                "INSERT INTO harness_runs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, NULL, FALSE, $12, $13)",
                (
                    id, started, deadline, input, surface, requester, engine_asked, replay_of,
                    outcome, outcome.status, outcome.engine, words, &searched,
                ),
            )?;
            Ok::<_, StoreError>(id)
        })?;
        Ok(())
    }

    /// Stores how a run stands, or how it ended.
    pub fn update(&self, run: u64, outcome: &Outcome, trace: &[Step]) -> Result<(), StoreError> {
        let Outcome { status, engine, skill, fallback, .. } = outcome;
        self.store.write(|db| {
            db.execute(
                "UPDATE harness_runs SET outcome = $2, status = $3, engine = $4, skill = $5, fell_back = $6 WHERE id = $1",
                (run, outcome, status, engine, skill, fallback.is_some()),
            )?;
            let sql = "INSERT INTO harness_run_traces VALUES ($1, $2)
                       ON CONFLICT (run) DO UPDATE SET steps = $2";
            db.execute(sql, (run, trace)).map(drop)
        })
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }
}

impl Filter<'_> {
    fn page(self, limit: u32) -> (String, Vec<Value>) {
        let escape = |text: &str| text.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let pattern = self.text.map(|text| format!("%{}%", escape(&text.to_lowercase())));
        let waits = format!("({WAITS}) = ?");
        let conditions = [
            ("searched LIKE ? ESCAPE '!'", json!(pattern)),
            (waits.as_str(), json!(self.waits)),
            ("input = ?", json!(self.input)),
            ("surface = ?", json!(self.surface)),
            ("skill = ?", json!(self.skill)),
            ("engine = ?", json!(self.engine)),
            ("status = ?", json!(self.status)),
            ("fell_back = ?", json!(self.fell_back)),
            ("replay_of = ?", json!(self.replay_of.map(clamp_id))),
            ("id < ?", json!(self.before.map(clamp_id))),
        ];
        page(conditions, limit)
    }
}

fn select(db: &Transaction, condition: &str, values: &[Value]) -> Result<Vec<Run>, StoreError> {
    type Row = (u64, u64, String, Words, String, String, Engine, Option<u64>, Outcome, Status, u64);
    let columns = "id, started, input, words, surface, requester, engine_asked, replay_of, outcome, status, deadline";
    let rows =
        db.query(&format!("SELECT {columns} FROM harness_runs WHERE {condition}"), values)?;
    let run = |row: Row| {
        let (
            id,
            started,
            input,
            words,
            surface,
            requester,
            engine_asked,
            replay_of,
            outcome,
            status,
            end,
        ) = row;
        let status =
            if status == Status::Running && end < now() { Status::Abandoned } else { status };
        let outcome = Outcome { status, ..outcome };
        Run { id, started, input, words, surface, requester, engine_asked, replay_of, outcome }
    };
    Ok(rows.into_iter().map(run).collect())
}

/// The end of a query for the newest rows that meet each condition that has a value, and its parameters.
fn page<const COUNT: usize>(
    conditions: [(&str, Value); COUNT],
    limit: u32,
) -> (String, Vec<Value>) {
    let (mut sql, mut values) = ("TRUE".to_owned(), vec![json!(limit)]);
    for (condition, value) in conditions.into_iter().filter(|(_, value)| !value.is_null()) {
        values.push(value);
        sql = format!("{sql} AND {}", condition.replace('?', &format!("${}", values.len())));
    }
    (format!("{sql} ORDER BY id DESC LIMIT $1"), values)
}

/// One write transaction runs at a time, so no two get the same id.
fn next_id(db: &Transaction, table: &str) -> Result<u64, StoreError> {
    let last: Option<u64> =
        db.query_one(&format!("SELECT COALESCE(MAX(id), 0) FROM {table}"), ())?;
    Ok(last.unwrap_or_default() + 1)
}

/// An id too large for the database becomes its largest integer, which no row has.
fn clamp_id(id: u64) -> i64 {
    i64::try_from(id).unwrap_or(i64::MAX)
}

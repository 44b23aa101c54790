//! The history of evals, each one's cases, and starting one.

use std::sync::TryLockError;

use axum::http::StatusCode;
use harness_core::finding::Findings;
use serde_json::{Value as Json, json};

use super::{runs, trend};
use crate::console::once::once;
use crate::console::visit::{Answer, Problem, Reply, Visit};
use crate::eval::{Case, FOLDER, read_cases};
use crate::runs::{CaseResult, Check, Coverage, Engine, EvalFilter};

const PAGE: u32 = 40;

pub(in crate::console) fn list(visit: &Visit) -> Answer {
    let (engine, model) = (visit.keyword("engine")?, visit.field("model"));
    let filter = EvalFilter { engine, model, before: visit.parsed("before")? };
    let mut evals = visit.console.engines.history().evals(filter, PAGE + 1)?;
    let pager = visit.pager(&mut evals, PAGE, |eval| eval.id.to_string());
    let data = json!({
        "trend": trend::draw(&evals),
        "evals": evals,
        "is_filtered": engine.is_some() || model.is_some(),
        "pager": pager,
        "has_cases": visit.console.root.as_ref().is_some_and(|root| root.join(FOLDER).is_dir()),
        "model": runs::model(visit),
    });
    Ok(Reply::page("evals.html", data))
}

pub(in crate::console) fn show(visit: &Visit) -> Answer {
    let history = visit.console.engines.history();
    let eval = visit.id.parse().ok().map(|id| history.eval(id)).transpose()?.flatten();
    let eval = eval.ok_or_else(|| Problem::missing("eval"))?;
    let mut cases = history.cases(eval.id)?;
    cases.sort_by_key(|case| (case.passed, !case.regressed, !case.fixed));
    let cases = Vec::from_iter(cases.iter().map(case));
    Ok(Reply::page("eval.html", json!({ "eval": eval, "cases": cases })))
}

/// The eval is finished and stored even if the browser stops waiting.
pub(in crate::console) fn start(visit: &Visit) -> Answer {
    let engine = visit.keyword("engine")?.unwrap_or(Engine::Rules);
    once(visit, || {
        let turn = visit.console.eval_lock.try_lock();
        if matches!(turn, Err(TryLockError::WouldBlock)) {
            let message = "an eval is running; help: it will be on the Evals page when it ends";
            return Err(Problem::new(StatusCode::CONFLICT, message));
        }
        let ended = visit.console.engines.eval(&cases(visit)?, Coverage::Full, engine, |_| {});
        Ok(format!("/evals/{}", ended.map_err(Problem::invalid)?.0.id))
    })
}

fn cases(visit: &Visit) -> Result<Vec<Case>, Problem> {
    let (console, mut findings) = (visit.console, Findings::default());
    let cases = console.root.as_ref().map(|root| read_cases(root, &console.engines, &mut findings));
    if let Some(mistake) = findings.iter().find(|finding| finding.is_error()) {
        return Err(Problem::invalid(mistake));
    }
    cases.filter(|cases| !cases.is_empty()).ok_or_else(|| {
        Problem::invalid(format!(
            "this project has no eval case; help: write `{FOLDER}/<name>.toml`"
        ))
    })
}

fn case(CaseResult { name, input, passed, regressed, fixed, trials }: &CaseResult) -> Json {
    let trials = trials.iter().map(|trial| {
        let checks = Vec::from_iter(trial.checks.iter().map(check));
        json!({ "at": trial.at, "reply": trial.outcome.reply, "checks": checks })
    });
    let verdict = match (passed, regressed) {
        (true, _) if *fixed => "fixed",
        (true, _) => "passed",
        (_, true) => "regressed",
        _ => "failed",
    };
    json!({ "name": name, "input": input, "verdict": verdict, "trials": Vec::from_iter(trials) })
}

fn check(Check { name, passed, expected, actual, location }: &Check) -> Json {
    let [expected, actual] = [expected, actual].map(plain);
    json!({ "name": name, "passed": passed, "expected": expected, "actual": actual, "location": location })
}

fn plain(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        Json::Array(items) => Vec::from_iter(items.iter().map(plain)).join(", "),
        other => other.to_string(),
    }
}

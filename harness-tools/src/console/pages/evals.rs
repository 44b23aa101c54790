//! The history of evals, and each one's cases.

use serde_json::{Value as Json, json};

use super::trend;
use crate::console::visit::{Answer, Problem, Reply, Visit};
use crate::runs::{CaseResult, Check, EvalFilter};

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
    });
    Ok(Reply::page("evals.html", data))
}

pub(in crate::console) fn show(visit: &Visit) -> Answer {
    let history = visit.console.engines.history();
    let eval = visit.id.parse().ok().map(|id| history.eval(id)).transpose()?.flatten();
    let eval = eval.ok_or_else(|| Problem::missing("eval"))?;
    let mut cases = history.cases(eval.id)?;
    cases.sort_by_key(|case| (case.passed, !case.regressed));
    let cases = Vec::from_iter(cases.iter().map(case));
    Ok(Reply::page("eval.html", json!({ "eval": eval, "cases": cases })))
}

fn case(CaseResult { name, input, passed, regressed, trials }: &CaseResult) -> Json {
    let trials = trials.iter().map(|trial| {
        let checks = Vec::from_iter(trial.checks.iter().map(check));
        json!({ "at": trial.at, "reply": trial.outcome.reply, "checks": checks })
    });
    let verdict = match (passed, regressed) {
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

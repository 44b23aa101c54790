//! The cost and rule reports of `harness usage`, and what the engines have spent.

use harness_project::state::now;
use serde_json::{Value as Json, json};

use crate::console::state::Usage;
use crate::console::visit::{Answer, Problem, Reply, Visit};

const PERIODS: [u32; 4] = [7, 30, 90, 365];
const DEFAULT_PERIOD: u32 = 30;

pub(in crate::console) fn show(visit: &Visit) -> Answer {
    let days = visit.parsed("days")?.unwrap_or(DEFAULT_PERIOD);
    if !PERIODS.contains(&days) {
        return Err(Problem::invalid(format!("`days` is one of {PERIODS:?}")));
    }
    let Usage { html, mistakes } = (visit.console.usage)(days);
    let data = json!({
        "days": days,
        "periods": PERIODS,
        "spend": spend(visit, days)?,
        "report": html,
        "mistakes": mistakes,
    });
    Ok(Reply::page("usage.html", data))
}

/// What runs and evals have spent today and in so many days, beside their budgets.
pub(super) fn spend(visit: &Visit, days: u32) -> Result<Json, Problem> {
    let (history, limits) =
        (visit.console.engines.history(), &visit.console.engines.setup().limits);
    Ok(json!({
        "today": history.spent_on(now())?,
        "days": days,
        "total": history.spent_in(days, now())?,
        "day_budget": limits.day_budget,
        "run_budget": limits.run_budget,
    }))
}

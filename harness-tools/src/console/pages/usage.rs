//! The cost and rule reports of `harness usage`.

use axum::http::StatusCode;
use serde_json::json;

use crate::console::visit::{Answer, Problem, Reply, Visit};

const PERIODS: [u32; 4] = [7, 30, 90, 365];
const DEFAULT_PERIOD: u32 = 30;

pub(in crate::console) fn show(visit: &Visit) -> Answer {
    let days = visit.parsed("days")?.unwrap_or(DEFAULT_PERIOD);
    if !PERIODS.contains(&days) {
        return Err(Problem::invalid(format!("`days` is one of {PERIODS:?}")));
    }
    let report = (visit.console.usage)(days);
    let report = report.map_err(|why| Problem::new(StatusCode::SERVICE_UNAVAILABLE, why))?;
    Ok(Reply::page("usage.html", json!({ "days": days, "periods": PERIODS, "report": report })))
}

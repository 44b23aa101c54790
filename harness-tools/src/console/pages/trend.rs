//! The share of cases passed, eval by eval, as a line for each engine and model.
//!
//! Coordinates are percentages of the plot. The usage report's stylesheet draws it.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::console::view::utc;
use crate::console::visit::link;
use crate::runs::{Coverage, Eval};

const COLOURS: usize = 6;
const MOST_LABELS: usize = 6;

/// `evals` are newest first. A partial one is left out, since its share is of other cases.
pub(super) fn draw(evals: &[Eval]) -> Json {
    let evals = Vec::from_iter(evals.iter().filter(|eval| eval.coverage == Coverage::Full));
    let slots = evals.len() as f64;
    let x = |place: usize| format!("{:.2}%", (place as f64 + 0.5) / slots * 100.0);
    let placed = || evals.iter().rev().enumerate();
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    for (place, eval) in placed() {
        let date = utc(eval.started.cast_signed(), "%b %-d");
        lines.entry((eval.engine, eval.model.as_deref())).or_default().push(json!({
            "x": x(place),
            "y": format!("{:.2}%", 100.0 - percent(eval)),
            "score": format!("{}%", percent(eval).floor()),
            "tip": format!("Eval {}, {date}", eval.id),
        }));
    }
    let lines = lines.into_iter().enumerate().map(|(index, ((engine, model), points))| {
        let engine = engine.to_string();
        json!({
            "name": model.unwrap_or(&engine),
            "link": link("/evals", [("engine", Some(&*engine)), ("model", model)]),
            "colour": index % COLOURS,
            "segments": Vec::from_iter(points.windows(2)),
            "points": points,
        })
    });
    let labels = placed().step_by(evals.len().div_ceil(MOST_LABELS).max(1));
    let labels = labels.map(|(place, eval)| json!({ "x": x(place), "id": eval.id }));
    json!({ "lines": Vec::from_iter(lines), "labels": Vec::from_iter(labels) })
}

fn percent(Eval { score, .. }: &Eval) -> f64 {
    (100 * score.passed) as f64 / (score.passed + score.failed).max(1) as f64
}

//! Runs: the list, one with its trace, and starting or replaying one.

use harness_core::keyword::Keyword;
use harness_store::queue::{Proposer, held, plan};
use serde_json::{Value as Json, json};

use super::decisions::receipt;
use super::{plans, usage};
use crate::console::once::once;
use crate::console::view::{pretty, pretty_text};
use crate::console::visit::{Answer, Problem, Reply, Visit};
use crate::engine::Order;
use crate::runs::{Engine, Event, Filter, Run, Status, Step};

const PAGE: u32 = 50;
const MOST_REPLAYS: u32 = 20;

pub(in crate::console) fn list(visit: &Visit) -> Answer {
    let engines = &visit.console.engines;
    let waits = (visit.field("status") == Some("waiting")).then_some(true);
    let filter = Filter {
        waits,
        text: visit.field("input").map(str::trim),
        skill: visit.field("skill"),
        engine: visit.keyword("engine")?,
        status: if waits.is_some() { None } else { visit.keyword("status")? },
        fell_back: visit.parsed("fell_back")?,
        before: visit.parsed("before")?,
        ..Filter::default()
    };
    held::forget_lapsed(visit.store())?;
    let mut runs = engines.history().runs(filter, PAGE + 1)?;
    let pager = visit.pager(&mut runs, PAGE, |run| run.id.to_string());
    let chosen =
        ["input", "skill", "engine", "status", "fell_back"].map(|it| (it, visit.field(it)));
    let skills = engines.gateway().registry().skills().iter().map(|skill| &skill.id);
    let data = json!({
        "runs": rows(visit, &runs)?,
        "spend": usage::spend(visit, 1)?,
        "pager": pager,
        "is_filtered": chosen.iter().any(|(_, value)| value.is_some()),
        "chosen": Json::from_iter(chosen.map(|(name, value)| (name, value.unwrap_or_default()))),
        "statuses": Status::ALL,
        "skills": Vec::from_iter(skills),
        "takes_input": !engines.setup().intakes.is_empty(),
        "model": model(visit),
    });
    Ok(Reply::page("runs.html", data))
}

pub(in crate::console) fn show(visit: &Visit) -> Answer {
    held::forget_lapsed(visit.store())?;
    let (engines, run) = (&visit.console.engines, find(visit)?);
    let history = engines.history();
    let original = run.replay_of.map(|id| history.run(id)).transpose()?.flatten();
    let replays = Filter { replay_of: Some(run.id), ..Filter::default() };
    let steps = visit.store().read(|db| plan::steps(db, &run.id.to_string()))?;
    let data = json!({
        "comparison": original.map(|original| engines.compare(&original, &run)).transpose()?,
        "replays": rows(visit, &history.runs(replays, MOST_REPLAYS)?)?,
        "trace": Vec::from_iter(history.trace(run.id)?.iter().map(step)),
        "about": plans::about(visit, &run)?,
        "actions": plans::cards(visit, &steps)?,
        "twins": history.waiting_twins(&run)?,
        "receipt": receipt(visit, &steps)?,
        "model": model(visit),
        "run": row(visit, &run)?,
    });
    Ok(Reply::page("run.html", data))
}

pub(in crate::console) fn start(visit: &Visit) -> Answer {
    let order = Order {
        input: visit.field("input").unwrap_or_default(),
        surface: None,
        engine: visit.keyword("engine")?.unwrap_or(Engine::Auto),
        requester: &Proposer::from(&visit.person()?),
    };
    once(visit, || {
        Ok(format!("/runs/{}", visit.console.engines.run(order).map_err(Problem::invalid)?.id))
    })
}

pub(in crate::console) fn replay(visit: &Visit) -> Answer {
    let engine = visit.keyword("engine")?.unwrap_or(Engine::Rules);
    let requester = Proposer::from(&visit.person()?);
    once(visit, || {
        let replayed = visit.console.engines.replay(find(visit)?.id, engine, &requester);
        Ok(format!("/runs/{}", replayed.map_err(Problem::invalid)?.1.id))
    })
}

fn rows(visit: &Visit, runs: &[Run]) -> Result<Json, Problem> {
    runs.iter().map(|run| row(visit, run)).collect()
}

/// A run, with what has become of its plan.
fn row(visit: &Visit, run: &Run) -> Result<Json, Problem> {
    let mut row = json!(run);
    row["title"] = json!(run.title());
    row["plan"] = json!(visit.console.engines.history().progress(run.id)?);
    Ok(row)
}

fn find(visit: &Visit) -> Result<Run, Problem> {
    let run = visit.id.parse().ok().map(|id| visit.console.engines.history().run(id));
    run.transpose()?.flatten().ok_or_else(|| Problem::missing("run"))
}

pub(super) fn model<'a>(visit: &Visit<'a>) -> Option<&'a str> {
    visit.console.engines.setup().provider.as_ref().ok().map(|provider| provider.model())
}

/// A step's summary line, and the details that expand under it.
fn step(Step { at_ms, event }: &Step) -> Json {
    let details = match event {
        Event::ToolCall { input, output, .. } => {
            vec![("Input", pretty(input)), ("Output", pretty_text(output))]
        }
        Event::ModelCall { usage, text, .. } => {
            let tokens = usage.map(|usage| pretty(&json!(usage))).unwrap_or_default();
            vec![("Reply", pretty_text(text)), ("Tokens", tokens)]
        }
        Event::Diagnosis { root_cause: Some(_), summary } => vec![("Reasons", summary.clone())],
        Event::Proposal(action) => vec![("Input", pretty(&action.input))],
        _ => Vec::new(),
    };
    let has_failed = matches!(
        event,
        Event::ToolCall { is_error: true, .. } | Event::ModelCall { error: Some(_), .. }
    );
    json!({
        "at_ms": at_ms,
        "kind": event.kind(),
        "line": event.to_string(),
        "has_failed": has_failed,
        "details": Vec::from_iter(details.iter().filter(|(_, text)| !text.is_empty())),
    })
}

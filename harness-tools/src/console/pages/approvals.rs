//! The queue, and one action with its history.

use harness_store::audit;
use harness_store::queue::{self, Action, Filter, Status, held, plan};
use serde_json::{Value as Json, json};

use super::audit::entries;
use super::decisions::receipt;
use super::plans;
use crate::console::visit::{Answer, Problem, Reply, Visit};

const PAGE: u32 = 20;
const LONGEST_HISTORY: u32 = 100;
const TABS: [Status; 6] = [
    Status::Executed,
    Status::Rejected,
    Status::Lapsed,
    Status::Stale,
    Status::Failed,
    Status::Unknown,
];

pub(in crate::console) fn list(visit: &Visit) -> Answer {
    let tab = visit.field("status").unwrap_or("pending");
    let status = match tab {
        "all" => None,
        _ => visit.keyword("status")?.or(Some(Status::Pending)),
    };
    held::forget_lapsed(visit.store())?;
    let (groups, pager) = page(visit, status)?;
    let unknown = Filter { status: Some(Status::Unknown), ..Filter::default() };
    let plans = groups.iter().map(|steps| plans::of(visit, steps));
    let data = json!({
        "tab": tab,
        "tabs": TABS,
        "plans": plans.collect::<Result<Json, _>>()?,
        "has_unknown": !visit.store().read(|db| queue::list(db, unknown, 1))?.is_empty(),
        "receipt": receipt(visit, &groups.concat())?,
        "pager": pager,
    });
    Ok(Reply::page("approvals.html", data))
}

pub(in crate::console) fn show(visit: &Visit) -> Answer {
    held::forget_lapsed(visit.store())?;
    let (action, history) = visit.store().read(|db| {
        let action = queue::get(db, &visit.id)?.ok_or_else(|| Problem::missing("action"))?;
        let history = audit::list(db, Some(&action.id), None, LONGEST_HISTORY)?;
        Ok::<_, Problem>(([action], entries(db, history.iter().rev())?))
    })?;
    let data = json!({
        "id": visit.id,
        "plan": plans::of(visit, &action)?,
        "history": history,
        "receipt": receipt(visit, &action)?,
    });
    Ok(Reply::page("action.html", data))
}

/// One page of actions, with those of a run together. A plan that waits is shown whole.
fn page(visit: &Visit, status: Option<Status>) -> Result<(Vec<Vec<Action>>, Json), Problem> {
    visit.store().read(|db| {
        let filter = Filter { status, run: None, before: visit.field("before") };
        let (mut size, mut actions) = (PAGE, queue::list(db, filter, PAGE + 1)?);
        // A plan that fills the page by itself makes it longer.
        while actions.len() > size as usize && actions.chunk_by(are_one_plan).count() == 1 {
            size *= 2;
            actions = queue::list(db, filter, size + 1)?;
        }
        let mut groups = Vec::new();
        for listed in actions.chunk_by(are_one_plan) {
            groups.push(match &listed[0].run {
                Some(run) if status == Some(Status::Pending) => plan::steps(db, run)?,
                _ => listed.to_vec(),
            });
        }
        // The group of the one action too many begins the next page.
        let kept = groups.len() - usize::from(actions.len() > size as usize);
        let last = |group: &Vec<Action>| group.last().map(|it| it.id.clone()).unwrap_or_default();
        let pager = visit.pager(&mut groups, kept as u32, last);
        Ok((groups, pager))
    })
}

fn are_one_plan(left: &Action, right: &Action) -> bool {
    left.run.is_some() && left.run == right.run
}

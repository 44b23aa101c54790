//! Each tool's policy, which an admin can change.

use axum::http::StatusCode;
use harness_store::queue::policy::{self, Change, Edit, Policy};
use harness_store::refusal::RefusalKind;
use serde_json::json;

use super::registry::surfaces;
use crate::console::visit::{Answer, Problem, Reply, Visit};

pub(in crate::console) fn list(visit: &Visit) -> Answer {
    form(visit, &[])
}

/// The whole page is one form, so saving drops no row's edits.
pub(in crate::console) fn set_all(visit: &Visit) -> Answer {
    let tools = visit.console.engines.gateway().registry().tools().iter();
    let edits = tools.map(|tool| edit(visit, &tool.name, &format!(".{}", tool.name)));
    save(visit, &edits.collect::<Result<Vec<_>, _>>()?)
}

pub(in crate::console) fn set_one(visit: &Visit) -> Answer {
    save(visit, &[edit(visit, &visit.id, "")?])
}

fn edit<'a>(visit: &Visit, tool: &'a str, suffix: &str) -> Result<Edit<'a>, Problem> {
    let read = |prefix: &str| {
        Ok::<_, Problem>(Change {
            approval: visit.keyword(&format!("{prefix}approval{suffix}"))?,
            risk: visit.keyword(&format!("{prefix}risk{suffix}"))?,
            enabled: visit.parsed(&format!("{prefix}enabled{suffix}"))?,
        })
    };
    Ok(Edit { tool, shown: read("shown_")?, chosen: read("")? })
}

fn save(visit: &Visit, edits: &[Edit]) -> Answer {
    match policy::edit(visit.store(), &visit.person()?, edits) {
        Ok(()) => Ok(Reply::redirect("/policies?notice=saved".to_owned())),
        Err(refusal) if refusal.kind == RefusalKind::Outdated => {
            Ok(Reply { status: StatusCode::CONFLICT, ..form(visit, edits)? })
        }
        Err(refusal) => Err(refusal.into()),
    }
}

/// The policies as they are now, with the changes of the `refused` edits filled in again.
fn form(visit: &Visit, refused: &[Edit]) -> Answer {
    let policies = visit.store().read(policy::list)?;
    let edit_of = |policy: &Policy| refused.iter().find(|edit| edit.tool == policy.tool);
    let filled_in = policies.iter().map(|policy| {
        let own = edit_of(policy).map(|edit| edit.chosen.beyond(edit.shown)).unwrap_or_default();
        let fields = json!({
            "approval": own.approval.unwrap_or(policy.approval),
            "risk": own.risk.unwrap_or(policy.risk),
            "enabled": own.enabled.unwrap_or(policy.enabled),
        });
        (policy.tool.as_str(), fields)
    });
    let outdated =
        policies.iter().filter(|it| edit_of(it).is_some_and(|edit| edit.is_outdated(it)));
    let data = json!({
        "surfaces": surfaces(visit.console.engines.gateway().registry(), &policies),
        "filled_in": serde_json::Value::from_iter(filled_in),
        "outdated": Vec::from_iter(outdated),
    });
    Ok(Reply::page("policies.html", data))
}

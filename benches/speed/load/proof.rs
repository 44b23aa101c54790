//! Holds the database to what the clients were told.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::cluster::Cluster;
use super::crowd::Tally;
use crate::Result;
use crate::race::succeed;

const DAY: usize = 24 * 60 * 60;

/// Fails unless every action ran exactly once. Gives the length of the audit chain.
pub(super) fn check(cluster: &Cluster, tally: &Tally, actions: usize) -> Result<usize> {
    require(tally.cut_off() > 0, || "no request was in flight at the kill".to_owned())?;
    check_effects(cluster, actions)?;
    check_answers(tally, actions)?;
    check_queue(cluster, tally)?;
    check_chain(cluster, tally)
}

/// The desk's own table, which knows nothing of the queue.
fn check_effects(cluster: &Cluster, actions: usize) -> Result {
    let trials =
        "SELECT trial_ends_at, COUNT(*) FROM organisation WHERE id LIKE 'load-%' GROUP BY 1";
    let ends: Vec<(usize, usize)> = query(cluster, trials)?;
    require(ends == [(DAY, actions)], || {
        let runs = ends.iter().map(|(end, count)| format!("{count} ran {} times", end / DAY));
        format!("of {actions} actions, {}", Vec::from_iter(runs).join(", "))
    })
}

fn check_answers(tally: &Tally, actions: usize) -> Result {
    let ids = tally.actions.len();
    require(ids == actions, || format!("{actions} proposals got {ids} ids"))?;
    tally.actions.iter().try_for_each(|(id, approvals)| {
        let has_one_winner = approvals.won == 1 || (approvals.won == 0 && approvals.cut_off > 0);
        require(has_one_winner, || format!("{} approvals of {id} won", approvals.won))
    })
}

/// A proposal whose answer the kill cut off is known to nobody, so it must still wait.
fn check_queue(cluster: &Cluster, tally: &Tally) -> Result {
    let all: Vec<(String, String)> = query(cluster, "SELECT id, status FROM harness_actions")?;
    let mut statuses = BTreeMap::from_iter(all);
    for id in tally.actions.keys() {
        let status = statuses.remove(id).unwrap_or("lost".to_owned());
        require(status == "executed", || format!("{id} was approved, and is {status}"))?;
    }
    let are_waiting = statuses.values().all(|status| status == "pending");
    require(are_waiting && statuses.len() <= tally.proposals_cut_off, || {
        format!("no client knows of {statuses:?}")
    })
}

fn check_chain(cluster: &Cluster, tally: &Tally) -> Result<usize> {
    succeed(&mut cluster.desk("audit verify"))?;
    let entries: Vec<(String, String)> =
        query(cluster, "SELECT subject, event FROM harness_audit ORDER BY number")?;
    let mut histories = BTreeMap::<&str, Vec<&str>>::new();
    for (subject, event) in &entries {
        histories.entry(subject).or_default().push(event);
    }
    for id in tally.actions.keys() {
        let history = histories.remove(id.as_str()).unwrap_or_default();
        let is_whole = history == ["action.proposed", "action.approved", "action.executed"];
        require(is_whole, || format!("the chain says of {id}: {history:?}"))?;
    }
    Ok(entries.len())
}

fn query<T: DeserializeOwned>(cluster: &Cluster, sql: &str) -> Result<Vec<T>> {
    Ok(cluster.store.read(|db| db.query(sql, ()))?)
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result {
    if holds { Ok(()) } else { Err(otherwise().into()) }
}

//! Clients propose and race to approve through two servers on PostgreSQL, one of which is killed.
//!
//! Each action adds a day to the trial of an organisation of its own, so a second run would show there.

mod client;
mod cluster;
mod crowd;
mod proof;

use std::env;
use std::time::Instant;

use self::cluster::Cluster;
use crate::Result;
use crate::table::Table;
use crate::workshop::Workshop;

/// Names another number of actions.
const SIZE: &str = "HARNESS_BENCH_ACTIONS";
const ACTIONS: usize = 10_000;
const CLIENTS: usize = 32;

pub(crate) fn measure(workshop: &Workshop, table: &mut Table) -> Result {
    let actions = match env::var(SIZE).map(|size| size.parse()) {
        Ok(Ok(size @ 100..)) => size,
        Ok(_) => return Err(format!("`{SIZE}` must be a number, 100 or more").into()),
        Err(_) => ACTIONS,
    };
    let cluster = Cluster::start(workshop, actions)?;
    let clients = (0..CLIENTS).map(|number| cluster.client(number)).collect::<Result<Vec<_>>>()?;

    let start = Instant::now();
    let tally = crowd::run(&cluster, &clients, actions)?;
    let seconds = start.elapsed().as_secs_f64();
    let entries = proof::check(&cluster, &tally, actions)?;

    let rate = |count: usize| count as f64 / seconds;
    table
        .row(format!("{CLIENTS} clients, {actions} actions, two servers"), None)
        .result(format!("{seconds:.1} s"))
        .result(format!(
            "{:.0} actions and {:.0} requests a second",
            rate(actions),
            rate(tally.requests)
        ))
        .result(format!("the kill cut off {} requests", tally.cut_off()))
        .goal("each ran once".to_owned(), true)
        .goal(format!("the chain of {entries} entries verifies"), true);
    Ok(())
}

/// The organisation of the action with this number.
fn organisation(number: usize) -> String {
    format!("load-{number}")
}

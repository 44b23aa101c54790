//! The store, the queue and the chain. Each test runs on SQLite, and also on PostgreSQL when
//! `HARNESS_TEST_DATABASE_URL` is set; `.ci/postgres` starts one.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod chain;
mod databases;
mod desk;
mod execution;
mod migrations;
mod people;
mod policies;
mod proposals;
mod sql;

/// Runs `count` copies of `work` that start together, and gathers what they return.
fn race<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let start = std::sync::Barrier::new(count);
    let run = |index| {
        start.wait();
        work(index)
    };
    std::thread::scope(|scope| {
        let racers = Vec::from_iter((0..count).map(|index| scope.spawn(move || run(index))));
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    })
}

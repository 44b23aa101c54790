//! Keeps every client busy, kills a server midway, and notes what the clients were told.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use super::client::Client;
use super::cluster::Cluster;
use super::organisation;
use crate::Result;

const VICTIM: usize = 0;
const SURVIVOR: usize = 1;
/// Each action is approved this often at once, so that its approvals race between servers and within one.
const RACERS: usize = 3;

/// What the clients know.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) requests: usize,
    /// By the id that its proposal got.
    pub(super) actions: BTreeMap<String, Approvals>,
    /// Each was sent again, and may also have been filed.
    pub(super) proposals_cut_off: usize,
}

#[derive(Default)]
pub(super) struct Approvals {
    pub(super) won: usize,
    /// Each was sent again, and may have won unseen.
    pub(super) cut_off: usize,
}

impl Tally {
    pub(super) fn cut_off(&self) -> usize {
        self.proposals_cut_off + self.actions.values().map(|it| it.cut_off).sum::<usize>()
    }
}

enum Request {
    Propose(usize),
    Approve(String),
}

#[derive(Default)]
struct Crowd {
    /// Each with its server. Approvals go to the front, so that the next free clients send them together.
    waiting: VecDeque<(Request, usize)>,
    is_killed: bool,
    tally: Tally,
}

pub(super) fn run(cluster: &Cluster, clients: &[Client], actions: usize) -> Result<Tally> {
    let waiting = (0..actions).map(|number| (Request::Propose(number), number % 2)).collect();
    let crowd = Mutex::new(Crowd { waiting, ..Crowd::default() });
    let midway = actions * (1 + RACERS) / 2;
    let work = |client: &Client| -> Result {
        loop {
            let Some((request, server)) = lock(&crowd).next(cluster, midway)? else {
                return Ok(());
            };
            send(client, request, server, &crowd).inspect_err(|_| lock(&crowd).waiting.clear())?;
        }
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter(clients.iter().map(|client| scope.spawn(|| work(client))));
        threads.into_iter().try_for_each(|thread| thread.join().map_err(|_| "a client panicked")?)
    })?;
    Ok(std::mem::take(&mut lock(&crowd).tally))
}

impl Crowd {
    fn next(&mut self, cluster: &Cluster, midway: usize) -> Result<Option<(Request, usize)>> {
        if self.tally.requests == midway && !self.is_killed {
            self.is_killed = true;
            cluster.kill(VICTIM)?;
        }
        let Some((request, server)) = self.waiting.pop_front() else { return Ok(None) };
        self.tally.requests += 1;
        Ok(Some((request, if self.is_killed { SURVIVOR } else { server })))
    }
}

fn send(client: &Client, request: Request, server: usize, crowd: &Mutex<Crowd>) -> Result {
    let outcome = match &request {
        Request::Propose(number) => client.propose(server, &organisation(*number)).map(|id| {
            let mut crowd = lock(crowd);
            for racer in 0..RACERS {
                crowd.waiting.push_front((Request::Approve(id.clone()), (number + racer) % 2));
            }
        }),
        Request::Approve(id) => client.approve(server, id).map(|is_first| {
            lock(crowd).tally.actions.entry(id.clone()).or_default().won += usize::from(is_first);
        }),
    };
    let Err(error) = outcome else { return Ok(()) };
    let mut crowd = lock(crowd);
    if !(crowd.is_killed && server == VICTIM && error.is::<ureq::Error>()) {
        return Err(error);
    }
    match &request {
        Request::Propose(_) => crowd.tally.proposals_cut_off += 1,
        Request::Approve(id) => crowd.tally.actions.entry(id.clone()).or_default().cut_off += 1,
    }
    crowd.waiting.push_front((request, SURVIVOR));
    Ok(())
}

fn lock(crowd: &Mutex<Crowd>) -> MutexGuard<'_, Crowd> {
    crowd.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Tries what the installed clients do with our files and our hook.
//!
//! Each trial starts a real client in a throw-away project and home folder, and plays its model on
//! loopback. Only an effect counts as evidence, and only beside a control call that ran. Trust records
//! and allow rules are written nowhere but in that home folder, and no permission check is turned off.

mod claude_code;
mod client;
mod codex;
pub mod isolation;
pub(crate) mod process;
mod project;
mod report;
mod rig;
mod server;
mod session;
mod trials;

use std::path::Path;
use std::{panic, thread};

use harness_core::source::SourceFile;

use self::client::Client;
pub use self::report::{Capability, Qualification, Status, markdown};
use self::report::{Shortfall, Verdict};
use self::rig::Rig;
use self::trials::{Candidate, TRIALS};
use crate::adapters;
use crate::port::{Cancellation, Capabilities, DiscoveryError, RunError};

static CLIENTS: &[&dyn Client] = &[&claude_code::ClaudeCode, &codex::Codex];

/// The `harness` that is put on trial.
#[derive(Debug, Clone, Copy)]
pub struct Product<'a> {
    /// The program that the clients' hooks will run.
    pub binary: &'a Path,
    /// The stock files, whose templates make the project's files.
    pub stock: &'a [SourceFile],
}

/// The ids of the runtimes that can be qualified.
pub fn runtimes() -> impl Iterator<Item = &'static str> + Clone {
    CLIENTS.iter().map(|client| client.runtime())
}

/// Gives one result for each capability of each chosen runtime. The clients run side by side.
pub fn run(product: Product, is_chosen: impl Fn(&str) -> bool) -> Vec<Qualification> {
    thread::scope(|scope| {
        let chosen = CLIENTS.iter().filter(|client| is_chosen(client.runtime()));
        let running = Vec::from_iter(chosen.map(|&one| scope.spawn(move || qualify(one, product))));
        let finished = running.into_iter().map(|thread| thread.join());
        finished.flat_map(|results| results.unwrap_or_else(|p| panic::resume_unwind(p))).collect()
    })
}

fn qualify(client: &'static dyn Client, product: Product) -> Vec<Qualification> {
    let installed = discover(client, product);
    let version = installed.as_ref().ok().map(Capabilities::version);
    let mut results = Vec::new();
    let mut obstacle = installed.as_ref().err().cloned();
    for (capability, trial) in TRIALS {
        let verdict: Verdict = match (&obstacle, &installed) {
            (Some(shortfall), _) | (_, Err(shortfall)) => Err(shortfall.clone()),
            (None, Ok(capabilities)) => trial(&Candidate { client, product, capabilities }),
        };
        // A client that never speaks would otherwise use up its time once for every trial.
        obstacle = verdict.as_ref().err().filter(|it| matches!(it, Shortfall::Mute(_))).cloned();
        results.push(Qualification::new(client.runtime(), version, capability, verdict));
    }
    results
}

/// Even `--version` writes to the home folder, so it too runs in a rig.
fn discover(client: &dyn Client, product: Product) -> Result<Capabilities, Shortfall> {
    if cfg!(not(unix)) {
        return Err(Shortfall::Untested("the trials need Linux or macOS".into()));
    }
    let rig = Rig::new(product.binary)?;
    let adapter = adapters::by_name(client.runtime()).expect("every client has an adapter");
    let answer = adapter.within(&rig).capabilities(&Cancellation::default());
    answer.map_err(|error| match error {
        DiscoveryError::NotRun { program, cause: RunError::NotInstalled } => {
            Shortfall::Untested(format!("`{program}` is not on `PATH`"))
        }
        error => Shortfall::Blocked(error.to_string()),
    })
}

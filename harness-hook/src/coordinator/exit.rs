//! Ends the hook with exactly one reply before its deadline, even after a failure.

use std::io::{self, Write};
use std::process::{self, ExitCode};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use harness_core::model::Gate;
use harness_core::text::{one_line, shorten};

use crate::failure::Failure;
use crate::policies;
use harness_adapters::port::{Adapter, Moment};
use harness_project::handover::{self, Handed};

/// The registered timeout is ten seconds, and a runtime may let a call run once that passes.
const DEADLINE: Duration = Duration::from_secs(6);
/// A stop may run the project's gate, and is registered with five minutes.
const STOP_DEADLINE: Duration = Gate::LONGEST.saturating_add(Duration::from_secs(40));
/// The project's binary times out this long before the hook, which then still has time to reply.
const HANDED_OVER_MARGIN: Duration = Duration::from_secs(2);

static FINISHED: Mutex<()> = Mutex::new(());

#[derive(Clone)]
pub(super) struct Exit {
    adapter: &'static dyn Adapter,
    event: String,
    moment: Moment,
    pub(super) handed: Option<Handed>,
}

impl Exit {
    /// Starts a thread that replies with a failure when the deadline passes.
    pub(super) fn arm(adapter: &'static dyn Adapter, event: &str, moment: Moment) -> Exit {
        let exit =
            Exit { adapter, event: event.to_owned(), moment, handed: Handed::to_this_process() };
        let deadline = allowed(moment) - exit.handed.map_or(Duration::ZERO, |_| HANDED_OVER_MARGIN);
        let late = exit.clone();
        // If the thread cannot start, the runtime's own timeout still applies.
        let _ = thread::Builder::new().stack_size(256 << 10).spawn(move || {
            thread::sleep(deadline);
            let cause = format!("the hook did not finish within {} seconds", deadline.as_secs());
            late.finish(Err(Failure::Fault(cause)))
        });
        exit
    }

    /// Prints the reply and ends the process. A lock ensures that only the first caller prints.
    pub(super) fn finish(&self, outcome: Result<String, Failure>) -> ! {
        let _first = FINISHED.lock();
        let stdout = match (outcome, self.handed) {
            (Ok(reply), None) => reply,
            (Ok(reply), Some(_)) => handover::answer(Ok(&reply)),
            (Err(failure), Some(_)) => handover::answer(Err(&failure.to_string())),
            (Err(failure), None) => {
                let reply = policies::without_context(self.adapter, self.moment, &failure);
                self.adapter.render(&self.event, None, &reply)
            }
        };
        let mut out = io::stdout().lock();
        let is_printed = out.write_all(stdout.as_bytes()).and_then(|()| out.flush()).is_ok();
        // The registered shell command turns a non-zero status into a denial where needed.
        process::exit(if is_printed { 0 } else { 1 })
    }
}

fn allowed(moment: Moment) -> Duration {
    if moment == Moment::Stop { STOP_DEADLINE } else { DEADLINE }
}

/// How long the project's functions have, in all. The hook then still has time to reply.
pub(super) fn time_to_evaluate(moment: Moment) -> Duration {
    allowed(moment) - HANDED_OVER_MARGIN
}

/// How long to wait for a project's binary: past its own deadline, and short of the hook's.
pub(super) fn timeout(moment: Moment) -> Duration {
    allowed(moment) - HANDED_OVER_MARGIN / 2
}

/// Reports an unknown event by exit status, because the adapter cannot render a reply to it.
pub(super) fn unknown_event(adapter: &dyn Adapter, event: &str) -> ExitCode {
    let event = one_line(&shorten(event, 64));
    let _ = writeln!(
        io::stderr(),
        "harness: {} has no event `{event}`; help: run `harness generate`",
        adapter.name()
    );
    ExitCode::from(2)
}

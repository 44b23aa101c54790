//! `harness approvals`, `harness approve` and `harness reject`.

use harness_core::text::{one_line, shorten};
use harness_runtime::adapters;
use harness_runtime::state::approvals::{HOLDS_FOR, Queue, Request, Status as Standing};
use serde_json::json;

use super::report::{Failure, Outcome, Status, print, print_json, print_table};
use super::trust::confirm;

#[derive(clap::Args)]
pub(super) struct ListFlags {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct Flags {
    /// The id that the denial gave
    id: String,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn list(flags: &ListFlags) -> Outcome {
    let mut requests = Queue::open()?.list();
    requests.retain(|request| request.status == Standing::Pending);
    if flags.json {
        let object = |request: &Request| {
            let Request { session, folder, call, reason, expires, .. } = request;
            json!({ "id": request.id(), "session": session, "folder": folder.to_string_lossy(), "call": call, "reason": reason, "expires": expires })
        };
        print_json(&json!({ "approvals": Vec::from_iter(requests.iter().map(object)) }));
    } else if requests.is_empty() {
        print("nothing waits for approval");
    } else {
        let rows = requests.iter().map(|request| {
            [
                request.id().to_owned(),
                request.folder.display().to_string(),
                shorten(&request.call, 100),
            ]
        });
        print_table(&Vec::from_iter(
            [["ID", "FOLDER", "CALL"].map(str::to_owned)].into_iter().chain(rows),
        ));
    }
    Ok(Status::Success)
}

pub(super) fn approve(flags: &Flags) -> Outcome {
    let request = waiting(&Queue::open()?, &flags.id)?;
    // The hook stops an agent that tries this openly; this stops one that hides it in a script.
    if adapters::ALL
        .iter()
        .any(|adapter| adapter.enclosing_session().as_ref() == Some(&request.session))
    {
        return Err(Failure::new(
            "this shell belongs to the very session that asks",
            "run it in a terminal of your own",
        ));
    }
    print(format_args!("in {}:", one_line(&request.folder.to_string_lossy())));
    request.call.split('\n').for_each(|line| print(format_args!("    {}", one_line(line))));
    request.reason.lines().for_each(|line| print(one_line(line)));
    // The queue is not held while a person reads, or every hook would wait too.
    if !flags.yes && !confirm("Let this run once?") {
        return Err(Failure::new(
            "nothing was approved",
            format!("to refuse it, run `harness reject {}`", request.id()),
        ));
    }
    answer(&flags.id, Standing::Approved)?;
    print(format_args!(
        "approved: the agent can make exactly this call once, within {} minutes",
        HOLDS_FOR / 60
    ));
    Ok(Status::Success)
}

pub(super) fn reject(flags: &Flags) -> Outcome {
    answer(&flags.id, Standing::Rejected)?;
    print("rejected");
    Ok(Status::Success)
}

fn answer(id: &str, status: Standing) -> Result<(), Failure> {
    let queue = Queue::open()?;
    Ok(queue.answer(waiting(&queue, id)?, status)?)
}

/// Any request that has not run, so that a person can change their mind.
fn waiting(queue: &Queue, id: &str) -> Result<Request, Failure> {
    let request = queue
        .get(&id.trim().to_lowercase())?
        .filter(|request| !matches!(request.status, Standing::Used(_)));
    request.ok_or_else(|| {
        Failure::new(
            format!("nothing waits under `{id}`; it may have run or lapsed"),
            "see `harness approvals`",
        )
    })
}

//! `harness approve`, `reject` and `settle`.

use harness_adapters::runtimes;
use harness_adapters::waking::{self, Hearing};
use harness_core::text::one_line;
use harness_hook::Installation;
use harness_store::Store;
use harness_store::queue::held::{ANSWER_SECONDS, HeldCall};
use harness_store::queue::{self, Action, Kind, NoTools, Settlement, Status as ActionStatus};

use crate::cli::database::{self, SignIn, keyword};
use crate::cli::report::{Failure, Outcome, Status, print, tell};
use crate::cli::toolbox;
use crate::cli::trust::confirm;

#[derive(clap::Args)]
pub(in crate::cli) struct ApproveFlags {
    /// The id that the denial, or `harness approvals`, gave
    id: String,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    sign_in: SignIn,
}

#[derive(clap::Args)]
pub(in crate::cli) struct RejectFlags {
    /// The id that the denial, or `harness approvals`, gave
    id: String,
    /// Why you refuse. The agent is told, and the audit chain records it
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Accepted for scripts; rejecting never asks
    #[arg(long, short, hide = true)]
    yes: bool,
    #[command(flatten)]
    sign_in: SignIn,
}

#[derive(clap::Args)]
pub(in crate::cli) struct SettleFlags {
    /// The id of an action whose status is `unknown`
    id: String,
    /// Whether the other system shows that it took place
    #[arg(value_parser = keyword::<Settlement>())]
    outcome: Settlement,
    /// How you know. The agent is told, and the audit chain records it
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    sign_in: SignIn,
}

pub(in crate::cli) fn approve(flags: &ApproveFlags, installation: Installation) -> Outcome {
    let (store, action) = find(&flags.id, installation)?;
    if action.kind == Kind::Tool
        && let Some(status) = toolbox::hand_over(installation)?
    {
        return Ok(status);
    }
    store.read(|db| queue::plan::check_turn(db, &action))?;
    let executor = match action.kind {
        Kind::Tool => toolbox::executor(installation, &store)?,
        Kind::Call => Box::new(NoTools),
    };
    let person = flags.sign_in.person(&store)?;
    match HeldCall::of(&action) {
        Some(call) => show_call(&call)?,
        None => show_proposal(&action),
    }
    // No transaction is open while a person reads, or every other writer would wait too.
    if !flags.yes && !confirm("Let this run once?") {
        let help = format!("to refuse it, run `harness reject {}`", action.id);
        return Err(Failure::new("nothing was approved", help));
    }
    let decided = queue::approve(&store, &action.id, &person, &*executor)?;
    let outcome = conclude(&decided);
    wake_agent(&decided);
    outcome
}

pub(in crate::cli) fn reject(flags: &RejectFlags, installation: Installation) -> Outcome {
    let (store, action) = find(&flags.id, installation)?;
    let person = flags.sign_in.person(&store)?;
    let decided = queue::reject(&store, &action.id, &person, flags.reason.as_deref())?;
    print("rejected");
    wake_agent(&decided);
    Ok(Status::Success)
}

pub(in crate::cli) fn settle(flags: &SettleFlags, installation: Installation) -> Outcome {
    let SettleFlags { id, outcome, reason, sign_in } = flags;
    let (id, store) = (id.trim().to_lowercase(), database::open(installation)?);
    let decided = queue::settle(&store, &id, &sign_in.person(&store)?, *outcome, reason)?;
    print(format_args!("settled as {outcome}"));
    wake_agent(&decided);
    Ok(Status::Success)
}

/// The undecided action with this id, and its database.
fn find(id: &str, installation: Installation) -> Result<(Store, Action), Failure> {
    let (id, location) = (id.trim().to_lowercase(), database::location()?);
    let mut store = Store::open(&location, installation.postgres)?;
    let get = |store: &Store| store.read(|db| queue::get(db, &id));
    if get(&store)?.is_none()
        && let Some((action, other)) =
            super::elsewhere(&location).find_map(|other| Some((get(&other).ok()??, other)))
    {
        // This project's tools must never run on another's data.
        if action.kind == Kind::Tool {
            let cause = format!("{id} is a proposal in another database");
            return Err(Failure::new(cause, "run this in the folder of its project"));
        }
        store = other;
    }
    let action = store.read(|db| queue::undecided(db, &id))?;
    Ok((store, action))
}

fn show_call(held: &HeldCall) -> Result<(), Failure> {
    // The hook denies an agent's direct `harness approve`. This check catches one inside a script.
    if runtimes::ALL.iter().any(|it| it.enclosing_session().as_ref() == Some(&held.session)) {
        return Err(Failure::new(
            "this shell belongs to the very session that asks",
            "run it in a terminal of your own",
        ));
    }
    print(format_args!("in {}:", one_line(&held.folder)));
    held.call.split('\n').for_each(|line| print(format_args!("    {}", one_line(line))));
    held.reason.lines().for_each(|line| print(one_line(line)));
    Ok(())
}

fn show_proposal(action: &Action) {
    let Action { tool, risk, proposer, input, preview, .. } = action;
    let owner = proposer.account.as_ref().map(|name| format!(" for {name}")).unwrap_or_default();
    print(one_line(&format!("{tool}, of {risk} risk, proposed by {proposer}{owner}:")));
    print(format_args!("    {}", one_line(&preview.summary)));
    for (label, value) in [("input", input), ("before", &preview.before), ("after", &preview.after)]
    {
        print(format_args!("    {label:6}  {}", one_line(&value.to_string())));
    }
}

fn wake_agent(decided: &Action) {
    if decided.status == ActionStatus::Pending {
        return;
    }
    match waking::wake(&decided.id, &decided.status.to_string()) {
        Some(Hearing::Woken) => tell("note: the agent's session was sent a wake"),
        Some(Hearing::AtNextEvent) => {
            tell("note: the agent hears of this at its next step; if it is idle, prompt it")
        }
        None => {}
    }
}

fn conclude(action: &Action) -> Outcome {
    let (id, reason) = (&action.id, action.reason.as_deref().unwrap_or_default());
    let line = match action.status {
        ActionStatus::Approved => {
            let minutes = ANSWER_SECONDS / 60;
            format!("approved: the agent can make exactly this call once, within {minutes} minutes")
        }
        ActionStatus::Pending => "approved: it runs when a second person approves it".to_owned(),
        ActionStatus::Executed => format!("approved and executed: {}", action.result),
        ActionStatus::Stale => {
            let cause = format!("it is stale, and did not run: {reason}");
            return Err(Failure::new(cause, "have it proposed again"));
        }
        ActionStatus::Unknown => {
            let help = format!(
                "it will not run again, so look for the idempotency key {id} in the other system, and then run `harness settle {id}`"
            );
            return Err(Failure::found(format!("outcome unknown: {reason}"), help));
        }
        _ => {
            return Err(Failure::Found(format!("it failed, and its writes were undone: {reason}")));
        }
    };
    print(one_line(&line));
    Ok(Status::Success)
}

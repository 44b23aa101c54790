//! `harness approvals`.

use harness_core::model::Approval;
use harness_core::text::shorten;
use harness_hook::Installation;
use harness_store::queue::held::{self, HeldCall};
use harness_store::queue::{self, Action, Filter, Status as ActionStatus, plan};
use harness_store::{Store, StoreError};
use serde_json::json;

use crate::cli::database;
use crate::cli::report::{Outcome, Status, print, print_json, print_table, tell};

#[derive(clap::Args)]
pub(in crate::cli) struct ListFlags {
    /// Also list those that no longer wait
    #[arg(long)]
    all: bool,
    /// How many to show, newest first, with a plan's steps in order
    #[arg(long, value_name = "COUNT", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    limit: u32,
    /// Show the next page: those that are listed after this id
    #[arg(long, value_name = "ID")]
    before: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// An action, the approval that it needs as the policy is now, and the id of the step that it waits for.
type Listed = (Action, Approval, Option<String>);

pub(in crate::cli) fn list(flags: &ListFlags, installation: Installation) -> Outcome {
    let location = database::location()?;
    let store = Store::open(&location, installation.postgres)?;
    held::forget_lapsed(&store)?;
    let (mut actions, next) = page(&store, flags)?;
    if flags.before.is_none() {
        let calls = super::elsewhere(&location).flat_map(|other| held::waiting(&other)).flatten();
        actions.extend(calls.map(|call| (call, Approval::Confirm, None)));
    }
    if flags.json {
        let object = |(action, required, awaited): &Listed| {
            let mut object = json!(action);
            object["required"] = json!(required);
            object["waits_for"] = json!(awaited);
            object
        };
        let mut listing = json!({ "approvals": Vec::from_iter(actions.iter().map(object)) });
        next.into_iter().for_each(|id| listing["next"] = id.into());
        print_json(&listing);
    } else if actions.is_empty() {
        print(if flags.all { "nothing has been proposed" } else { "nothing waits for approval" });
    } else {
        let header = ["ID", "STATUS", "NEEDS", "FROM", "WHAT"];
        print_table(header, actions.iter().map(row));
        next.into_iter().for_each(|id| tell(format_args!("note: for more, add `--before {id}`")));
    }
    Ok(Status::Success)
}

/// One page, and the id to go on from if there are more.
fn page(store: &Store, flags: &ListFlags) -> Result<(Vec<Listed>, Option<String>), StoreError> {
    let status = (!flags.all).then_some(ActionStatus::Pending);
    store.read(|db| {
        let filter = Filter { status, run: None, before: flags.before.as_deref() };
        let mut actions = queue::list(db, filter, flags.limit + 1)?;
        let has_more = actions.len() > flags.limit as usize;
        actions.truncate(flags.limit as usize);
        let next = actions.last().filter(|_| has_more).map(|last| last.id.clone());
        let listed = |action: Action| {
            let awaited =
                plan::awaited(db, &action)?.filter(|_| action.status == ActionStatus::Pending);
            let required = queue::required_approval(db, &action)?;
            Ok::<_, StoreError>((action, required, awaited.map(|step| step.id)))
        };
        Ok((actions.into_iter().map(listed).collect::<Result<_, _>>()?, next))
    })
}

fn row((action, required, awaited): &Listed) -> [String; 5] {
    let Action { id, tool, status, proposer, approvers, preview, .. } = action;
    let needs = match (status, required) {
        (ActionStatus::Pending, _) if !preview.conflicts.is_empty() => "has conflicts".to_owned(),
        (ActionStatus::Pending, Approval::FourEyes) => {
            format!("{required} ({} of 2)", approvers.len())
        }
        (ActionStatus::Pending, _) => required.to_string(),
        _ => String::new(),
    };
    let needs = awaited.as_ref().map_or(needs.clone(), |step| format!("{needs}, after {step}"));
    let (from, what) = match HeldCall::of(action) {
        Some(HeldCall { folder, call, .. }) if call.is_empty() => {
            (folder, format!("a {tool} call"))
        }
        Some(HeldCall { folder, call, .. }) => (folder, call),
        None => (
            proposer.account.clone().unwrap_or_else(|| proposer.to_string()),
            format!("{tool}: {}", preview.summary),
        ),
    };
    [id.clone(), status.to_string(), needs, from, shorten(&what, 100)]
}

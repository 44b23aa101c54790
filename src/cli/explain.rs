//! `harness explain`.

use harness_core::text::one_line;
use harness_project::state::log::{self, Entry};
use harness_project::state::now;
use serde_json::json;

use super::report::{Failure, Outcome, Status, counted, print, print_json};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Show only the decisions with this id, which may be their own, a session's, a tool call's or
    /// an approval's
    id: Option<String>,
    /// How many of the latest entries to show [default: 10, or all with `--json` or an id]
    #[arg(long, value_name = "COUNT")]
    last: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    let mut entries = log::entries()?;
    if let Some(id) = &flags.id {
        entries.retain(|entry| has_id(entry, id));
        if entries.is_empty() {
            return Err(Failure::new(
                format!("no decision has the id `{id}`"),
                "run `harness explain` to see the latest",
            ));
        }
    }
    let last = flags.last.unwrap_or(if flags.json || flags.id.is_some() { usize::MAX } else { 10 });
    let entries = &entries[entries.len().saturating_sub(last)..];
    match entries {
        _ if flags.json => print_json(&json!({ "decisions": entries })),
        [] => print("no policy has spoken yet"),
        _ => entries.iter().for_each(show),
    }
    Ok(Status::Success)
}

fn has_id(entry: &Entry, id: &str) -> bool {
    let approvals = entry.opinions.iter().filter(|opinion| opinion.source == "approval");
    let approvals = approvals.filter_map(|opinion| opinion.cause.as_deref()?.split(' ').next());
    let own = [Some(entry.id.as_str()), entry.session.as_deref(), entry.call.as_deref()];
    own.into_iter().flatten().chain(approvals).any(|known| known == id)
}

fn show(entry: &Entry) {
    let Entry { id, runtime, moment, decision, .. } = entry;
    let role = entry.role.as_ref().map(|role| format!(" as {role}")).unwrap_or_default();
    let project = entry.project.as_ref().map(|project| format!(" in {}", project.display()));
    let project = project.unwrap_or_default();
    print(one_line(&format!(
        "{id}  {decision}: {runtime}{role}, {moment}, {} ago{project}",
        age(entry.time)
    )));
    for opinion in &entry.opinions {
        let cause = opinion.cause.as_ref().map(|cause| format!(" ({cause})")).unwrap_or_default();
        print(one_line(&format!("    {:8} {}{cause}", opinion.ruling, opinion.source)));
    }
}

pub(super) fn age(time: u64) -> String {
    let seconds = usize::try_from(now().saturating_sub(time)).unwrap_or(usize::MAX);
    let units = [(24 * 60 * 60, "day"), (60 * 60, "hour"), (60, "minute")];
    let (length, unit) =
        units.into_iter().find(|(length, _)| seconds >= *length).unwrap_or((1, "second"));
    counted(seconds / length, unit)
}

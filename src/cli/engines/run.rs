//! `harness run`, `harness runs` and `harness replay`.

use harness_core::text::{one_line, shorten};
use harness_hook::Installation;
use harness_store::queue::Proposer;
use harness_tools::engine::{Comparison, Order};
use harness_tools::runs::{self, Engine, Filter, History, Progress, Run};
use serde_json::json;

use super::with_engines;
use crate::cli::database::{SignIn, keyword};
use crate::cli::explain::age;
use crate::cli::report::{
    Failure, Outcome, Status, print, print_columns, print_json, print_table, tell,
};

const WIDEST_CELL: usize = 110;

#[derive(clap::Args)]
pub(in crate::cli) struct RunFlags {
    /// What to run, such as a ticket's id or a typed command
    #[arg(required = true)]
    input: Vec<String>,
    /// What decides. `rules` is the project's own code, and `ai` is a model. `auto` uses a model if
    /// one is configured, and falls back to the rules
    #[arg(long, value_parser = keyword::<Engine>(), default_value = "auto")]
    engine: Engine,
    /// Give the input to this surface, or named set of tools [default: the first that takes it]
    #[arg(long)]
    surface: Option<String>,
    #[command(flatten)]
    sign_in: SignIn,
    /// Print JSON, with the trace
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(in crate::cli) struct ListFlags {
    /// Show this run, with its trace
    id: Option<u64>,
    /// List only the runs with this status
    #[arg(long, value_parser = keyword::<runs::Status>(), conflicts_with = "id")]
    status: Option<runs::Status>,
    /// The most runs to list
    #[arg(long, value_name = "COUNT", default_value_t = 20, conflicts_with = "id")]
    limit: u32,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(in crate::cli) struct ReplayFlags {
    /// The number of the past run
    id: u64,
    /// What decides, as for `harness run`
    #[arg(long, value_parser = keyword::<Engine>(), default_value = "rules")]
    engine: Engine,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(in crate::cli) fn run(flags: &RunFlags, installation: Installation) -> Outcome {
    with_engines(installation, |engines| {
        let store = engines.gateway().store();
        let requester = &Proposer::from(&flags.sign_in.person(store)?).for_this_user(store)?;
        let (input, surface) = (&flags.input.join(" "), flags.surface.as_deref());
        let run = engines.run(Order { input, surface, engine: flags.engine, requester })?;
        show(&run, engines.history(), flags.json)?;
        for twin in engines.history().waiting_twins(&run)? {
            tell(format_args!("note: the proposals of run {twin}, of the same input, still wait"));
        }
        Ok(status_of(&run))
    })
}

pub(in crate::cli) fn list(flags: &ListFlags, installation: Installation) -> Outcome {
    let history = History::open(&crate::cli::database::open(installation)?)?;
    if let Some(id) = flags.id {
        let missing = || Failure::new(format!("there is no run {id}"), "see `harness runs`");
        return show(&history.run(id)?.ok_or_else(missing)?, &history, flags.json)
            .map(|()| Status::Success);
    }
    let runs = history.runs(Filter { status: flags.status, ..Filter::default() }, flags.limit)?;
    let with_progress = |run: Run| history.progress(run.id).map(|progress| (run, progress));
    let runs = runs.into_iter().map(with_progress).collect::<Result<Vec<_>, _>>()?;
    if flags.json {
        let object = |(run, progress): &(Run, Progress)| {
            let mut object = json!(run);
            object["plan"] = json!(progress);
            object
        };
        print_json(&json!({ "runs": Vec::from_iter(runs.iter().map(object)) }));
    } else if runs.is_empty() {
        print("no runs; start one with `harness run INPUT`");
    } else {
        let header = ["RUN", "AGE", "INPUT", "ENGINE", "STATUS", "PLAN", "ROOT CAUSE", "COST"];
        print_table(header, runs.iter().map(row));
    }
    Ok(Status::Success)
}

pub(in crate::cli) fn replay(flags: &ReplayFlags, installation: Installation) -> Outcome {
    with_engines(installation, |engines| {
        let requester = Proposer::from(&harness_store::accounts::Person::local());
        let (original, replay) = engines.replay(flags.id, flags.engine, &requester)?;
        let comparison = engines.compare(&original, &replay)?;
        if flags.json {
            print_json(
                &json!({ "original": original, "replay": replay, "comparison": comparison }),
            );
            return Ok(status_of(&replay));
        }
        let names = [format!("run {}", original.id), format!("replay {}", replay.id)];
        print_columns(&Vec::from_iter(comparison.iter().flat_map(|it| compared(it, &names))));
        Ok(status_of(&replay))
    })
}

/// A row for each line of the aspect: once if the runs agree, and else under the name of each.
fn compared(aspect: &Comparison, names: &[String; 2]) -> Vec<[String; 3]> {
    let Comparison { field, original, replay, differs } = aspect;
    let sides = match differs {
        true => vec![(names[0].as_str(), original), (names[1].as_str(), replay)],
        false => vec![("the same", original)],
    };
    let lines =
        sides.into_iter().flat_map(|(name, text)| text.split('\n').map(move |line| (name, line)));
    lines.map(|(name, line)| [*field, name, line].map(str::to_owned)).collect()
}

fn show(run: &Run, history: &History, is_json: bool) -> Result<(), Failure> {
    let trace = history.trace(run.id)?;
    if is_json {
        let mut json = json!(run);
        json["trace"] = json!(trace);
        print_json(&json);
        return Ok(());
    }
    let runs::Outcome { status, cost, duration_ms, model, .. } = &run.outcome;
    let cost = model.as_ref().map(|_| format!(", {cost}")).unwrap_or_default();
    print(format_args!(
        "run {}: {status}, by {} in {duration_ms} ms{cost}",
        run.id,
        one_line(&engine(run))
    ));
    let steps = Vec::from_iter(trace.iter().map(|step| {
        [format!("  {}", step.event.kind()), shorten(&step.event.to_string(), WIDEST_CELL)]
    }));
    if !steps.is_empty() {
        print_columns(&steps);
    }
    print_reply(run);
    for action in run.outcome.actions.iter().filter(|_| run.replay_of.is_none()) {
        let id = action.id.as_deref().unwrap_or_default();
        print(format_args!("harness approve {id}  # {}", action.tool));
    }
    Ok(())
}

fn print_reply(run: &Run) {
    let lines = Vec::from_iter(run.outcome.reply.lines().map(one_line));
    print(format_args!("\n{}\n", lines.join("\n")));
}

fn row((run, progress): &(Run, Progress)) -> [String; 8] {
    let runs::Outcome { status, root_cause, cost, .. } = &run.outcome;
    let replay = run.replay_of.map(|id| format!(" (replay of {id})")).unwrap_or_default();
    [
        format!("{}{replay}", run.id),
        age(run.started),
        shorten(&run.input, 40),
        engine(run),
        status.to_string(),
        progress.to_string(),
        root_cause.clone().unwrap_or_default(),
        cost.to_string(),
    ]
}

fn engine(run: &Run) -> String {
    match (&run.outcome.fallback, &run.outcome.model) {
        (Some(fallback), _) => format!("rules, after {}", fallback.reason),
        (None, Some(model)) => model.clone(),
        (None, None) => run.outcome.engine.to_string(),
    }
}

fn status_of(run: &Run) -> Status {
    if run.outcome.status == runs::Status::Failed { Status::Findings } else { Status::Success }
}

//! `harness backtest`: what a rule, as its sources now have it, would have done in past sessions or commits.

mod commits;
mod example;
mod false_hit;
mod hits;

use harness_adapters::port::Host;
use harness_hook::Installation;
use harness_measure::{Backtest, Calendar, Rulebook, Scope, Source};

use super::project;
use super::report::{Failure, Outcome, Status, counted, tell};
use super::usage::progress::Bar;
use super::usage::window::Window;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// The id of a rule or of a detector
    rule: String,
    #[command(flatten)]
    window: Window,
    /// Judge each of the last N commits against its parent, instead of past sessions
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), conflicts_with_all = ["Window", "false_hit"])]
    commits: Option<u32>,
    /// With `--commits`, run the rule's command or Rust function this once, without `harness trust`
    #[arg(long, requires = "commits")]
    trust: bool,
    /// List this many of the latest hits [default: 20, or all with `--json`]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Mark the hit with this id as wrong, by adding it to the detector's `quiet` examples
    #[arg(long, value_name = "HIT", conflicts_with_all = ["json", "limit"])]
    false_hit: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(flags: &Flags, installation: Installation) -> Outcome {
    let (folder, calendar) = (project::working_folder()?, Calendar::local());
    let root = if flags.commits.is_some() { project::root() } else { project::root_or_nowhere() }?;
    let compilation = project::compile_draft(&root)?;
    let mut rulebook = Rulebook::select(&root, &compilation, &flags.rule)
        .map_err(|refusal| Failure::new(refusal.message, refusal.help))?;
    project::connect(&mut rulebook, &compilation, installation, flags.trust)
        .map_err(project::cannot_connect)?;
    if let Some(count) = flags.commits {
        return commits::run(flags, count, &rulebook, &compilation);
    }
    match &flags.false_hit {
        // Search every date and repository, because the id may come from a listing with another
        // scope.
        Some(id) => {
            let backtest = backtest(&rulebook, Scope::default())?;
            let hit = backtest.hits.iter().find(|hit| hit.id == *id).ok_or_else(|| {
                let help = format!("`harness backtest {}` lists its hits", flags.rule);
                Failure::new(format!("`{}` has no hit `{id}`", flags.rule), help)
            })?;
            false_hit::record(&root, &compilation.catalog, hit)?;
        }
        None => {
            let scope = flags.window.scope(&folder, &calendar)?;
            let backtest = backtest(&rulebook, scope.clone())?;
            hits::Listing { flags, rulebook: &rulebook, backtest, scope, calendar }.show();
        }
    }
    Ok(Status::Success)
}

fn backtest(rulebook: &Rulebook, scope: Scope) -> Result<Backtest<'_>, Failure> {
    let bar = Bar::new();
    let backtest = Backtest::run(&Source::all(&Host), rulebook, scope, &mut |it| bar.draw(it))?;
    drop(bar);
    for (path, cause) in &backtest.unreadable {
        tell(format_args!("warning: cannot read {}: {cause}", path.display()));
    }
    if backtest.failed > 0 {
        let transcripts = counted(backtest.failed, "transcript");
        tell(format_args!("warning: a detector panicked on {transcripts}, so hits may be missing"));
    }
    Ok(backtest)
}

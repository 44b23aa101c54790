//! `harness usage`: scans the transcripts that changed, and reports on the ledger.

mod budgets;
mod export;
mod outputs;
mod page;
pub(super) mod progress;
mod rules;
mod table;
mod tokens;
pub(super) mod window;

use std::path::PathBuf;

use harness_adapters::port::Host;
use harness_core::finding::suggest;
use harness_hook::Installation;
use harness_measure::ledger::Ledger;
use harness_measure::report::{AutonomyCounts, Grouping, RuleResults};
use harness_measure::{Calendar, History, Rulebook, Scope, Source, scan};
use harness_project::state::log;

use self::outputs::{Measured, Outputs};
use self::progress::Bar;
use self::window::Window;
use super::project;
use super::report::{Failure, Outcome, Status, show_if_failing, tell};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Show how well each rule was kept, instead of tokens
    #[arg(long)]
    rules: bool,
    /// List the sessions and turns that broke this rule, or in which this detector fired
    #[arg(long, value_name = "ID", conflicts_with_all = ["by", "stance"])]
    violations: Option<String>,
    /// What to group the rows by. `rule` needs `--rules`, which cannot be grouped by `day`, `model`
    /// or `role` [default: `day`, or `rule` with `--rules`]
    #[arg(long, value_enum)]
    by: Option<By>,
    /// Group by the variants of this one stance
    #[arg(long, value_name = "STANCE")]
    stance: Option<String>,
    #[command(flatten)]
    window: Window,
    /// Print JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    outputs: Outputs,
}

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
enum By {
    Day,
    Repo,
    Model,
    Role,
    Runtime,
    Session,
    Stance,
    Rule,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Table,
    Json,
    Csv,
}

/// What every report is shown with.
struct View {
    by: By,
    format: Format,
    calendar: Calendar,
}

pub(super) fn run(flags: &Flags, installation: Installation) -> Outcome {
    let view = View { by: flags.by()?, format: flags.format(), calendar: Calendar::local() };
    let folder = project::working_folder()?;
    let mut scope = flags.window.scope(&folder, &view.calendar)?;
    let root = project::root_or_nowhere()?;
    let (sources, compilation) = Source::all_while(&Host, || project::compile(&root, None));
    let compilation = compilation?;
    let output = flags.outputs.choose(&root, &mut scope)?;
    let is_about_rules = flags.rules || flags.violations.is_some() || output.is_some();
    // A rule that does not parse would be missing from the report. Tokens do not depend on it.
    if is_about_rules {
        show_if_failing(&root, &compilation.findings)?;
    }
    if let Some(axis) =
        flags.stance.as_ref().filter(|axis| compilation.catalog.stance(axis).is_none())
    {
        let known = compilation.catalog.stances.iter().map(|stance| stance.id());
        return Err(Failure::new(format!("unknown stance `{axis}`"), suggest(axis, known)));
    }

    let mut rulebook = Rulebook::of(&root, &compilation);
    let error = project::connect(&mut rulebook, &compilation, installation, false).err();
    let (ledger, unread) = refresh(&sources, &rulebook, &scope)?;
    let history = History::load(&ledger, scope)?;
    let grouping = view.by.grouping(flags.stance.clone());
    if !is_about_rules {
        tokens::show(&view, &history, &grouping.unwrap_or(Grouping::Day), &sources, &unread)?;
        return Ok(Status::Success);
    }
    let results = RuleResults::load(&ledger, &history, &rulebook)?;
    if let Some(output) = output {
        let (folder, compilation, history, results) = (&*folder, &compilation, &history, &results);
        let unreadable_files = unread.len();
        let measured = Measured { folder, compilation, history, results, unreadable_files };
        return output.produce(&view, measured).map(|()| Status::Success);
    }
    match &flags.violations {
        Some(id) => rules::list_violations(&view, &rulebook, &results, id)?,
        None => {
            let autonomy = AutonomyCounts::of(&log::entries()?, &history.scope);
            rules::show(&view, &history, &results, &autonomy, grouping.as_ref(), error.as_ref());
        }
    }
    Ok(Status::Success)
}

/// The charts and tables of `--html --days`, for the console. A rule with a mistake is left out, and named.
#[cfg(feature = "tools")]
pub(super) fn report(
    days: u32,
    installation: Installation,
) -> Result<harness_tools::console::Usage, Failure> {
    use harness_measure::{Page, Prices, repository_of};
    use harness_tools::console::Usage;

    let (folder, calendar) = (project::working_folder()?, &Calendar::local());
    let (repository, since) = (repository_of(&folder), calendar.start_of_last(days));
    let scope = Scope { repository, since, until: None };
    let root = project::root_or_nowhere()?;
    let mistakes = |findings: &harness_core::finding::Findings| {
        Vec::from_iter(findings.iter().filter(|it| it.is_error()).map(ToString::to_string))
    };
    let compilation = match project::try_compile(&root, None) {
        Ok(compilation) => compilation,
        Err(findings) => return Ok(Usage { html: String::new(), mistakes: mistakes(&findings) }),
    };
    let mut rulebook = Rulebook::of(&root, &compilation);
    // The page lists a rule whose function did not run as not measured.
    let _ = project::connect(&mut rulebook, &compilation, installation, false);
    let (ledger, unread) = refresh(&Source::all(&Host), &rulebook, &scope)?;
    let history = &History::load(&ledger, scope)?;
    let results = &RuleResults::load(&ledger, history, &rulebook)?;
    let prices = &Prices::load()?;
    let page =
        Page { heading: "", history, results, prices, calendar, unreadable_files: unread.len() };
    Ok(Usage { html: page.report(), mistakes: mistakes(&compilation.findings) })
}

/// The user's ledger, brought up to date, and the files that could not be read.
pub(super) fn refresh(
    sources: &[Source],
    rulebook: &Rulebook,
    scope: &Scope,
) -> Result<(Ledger, Vec<PathBuf>), Failure> {
    let (mut ledger, bar) = (Ledger::open()?, Bar::new());
    ledger.absorb_hook_records()?;
    let scanned = scan(&mut ledger, sources, rulebook, scope, &mut |progress| bar.draw(progress));
    drop(bar);
    let unreadable = scanned?.unreadable;
    for (path, cause) in &unreadable {
        tell(format_args!("warning: cannot read {}: {cause}", path.display()));
    }
    Ok((ledger, unreadable.into_iter().map(|(path, _)| path).collect()))
}

impl Flags {
    fn by(&self) -> Result<By, Failure> {
        let default = if self.rules { By::Rule } else { By::Day };
        let by = self.by.unwrap_or(if self.stance.is_some() { By::Stance } else { default });
        let (message, help) = match by {
            _ if self.stance.is_some() && by != By::Stance => {
                ("`--stance` goes with `--by stance`", "leave out one of the two")
            }
            By::Rule if !self.rules => ("tokens cannot be split by rule", "add `--rules`"),
            By::Day | By::Model | By::Role if self.rules => (
                "rules are measured over whole sessions",
                "use `--by rule`, `repo`, `runtime`, `session` or `stance`",
            ),
            _ => return Ok(by),
        };
        Err(Failure::new(message, help))
    }

    fn format(&self) -> Format {
        match (self.json, self.csv) {
            (true, _) => Format::Json,
            (_, true) => Format::Csv,
            _ => Format::Table,
        }
    }
}

impl By {
    fn grouping(self, axis: Option<String>) -> Option<Grouping> {
        Some(match self {
            By::Day => Grouping::Day,
            By::Repo => Grouping::Repository,
            By::Model => Grouping::Model,
            By::Role => Grouping::Role,
            By::Runtime => Grouping::Runtime,
            By::Session => Grouping::Session,
            By::Stance => Grouping::Stance(axis),
            By::Rule => return None,
        })
    }

    fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

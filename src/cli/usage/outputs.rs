//! The flags for outputs other than a table: the page, budgets and the export.

use std::path::{Path, PathBuf};

use harness_core::compile::Compilation;
use harness_measure::export::Target;
use harness_measure::report::RuleResults;
use harness_measure::{History, Page, Prices, Scope};

use super::budgets::Budgets;
use super::{Format, View, export, page};
use crate::cli::project;
use crate::cli::report::Failure;

const OTHER_REPORTS: [&str; 4] = ["rules", "violations", "by", "stance"];

#[derive(clap::Args)]
pub(super) struct Outputs {
    /// Write one self-contained page with charts, to `harness-usage.html` if no file is given. `-`
    /// is standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = page::DEFAULT_FILE)]
    #[arg(group = "output", conflicts_with_all = OTHER_REPORTS, conflicts_with_all = ["json", "csv"])]
    html: Option<PathBuf>,
    /// Show what each role's runs use, and suggest budgets from their 75th percentile
    #[arg(long, group = "output", conflicts_with_all = OTHER_REPORTS)]
    budgets: bool,
    /// With `--budgets`, write the suggested budgets to the project's `cost` stance
    #[arg(long, requires = "budgets", conflicts_with_all = OTHER_REPORTS)]
    #[arg(conflicts_with_all = ["json", "csv", "html", "export"])]
    write: bool,
    /// Send totals over every date to an OTLP/HTTP receiver. Without a URL, use `export.endpoint`
    /// in your own harness.toml
    #[arg(long, value_name = "URL", group = "output", conflicts_with_all = OTHER_REPORTS)]
    #[arg(conflicts_with_all = ["json", "csv", "days", "since", "until"])]
    export: Option<Option<String>>,
    /// With `--export`, print the request and send nothing
    #[arg(long, requires = "export", conflicts_with_all = OTHER_REPORTS)]
    #[arg(conflicts_with_all = ["json", "csv", "days", "since", "until", "html", "budgets"])]
    dry_run: bool,
}

/// The chosen output. Its arguments are validated before the slow scan starts.
pub(super) enum Output {
    Page(PathBuf),
    Budgets,
    /// Budgets, written to the project at this root.
    Seeds(PathBuf),
    Export(Target),
    Preview(Option<Target>),
}

/// A scan's results, and the project that they are for.
pub(super) struct Measured<'a> {
    pub(super) folder: &'a Path,
    pub(super) compilation: &'a Compilation,
    pub(super) history: &'a History,
    pub(super) results: &'a RuleResults<'a>,
    pub(super) unreadable_files: usize,
}

impl Outputs {
    /// The use that was asked for, if any. An export widens `scope` to every date.
    pub(super) fn choose(&self, root: &Path, scope: &mut Scope) -> Result<Option<Output>, Failure> {
        Ok(Some(match (&self.html, &self.export) {
            (Some(file), _) => Output::Page(file.clone()),
            (_, Some(endpoint)) => {
                scope.since = None;
                match export::target(endpoint.as_deref(), root)? {
                    target if self.dry_run => Output::Preview(target),
                    target => Output::Export(target.ok_or_else(export::nowhere_to_send)?),
                }
            }
            _ if self.write => Output::Seeds(project::root()?),
            _ if self.budgets => Output::Budgets,
            _ => return Ok(None),
        }))
    }
}

impl Output {
    pub(super) fn produce(&self, view: &View, measured: Measured) -> Result<(), Failure> {
        let Measured { folder, compilation, history, results, unreadable_files } = measured;
        let prices = || Prices::load().map_err(Failure::from);
        let metrics = || export::gather(history, results, &prices()?, folder);
        match self {
            Output::Page(file) => {
                let (heading, prices) = (view.heading(&history.scope), &prices()?);
                let (heading, calendar) = (heading.trim_end(), &view.calendar);
                let page = Page { heading, history, results, prices, calendar, unreadable_files };
                page::write(&page, file)?;
            }
            Output::Budgets | Output::Seeds(_) => {
                let budgets = Budgets::of(history, compilation);
                budgets.show(view, history);
                if let Output::Seeds(root) = self {
                    budgets.write(root, compilation)?;
                } else if view.format == Format::Table {
                    budgets.print_seeds();
                }
            }
            Output::Export(target) => export::send(&metrics()?, target)?,
            Output::Preview(target) => export::preview(&metrics()?, target.as_ref()),
        }
        Ok(())
    }
}

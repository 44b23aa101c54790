//! Which dates and repositories a report covers, and how it says so.

use std::path::Path;

use harness_measure::{Calendar, Scope, repository_of};
use serde_json::{Value as Json, json};

use super::View;
use crate::cli::report::Failure;

const DEFAULT_DAYS: u32 = 30;

#[derive(clap::Args)]
pub(in crate::cli) struct Window {
    /// Cover every date and repository, instead of this repository's last 30 days
    #[arg(long)]
    all: bool,
    /// Cover this many days, up to today
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=36_500), conflicts_with_all = ["since", "until"])]
    days: Option<u32>,
    /// Cover this date and later ones
    #[arg(long, value_name = "YYYY-MM-DD")]
    since: Option<String>,
    /// Cover this date and earlier ones
    #[arg(long, value_name = "YYYY-MM-DD")]
    until: Option<String>,
}

impl Window {
    /// Outside any repository or project, every repository is covered.
    pub(in crate::cli) fn scope(
        &self,
        folder: &Path,
        calendar: &Calendar,
    ) -> Result<Scope, Failure> {
        let day = |date: &String| {
            let help = "write it as in `2026-03-09`";
            calendar.parse(date).ok_or_else(|| Failure::new(format!("`{date}` is no date"), help))
        };
        let since = self.since.as_ref().map(day).transpose()?.map(|day| day.start);
        let until = self.until.as_ref().map(day).transpose()?.map(|day| day.end);
        let days = self.days.or((!self.all && until.is_none()).then_some(DEFAULT_DAYS));
        Ok(Scope {
            repository: repository_of(folder).filter(|_| !self.all),
            since: since.or_else(|| calendar.start_of_last(days?)),
            until,
        })
    }
}

impl View {
    pub(super) fn heading(&self, scope: &Scope) -> String {
        heading(scope, &self.calendar)
    }

    pub(super) fn with_scope(&self, scope: &Scope, mut report: Json) -> Json {
        report["by"] = json!(self.by.word());
        with_scope(scope, &self.calendar, report)
    }
}

/// The line above a table.
pub(in crate::cli) fn heading(scope: &Scope, calendar: &Calendar) -> String {
    let place = scope.repository.as_ref().map(|folder| folder.display().to_string());
    let dates = match dates(scope, calendar) {
        [Some(first), Some(last)] => format!("{first} to {last}"),
        [Some(first), None] => format!("since {first}"),
        [None, Some(last)] => format!("until {last}"),
        [None, None] => "every date".to_owned(),
    };
    format!("{}, {dates} ({})\n", place.as_deref().unwrap_or("every repository"), calendar.name())
}

/// A report's object, with the fields that say what it covers.
pub(in crate::cli) fn with_scope(scope: &Scope, calendar: &Calendar, mut report: Json) -> Json {
    let [since, until] = dates(scope, calendar);
    report["repository"] = json!(scope.repository.as_ref().map(|folder| folder.to_string_lossy()));
    report["since"] = json!(since);
    report["until"] = json!(until);
    report["time_zone"] = json!(calendar.name());
    report
}

fn dates(scope: &Scope, calendar: &Calendar) -> [Option<String>; 2] {
    [scope.since, scope.until.map(|end| end - 1)].map(|time| calendar.date(time?))
}

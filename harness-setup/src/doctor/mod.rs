//! Finds out whether the rules reach a session in one folder, and are enforced there.
//!
//! It reads the runtimes' files and runs our own hook. It runs no client, repairs nothing, and
//! leaves no approval, session or log line behind.

mod binary;
mod exercise;
mod files;
mod hooks;
mod includes;
mod loading;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use harness_adapters::port::setup::Level;
use harness_core::compile::{Compilation, Request, compile};
use harness_core::install::OnConflict;
use harness_core::model::Config;
use harness_core::registry::Function;
use harness_core::source::SourceFile;
use harness_project::{is_the_users, nearest_root, state};
use serde::Serialize;

pub use self::includes::Include;
use crate::user::{Install, Synced};

/// What was found.
#[derive(Debug, Default)]
pub struct Report {
    /// Each hook that should be there, or is.
    pub hooks: Vec<Hook>,
    /// Each git repository that primitives come from.
    pub includes: Vec<Include>,
    /// What is wrong, worst first.
    pub problems: Vec<Problem>,
}

/// The status of one runtime's hook at one level.
#[derive(Debug, Serialize)]
pub struct Hook {
    /// The runtime's id.
    pub runtime: String,
    /// Whose registration it is.
    pub level: Level,
    /// The file that holds it.
    pub file: Option<PathBuf>,
    /// Whether the runtime's file has it.
    pub registered: bool,
    /// Whether the user has given the runtime the consent that it asks for; `None` if that cannot be read.
    pub trusted: Option<bool>,
    /// Whether its line passed a harmless call and denied a forbidden one; `None` if it was not run.
    pub answers: Option<bool>,
    /// Whether the runtime would run it, and it works.
    pub active: bool,
}

/// Something that is wrong.
#[derive(Debug, PartialEq, Serialize)]
pub struct Problem {
    /// Its kind.
    pub check: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: String,
}

/// How much a [`Problem`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Rules are not enforced, or do not reach the model once and whole.
    Broken,
    /// Worth knowing.
    Warning,
}

struct Subject<'a> {
    folder: &'a Path,
    stock: &'a [SourceFile],
    /// The Rust functions of this binary.
    functions: &'a [Function],
    project: Option<(PathBuf, Compilation)>,
    user: Option<(Install, Synced)>,
}

/// Examines the user's install, and the project that `folder` lies in.
pub fn examine(folder: &Path, stock: &[SourceFile], functions: &[Function]) -> Report {
    let mut report = Report::default();
    if let Err(error) = state::check_writable() {
        report.broken_by("state", &error);
    }
    let install = Install::open().inspect_err(|error| report.broken_by("state", error));
    let user = install.ok().filter(Install::exists).map(|install| {
        let synced = install.plan_sync(stock, OnConflict::Keep);
        (install, synced)
    });
    let named = folder.ancestors().find(|it| it.join(Config::FILE).is_file() && !is_the_users(it));
    // With nothing else in force, a file with mistakes is most likely a project that is being set up.
    let root = nearest_root(folder, stock).or(named.filter(|_| user.is_none()).map(Path::to_owned));
    if let Some(named) = named.filter(|it| Some(*it) != root.as_deref()) {
        let message = format!(
            "the hook passes over {}, which has mistakes and was never generated from",
            named.join(Config::FILE).display()
        );
        let fix = "if it is not another tool's, run `harness lint` there";
        report.warn("configuration", message, fix);
    }
    let project = root.as_deref().and_then(|root| {
        let compiled = compile(Request { root, stock, packs: None, plan: Some(OnConflict::Keep) });
        let compiled = compiled.inspect_err(|finding| report.finding("configuration", finding));
        Some((root.to_owned(), compiled.ok()?))
    });
    if root.is_none() && user.is_none() && report.problems.is_empty() {
        let fix = "run `harness sync` for every project of yours, or `harness init` for this one";
        report.broken("not-installed", "there is no project here, and no user-level install", fix);
    }
    if user.as_ref().is_some_and(|(_, synced)| synced.runtimes.is_empty()) {
        let message = "the user-level install serves no runtime, as none has a home folder";
        let fix = "start a runtime once, then run `harness sync`";
        report.warn("not-installed", message, fix);
    }
    let subject = Subject { folder, stock, functions, project, user };
    binary::check(&subject, &mut report);
    files::check(&subject, &mut report);
    hooks::check(&subject, &mut report);
    loading::check(&subject, &mut report);
    report.includes = includes::of(&subject);
    report.problems.sort_by_key(|problem| problem.severity);
    report
}

impl Subject<'_> {
    /// The project's root; outside one, the folder itself.
    fn root(&self) -> &Path {
        self.project.as_ref().map_or(self.folder, |(root, _)| root)
    }

    /// The runtimes that are served at `level`.
    fn runtimes_at(&self, level: Level) -> &[harness_core::render::Runtime] {
        match level {
            Level::User => self.user.as_ref().map_or(&[], |(_, synced)| &synced.runtimes),
            Level::Project => self.project.as_ref().map_or(&[], |(_, it)| &it.runtimes),
        }
    }

    /// The ids of the runtimes that are served at either level.
    fn runtimes(&self) -> BTreeSet<&str> {
        let runtimes =
            [Level::User, Level::Project].into_iter().flat_map(|it| self.runtimes_at(it));
        runtimes.map(|runtime| runtime.name.as_str()).collect()
    }
}

impl Report {
    /// Whether nothing is broken.
    pub fn is_healthy(&self) -> bool {
        self.problems.iter().all(|problem| problem.severity != Severity::Broken)
    }

    fn add(
        &mut self,
        severity: Severity,
        check: &'static str,
        message: impl ToString,
        fix: impl ToString,
    ) {
        let problem =
            Problem { check, severity, message: message.to_string(), fix: fix.to_string() };
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    fn broken(&mut self, check: &'static str, message: impl ToString, fix: impl ToString) {
        self.add(Severity::Broken, check, message, fix);
    }

    fn warn(&mut self, check: &'static str, message: impl ToString, fix: impl ToString) {
        self.add(Severity::Warning, check, message, fix);
    }

    fn finding(&mut self, check: &'static str, finding: &harness_core::finding::Finding) {
        self.broken(check, format_args!("{}: {}", finding.span, finding.message), &finding.help);
    }

    /// Reports an error whose text ends with `; help: ` and its fix.
    fn broken_by(&mut self, check: &'static str, error: &dyn std::fmt::Display) {
        let text = error.to_string();
        let (message, fix) = text.split_once("; help: ").unwrap_or((&text, "reinstall `harness`"));
        self.broken(check, message, fix);
    }
}

//! Grades a shell line by how hard it is to undo.
//!
//! Each command is graded alone, by the project's [`Entry`] for it or else by the stock knowledge
//! in `data/`, and the line takes the highest grade. Grading runs nothing, and asks the disk only
//! which folders belong to the repository. It gives grade 0 only to what it can prove read-only.

mod checks;
mod databases;
mod entry;
mod files;
mod filters;
mod frameworks;
mod git;
mod http;
mod interpreters;
mod irreplaceable;
mod pattern;
mod place;
mod reason;
mod secrets;
mod sql;
mod stock;
#[cfg(test)]
mod tests;
mod tokens;
mod variables;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use harness_core::shell::internal::{Location, Overwrite};
use harness_core::shell::{Command, Gap, Script};

pub use self::entry::Entry;
pub use self::place::Place;

/// How many of a line's Python, `awk` or other programs may hand text to a shell.
const MAX_EMBEDDED_SCRIPTS: usize = 16;

/// How hard a command is to undo.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Grade {
    /// Proved to change nothing.
    ReadOnly = 0,
    /// Writes locally, or is unknown.
    Local = 1,
    /// Others can see it, but it can be undone.
    Shared = 2,
    /// Cannot be undone.
    Irreversible = 3,
}

impl Grade {
    /// The grade as a number from 0 to 3.
    pub fn number(self) -> u8 {
        self as u8
    }

    /// The grade with that number, if there is one.
    pub(crate) fn from_number(number: u8) -> Option<Grade> {
        let grades = [Grade::ReadOnly, Grade::Local, Grade::Shared, Grade::Irreversible];
        grades.get(usize::from(number)).copied()
    }
}

/// A line's grade, and what in the line earned it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verdict {
    /// The highest grade of any part of the line.
    pub grade: Grade,
    /// That part and its consequence, in one short line.
    pub reason: String,
    /// That part's program, unless it is a redirect, a variable or unreadable text.
    pub program: Option<String>,
}

/// One command of a line, for a caller that goes on to look at the files.
#[derive(Debug)]
pub(crate) struct Part<'a> {
    pub(crate) command: &'a Command,
    /// Its grade by the stock knowledge.
    pub(crate) grade: Grade,
    /// Whether an [`Entry`] vouches for it with a grade of 0 or 1.
    pub(crate) is_excepted: bool,
    /// What it deletes in a working tree or a temporary directory, which the text lets pass.
    pub(crate) deletions: Vec<Deletion>,
}

/// A path or a glob that a command deletes.
#[derive(Debug)]
pub(crate) struct Deletion {
    pub(crate) location: Location,
    /// Whether a folder there goes too.
    pub(crate) is_recursive: bool,
}

/// Grades lines. The default has the stock knowledge alone.
///
/// ```
/// use harness_core::shell::Script;
/// use harness_hook::grade::{Grade, Grader, Place};
///
/// let script = Script::parse("cargo test && git push -f origin main");
/// let verdict = Grader::default().grade(&script, &Place::default());
/// assert_eq!(verdict.grade, Grade::Irreversible);
/// assert_eq!(verdict.reason, "`git push origin main -f` overwrites remote history");
/// ```
#[derive(Debug, Clone, Default)]
pub struct Grader {
    entries: Vec<Entry>,
}

impl Grader {
    /// A grader in which `entries` take precedence over the stock knowledge.
    pub(crate) fn with_entries(entries: Vec<Entry>) -> Grader {
        Grader { entries }
    }

    /// Grades `script` as if it started at `place`. A script past a limit is irreversible.
    pub fn grade(&self, script: &Script, place: &Place) -> Verdict {
        self.grade_sparing(script, place, &[])
    }

    /// As [`Grader::grade`], where the commands at the `spared` positions are known to lose no work.
    pub(crate) fn grade_sparing(
        &self,
        script: &Script,
        place: &Place,
        spared: &[usize],
    ) -> Verdict {
        let read = self.grade_what_was_read(script, place, spared);
        self.grade_gap(script, place).filter(|unread| unread.grade > read.grade).unwrap_or(read)
    }

    /// Each of the script's commands, in order.
    pub(crate) fn parts<'a>(&self, script: &'a Script, place: &Place) -> Vec<Part<'a>> {
        let tally = Tally::new();
        self.each_case(script, place, &tally, |_, command, case| {
            let entry = entry::finding(&self.entries, case);
            let is_excepted = entry.is_some_and(|finding| finding.grade <= Grade::Local);
            let grade = stock::finding(case).grade;
            Part { command, grade, is_excepted, deletions: tally.deletions.take() }
        })
    }

    /// Text with a syntax error is graded by what its words might run, and is never read-only.
    fn grade_gap(&self, script: &Script, place: &Place) -> Option<Verdict> {
        let unread = format!("the line cannot be checked because {}", script.gap()?);
        let guess = Script::parse(script.guess());
        if script.gap().into_iter().chain(guess.gap()).any(Gap::is_limit) {
            return Some(verdict(
                Grade::Irreversible,
                format!("{unread}; correct it or split it up"),
            ));
        }
        Some(match self.grade_what_was_read(&guess, place, &[]) {
            Verdict { grade: Grade::ReadOnly | Grade::Local, .. } => verdict(Grade::Local, unread),
            Verdict { grade, reason, .. } => {
                verdict(grade, format!("{unread}, and in it {reason}"))
            }
        })
    }

    fn grade_what_was_read(&self, script: &Script, place: &Place, spared: &[usize]) -> Verdict {
        let of_commands = self.worst_command(script, place, &Tally::new(), spared);
        let of_commands = of_commands.map(|(command, finding)| Verdict {
            grade: finding.grade,
            reason: reason::of_command(command, &finding, script),
            program: Some(reason::clipped(command.program(), reason::MAX_WORD)),
        });
        let parts = [of_commands, of_redirects(script, place), of_variables(script)];
        first_highest(parts.into_iter().flatten(), |verdict| verdict.grade)
            .unwrap_or_else(|| verdict(Grade::ReadOnly, "the line runs nothing".to_owned()))
    }

    fn worst_command<'a>(
        &self,
        script: &'a Script,
        place: &Place,
        tally: &Tally,
        spared: &[usize],
    ) -> Option<(&'a Command, Finding)> {
        let findings = self.each_case(script, place, tally, |position, command, case| {
            let stock = || match spared.contains(&position) {
                true => Finding::new(Grade::Local, "changes files, and loses nobody else's work"),
                false => stock::finding(case),
            };
            (command, entry::finding(&self.entries, case).unwrap_or_else(stock))
        });
        first_highest(findings.into_iter(), |(_, finding)| (finding.grade, finding.is_specific))
    }

    /// What `judge` makes of each command, given its position too.
    fn each_case<'a, T>(
        &self,
        script: &'a Script,
        place: &Place,
        tally: &Tally,
        judge: impl Fn(usize, &'a Command, &Case<'_>) -> T,
    ) -> Vec<T> {
        // The paths of another machine say nothing about this one's.
        let elsewhere = Place::default();
        let line_adds_worktree = script.commands().iter().any(git::adds_worktree);
        Vec::from_iter(script.commands().iter().enumerate().map(|(position, command)| {
            let place = if command.details().is_remote { &elsewhere } else { place };
            let case = Case { command, place, grader: self, tally, line_adds_worktree };
            judge(position, command, &case)
        }))
    }
}

/// What is kept over a whole line, the shell text inside its programs included.
struct Tally {
    /// Counts down from [`MAX_EMBEDDED_SCRIPTS`].
    embedded_scripts_left: Cell<usize>,
    deletions: RefCell<Vec<Deletion>>,
}

impl Tally {
    fn new() -> Tally {
        let embedded_scripts_left = Cell::new(MAX_EMBEDDED_SCRIPTS);
        Tally { embedded_scripts_left, deletions: RefCell::default() }
    }
}

/// One command under judgement.
struct Case<'a> {
    command: &'a Command,
    place: &'a Place,
    grader: &'a Grader,
    tally: &'a Tally,
    /// The place does not know of that worktree yet, and may take it for a scratch repository.
    line_adds_worktree: bool,
}

/// What one command does.
#[derive(Debug, Clone)]
struct Finding {
    grade: Grade,
    /// A predicate that follows the command in a sentence: "overwrites remote history".
    consequence: Cow<'static, str>,
    /// It says more than the grade does, so it makes the better reason among equals.
    is_specific: bool,
    /// The line of stock knowledge that decided it, if one did. The reason keeps the words it names.
    line: &'static str,
}

impl Finding {
    fn new(grade: Grade, consequence: impl Into<Cow<'static, str>>) -> Finding {
        Finding { grade, consequence: consequence.into(), is_specific: true, line: "" }
    }

    fn plain(grade: Grade) -> Finding {
        let consequence = match grade {
            Grade::ReadOnly => "only reads",
            Grade::Local => "is not proved read-only",
            Grade::Shared => "changes something that others can see",
            Grade::Irreversible => "cannot be undone",
        };
        Finding { is_specific: false, ..Finding::new(grade, consequence) }
    }
}

fn of_redirects(script: &Script, place: &Place) -> Option<Verdict> {
    let disks = script.redirects().iter().filter(|target| irreplaceable::is_disk(target, place));
    let overwritten = script.overwrites().iter().filter_map(|Overwrite { location, is_empty }| {
        Some((location, irreplaceable::describe(location, *is_empty, place)?))
    });
    if let Some((target, what)) = disks.map(|disk| (disk, "a disk")).chain(overwritten).next() {
        let reason = format!("a redirect overwrites `{}`, {what}", reason::of_location(target));
        return Some(verdict(Grade::Irreversible, reason));
    }
    let target = reason::of_location(script.redirects().first()?);
    Some(verdict(Grade::Local, format!("a redirect writes `{target}`")))
}

fn of_variables(script: &Script) -> Option<Verdict> {
    let name = script.variables().iter().find(|name| variables::changes_what_runs(name))?;
    let name = reason::clipped(name, reason::MAX_WORD);
    Some(verdict(Grade::Local, format!("setting `{name}` can change what runs")))
}

fn verdict(grade: Grade, reason: String) -> Verdict {
    Verdict { grade, reason, program: None }
}

/// Unlike `max_by_key`, keeps the first among equals.
fn first_highest<T, K: Ord>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Option<T> {
    items.reduce(|highest, item| if key(&item) > key(&highest) { item } else { highest })
}

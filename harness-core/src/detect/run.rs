//! `run`: a rule that the team's own linter or formatter judges. The caller runs it, and this reads what it says.

use std::collections::HashMap;

use super::breach::Breach;
use super::files::breach_at;
use super::pattern::Globs;
use super::view::Surroundings;
use crate::change::{Change, Content, FileChange, FileInChange, Opacity, Side};
use crate::document::{Node, Table};
use crate::event::path::{is_outside, matches_glob};
use crate::finding::Findings;

const DEFAULT_SECONDS: u64 = 60;
/// A stop must end within the time for which the hook is registered.
const MOST_SECONDS: u64 = 240;
/// How many of its last lines show why a command failed.
const SHOWN_LINES: usize = 20;

/// A command that judges files.
#[derive(Debug, Clone)]
pub struct Linter {
    /// Shell text, run at the project's root.
    pub command: String,
    /// How many seconds it may take.
    pub seconds: u64,
    /// Whether the changed files are appended to it.
    pub takes_files: bool,
    path: Option<Globs>,
}

/// What came of running a [`Linter`].
#[derive(Debug, Clone, Default)]
pub struct Report {
    /// Whether it ended with status 0.
    pub has_succeeded: bool,
    /// All that it printed, with paths relative to the project.
    pub output: String,
    /// The files that it changed, and what they now hold.
    pub rewritten: Vec<(String, Content)>,
    /// Whether changing a file is a repair, as in the hook, and not a sign that the file was wrong.
    pub may_rewrite: bool,
}

impl Linter {
    pub(super) fn read(node: &Node, findings: &mut Findings) -> Option<Linter> {
        let mut table = Table::open(node, &["command", "path", "timeout", "files"], findings);
        let seconds = table.optional("timeout", |node| {
            let help = format!("use 1 to {MOST_SECONDS} seconds");
            let seconds = Some(node.count()? as u64).filter(|it| (1..=MOST_SECONDS).contains(it));
            seconds.ok_or_else(|| node.invalid("this timeout is out of range", help))
        });
        let path = table.optional("path", Globs::read_paths);
        let takes_files = table.optional("files", Node::boolean).unwrap_or(true);
        let command = table.required("command", Node::spanned)?.text.trim().to_owned();
        Some(Linter { command, seconds: seconds.unwrap_or(DEFAULT_SECONDS), takes_files, path })
    }

    /// Whether the command is to be run on this file.
    pub fn concerns(&self, file: &FileChange) -> bool {
        let is_plain_file = matches!(
            file.after(),
            Content::Text(_) | Content::Opaque(Opacity::Binary | Opacity::Huge)
        );
        is_plain_file
            && !file.is_undone()
            && !is_outside(file.path())
            && self
                .path
                .as_ref()
                .is_none_or(|it| it.matches_by(|glob| matches_glob(glob, file.path())))
    }

    /// Where `change` breaks the rule `rule`; `None` if the command did not run.
    pub(super) fn breaches(
        &self,
        rule: &str,
        change: &Change,
        asked: &Surroundings,
    ) -> Option<Vec<Breach>> {
        let change = change.narrowed(|file| self.concerns(file));
        let paths = Vec::from_iter(change.files().map(FileChange::path));
        let report = (!paths.is_empty()).then(|| (asked.lint)(self, &paths))??;
        let rewritten = report.rewritten.iter().filter(|_| !report.may_rewrite);
        let mut breaches = Vec::from_iter(rewritten.map(|(path, _)| Breach {
            message: Some(format!("`{}` rewrites this file", self.command)),
            ..Breach::in_file(path)
        }));
        if !report.has_succeeded {
            breaches.extend(self.complaints(rule, &as_left_by(&report, &change), &report.output));
        }
        Some(breaches)
    }

    /// The complaints about new lines, or else the whole failure if it names no line at all.
    fn complaints(&self, rule: &str, change: &Change, output: &str) -> Vec<Breach> {
        let files = HashMap::<_, _>::from_iter(change.each().map(|it| (it.path(), it)));
        let mut new_lines = HashMap::new();
        let (mut breaches, mut names_a_line, mut previous) = (Vec::new(), false, "");
        for line in output.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let mut places = places(line).peekable();
            names_a_line |= places.peek().is_some()
                && self::places(line)
                    .any(|(path, ..)| files.keys().any(|it| is_same_kind(it, path)));
            let found = places
                .find_map(|(path, number, rest)| Some((self.file(&files, path)?, number, rest)));
            if let Some((changed, number, rest)) = found {
                names_a_line = true;
                let file = changed.file();
                let new = new_lines.entry(file.path()).or_insert_with(|| changed.new_lines());
                // Some tools put the place on a line of its own, under the message.
                let message = Some(if rest.is_empty() { previous } else { rest }.to_owned());
                if file.texts().is_none() {
                    breaches.push(Breach {
                        line: Some(number),
                        message,
                        ..Breach::in_file(file.path())
                    });
                } else if new.binary_search(&number).is_ok() && !file.waives(rule, Some(number - 1))
                {
                    breaches.push(Breach { message, ..breach_at(file, Side::After, number - 1) });
                }
            }
            previous = line;
        }
        if !names_a_line {
            let lines = Vec::from_iter(output.trim_end().lines());
            let last = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
            let message = format!("`{}` failed\n{last}", self.command).trim_end().to_owned();
            let mut named =
                change.files().filter(|it| files.len() == 1 || output.contains(it.path()));
            let path = named.next().map_or("", FileChange::path);
            breaches.push(Breach { message: Some(message), ..Breach::in_file(path) });
        }
        breaches
    }

    /// A command that finds its own files may print their paths from a folder of its own.
    fn file<'a>(
        &self,
        files: &HashMap<&str, FileInChange<'a>>,
        path: &str,
    ) -> Option<FileInChange<'a>> {
        let from_below = || {
            let ends_so = |it: &&FileInChange| {
                it.path().strip_suffix(path).is_some_and(|it| it.ends_with('/'))
            };
            files.values().filter(ends_so).min_by_key(|it| it.path())
        };
        files
            .get(path)
            .or_else(|| (!self.takes_files && !path.contains(' ')).then(from_below)?)
            .copied()
    }
}

/// The line numbers in a report are those of the files as the command left them.
fn as_left_by(report: &Report, change: &Change) -> Change {
    let rewritten = report.rewritten.iter();
    let rewritten =
        rewritten.map(|(path, now)| FileChange::new(path, Content::Unknown, now.clone()));
    let kept =
        change.files().filter(|it| report.rewritten.iter().all(|(path, _)| path != it.path()));
    change.then(&kept.cloned().chain(rewritten).collect())
}

/// Each way to read `path:line` or `path(line,` in a line of output, with the words that follow. A path may hold spaces.
fn places(line: &str) -> impl Iterator<Item = (&str, usize, &str)> {
    const LONGEST_PLACE: usize = 1024;
    let marks = line.match_indices([':', '(']).take_while(|(at, _)| *at < LONGEST_PLACE);
    let numbered = marks.filter_map(|(at, _)| {
        let after = &line[at + 1..];
        let number = after.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()?;
        let rest = after.trim_start_matches(|it: char| it.is_ascii_digit() || ":,)".contains(it));
        Some((&line[..at], number, rest.trim()))
    });
    numbered.flat_map(|(before, number, rest)| {
        let starts =
            before.match_indices([' ', '\t', '"', '\'', '`', '=', '(']).map(|(at, _)| at + 1);
        [0].into_iter()
            .chain(starts)
            .map(move |start| (before[start..].trim_start_matches("./"), number, rest))
    })
}

/// Whether `named` is a file of the project like `changed`, and not the tool's settings or its own source.
fn is_same_kind(changed: &str, named: &str) -> bool {
    let extension = |path| str::rsplit_once(path, '.').map(|(_, extension)| extension);
    extension(changed).is_some_and(|it| extension(named) == Some(it))
        && !named.contains([' ', '"'])
        && !is_outside(named)
}

//! Deletion that `find` drives. The same search is run with `-print` in place of its action.

use std::path::PathBuf;
use std::process::Command as Program;

use harness_core::shell::Command;
use harness_core::shell::internal::Value;
use harness_core::text::is_listed;
use harness_project::git::path_from;
use harness_project::paths::canonical;
use harness_project::supervision;

use super::paths;
use super::repository::{Repository, deadline};
use crate::grade::{Part, Place};

/// The only words that the search is run with, so that it can neither write nor start a program.
const TESTS: &str = "-name -iname -path -ipath -regex -type -maxdepth -mindepth -mtime -mmin -size";
const OPERATORS: &str = "( ) ! -not -a -and -o -or -prune -depth -empty";

pub(super) struct Search<'a> {
    find: &'a Command,
    starts: Vec<&'a str>,
    expression: Vec<&'a str>,
    /// `xargs` gets the names, and may split one at a space.
    is_piped: bool,
}

impl<'a> Search<'a> {
    /// The search whose results are all that `command` deletes. The commands `before` it lead up to it.
    pub(super) fn of(before: &[Part<'a>], command: &'a Command) -> Option<Search<'a>> {
        let commands = Vec::from_iter(before.iter().map(|part| part.command));
        let is_rm = command.program() == "rm" && command.details().is_in_bulk;
        let (find, action) = match commands[..] {
            _ if command.program() == "find" => (command, "-delete"),
            [.., find] if is_rm && command.operands().eq(["{}"]) => (find, "-exec"),
            // Nothing else may have printed into the pipe.
            [ref earlier @ .., find, xargs]
                if is_rm
                    && command.operands().next().is_none()
                    && xargs.program() == "xargs"
                    && xargs.flag_names().all(|(flag, _)| matches!(flag, "-0" | "-r" | "-0r"))
                    && earlier.iter().all(|it| it.program() == "cd") =>
            {
                (find, "-print")
            }
            _ => return None,
        };
        let is_plain = find.program() == "find"
            && !find.details().is_in_bulk
            && find.details().arguments.iter().all(Value::is_known);
        is_plain.then(|| Search::read(find, action))?
    }

    fn read(find: &'a Command, action: &str) -> Option<Search<'a>> {
        let starts = find.arguments().take_while(|word| !word.starts_with(['-', '(', '!']));
        let (mut starts, mut expression, mut actions) = (Vec::from_iter(starts), Vec::new(), 0);
        let mut words = find.arguments().skip(starts.len());
        while let Some(word) = words.next() {
            match word {
                "-print" | "-print0" if action == "-print" => expression.push("-print"),
                "-print" => expression.push("-true"),
                // `-delete` implies `-depth`, under which `-prune` does nothing.
                "-delete" if word == action => expression.extend(["-depth", "-print"]),
                "-exec" if word == action && actions == 0 => {
                    words.find(|word| matches!(*word, ";" | "+"))?;
                    expression.push("-print");
                    actions += 1;
                }
                _ if is_listed(word, TESTS) => {
                    expression.extend([word, words.next()?]);
                }
                _ if is_listed(word, OPERATORS) => expression.push(word),
                _ => return None,
            }
        }
        starts.extend(starts.is_empty().then_some("."));
        Some(Search { find, starts, expression, is_piped: action == "-print" })
    }

    /// What it finds, or folders that hold all of that, if the session's repository ignores every one.
    pub(super) fn finds_only_ignored(&self, place: &Place) -> Option<Vec<PathBuf>> {
        let folder = paths::folder_of(self.find, place)?;
        let repository = Repository::holding(&folder)?;
        let are_ignored = |paths: &[&[u8]]| {
            let is_in_records = |path: &&[u8]| path_from(path).iter().any(|name| name == ".git");
            Some(!paths.iter().any(is_in_records) && repository.ignores_all(&folder, paths)?)
        };
        // A repository that ignores the project, as one in the home folder may, knows nothing of its output.
        let root = canonical(place.root.as_ref()?);
        if !place.worktrees().iter().any(|top| canonical(top) == repository.top)
            || place.home.as_ref().is_some_and(|it| canonical(it).starts_with(&repository.top))
            || root.parent().is_some_and(|above| above.starts_with(&repository.top))
                && are_ignored(&[root.as_os_str().as_encoded_bytes()])?
        {
            return None;
        }
        let whole = |paths: &[&[u8]]| paths.iter().map(|it| folder.join(path_from(it))).collect();
        let starts = Vec::from_iter(self.starts.iter().map(|start| start.as_bytes()));
        if are_ignored(&starts)? {
            return Some(whole(&starts));
        }
        let mut find = Program::new("find");
        find.args(&self.starts).args(&self.expression).current_dir(&folder);
        let output = supervision::output(find, deadline())?;
        let found = Vec::from_iter(output.split(|it| *it == b'\n').filter(|it| !it.is_empty()));
        if found.is_empty() {
            // An earlier command may yet make such files, so their names must be ignored ones.
            let names =
                Vec::from_iter(self.find.flag_values(&["-name"]).map(|it| format!("{it}/*")));
            let names = Vec::from_iter(names.iter().map(String::as_bytes));
            return (!names.is_empty() && are_ignored(&names)?).then(Vec::new);
        }
        let is_split = self.is_piped && output.contains(&b' ');
        (!is_split && are_ignored(&found)?).then(|| whole(&found))
    }
}

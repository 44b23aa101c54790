//! The git commands that destroy work in the paths that they name: `restore`, `checkout` and `rm -f`.

use std::ffi::OsString;
use std::path::PathBuf;

use harness_core::shell::Command;
use harness_core::shell::internal::Value;
use harness_core::text::is_listed;

use super::repository::{Change, Repository};
use super::{Reach, paths};
use crate::grade::{Grade, Part, Place};

/// The long options whose effect is understood. With any other, the text's grade stands.
const KNOWN_OPTIONS: &str = "--quiet --force --staged --worktree --source --ours --theirs --overlay \
    --no-overlay --ignore-unmatch --no-pager --progress --no-progress";
const KNOWN_LETTERS: &str = "-qfSWsr23";

pub(super) struct Overwrite {
    /// Where git runs, with no link in the path.
    pub(super) folder: PathBuf,
    pub(super) reach: Reach,
    /// It deletes the files, and does not restore them.
    pub(super) is_removal: bool,
    /// The tree that the files come from, if not the index.
    source: Option<String>,
    /// The first operand of a `checkout` with no `--`, which only git can tell from a path.
    source_or_path: Option<String>,
    pathspecs: Vec<OsString>,
}

impl Overwrite {
    pub(super) fn is_possible(command: &Command) -> bool {
        command.is_git(&["restore", "checkout", "rm"])
    }

    /// `None` for any other command, and where the line does not decide the paths or the repository.
    pub(super) fn of(part: &Part<'_>, place: &Place) -> Option<Overwrite> {
        let (command, is_held) = (part.command, part.grade == Grade::Irreversible);
        if !Overwrite::is_possible(command) || !is_plain(command) {
            return None;
        }
        let has = |flags: &[&str]| command.has_any_flag(flags);
        let folder = paths::folder_of(command, place)?;
        let mut operands = Vec::from_iter(command.operand_values());
        let (mut source, mut source_or_path) = (None, None);
        let subcommand = operands.remove(0).text.as_str();
        let loses_index = match subcommand {
            "rm" => has(&["-f", "--force"]).then_some(true)?,
            "restore" if has(&["-S", "--staged"]) && !has(&["-W", "--worktree"]) => return None,
            "restore" => {
                source = command.flag_values(&["-s", "--source"]).last().map(str::to_owned);
                has(&["-S", "--staged"])
            }
            _ => {
                let first = operands.first()?.text.clone();
                let from_dashes = command.arguments().skip_while(|word| *word != "--").count();
                match from_dashes.checked_sub(1) {
                    Some(paths) if paths == operands.len() => {}
                    Some(_) => source = Some(operands.remove(0).text.clone()),
                    // A forced switch of branches discards every change.
                    None if has(&["-f", "--force"]) => return None,
                    // Most such calls switch branches, and must not cost a process.
                    None if operands.len() == 1 && !is_held && !folder.join(&first).exists() => {
                        return None;
                    }
                    None => source_or_path = Some(first),
                }
                source.is_some()
            }
        };
        let pathspecs = operands.iter().map(|operand| pathspec(operand, command, place));
        let pathspecs = pathspecs.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
        let reach = if loses_index { Reach::Uncommitted } else { Reach::Unstaged };
        let is_removal = subcommand == "rm";
        Some(Overwrite { folder, reach, is_removal, source, source_or_path, pathspecs })
    }

    /// Asks git whether a `checkout` starts with a tree.
    pub(super) fn settled(mut self, repository: &Repository) -> Option<Overwrite> {
        if let Some(name) = self.source_or_path.take()
            && repository.has_tree(&name)?
        {
            self.pathspecs.remove(0);
            (self.source, self.reach) = (Some(name), Reach::Uncommitted);
        }
        Some(self)
    }

    /// The changes that it would touch.
    pub(super) fn changes(&self, repository: &Repository) -> Option<Vec<Change>> {
        // It only switches branches, and git then keeps every change.
        if self.pathspecs.is_empty() {
            return Some(Vec::new());
        }
        let mut changes = repository.changes(&self.folder, &self.pathspecs)?;
        // An untracked file is overwritten only if the source has its path.
        let source = self.source.as_ref().filter(|_| !changes.iter().all(Change::is_tracked));
        let in_source = match source {
            Some(tree) => repository.paths_with(tree, &self.folder, &self.pathspecs)?,
            None => Vec::new(),
        };
        let is_submodule = |change: &Change| change.path.join(".git").exists();
        let enters_submodules = self.is_removal
            || changes.iter().any(is_submodule) && repository.is_set("submodule.recurse")?;
        // From the index, git either refuses a path in conflict or takes the side that it is told to.
        let is_from_index = self.source.is_none() && self.reach == Reach::Unstaged;
        changes.retain(|change| {
            (change.is_tracked() || in_source.contains(&change.path))
                && (enters_submodules || !is_submodule(change))
                && !(change.is_unmerged && is_from_index)
        });
        Some(changes)
    }
}

/// Whether the command's words, all known, are all that decides what it does.
fn is_plain(command: &Command) -> bool {
    let is_known = |(flag, is_global): (&str, bool)| match flag.starts_with("--") {
        true => is_listed(flag, KNOWN_OPTIONS),
        false if is_global => flag == "-C",
        false => flag.chars().all(|letter| KNOWN_LETTERS.contains(letter)),
    };
    let steers = |name: &str| name.starts_with("GIT_") && !name.ends_with("PAGER");
    command.flag_names().all(is_known)
        && command.details().arguments.iter().all(Value::is_known)
        && !command.details().is_in_bulk
        && !command.assignments().any(|(name, _)| steers(name))
}

/// Matches at least what git would get for `operand`, since a pathspec's `*` also matches a slash.
fn pathspec(operand: &Value, command: &Command, place: &Place) -> Option<OsString> {
    if operand.text.starts_with('~') || operand.text.contains(['$', '`']) {
        return Some(place.absolute(&command.locate(operand))?.into());
    }
    let has_magic = operand.text.starts_with(':');
    Some(if has_magic { operand.text.clone() } else { operand.text.replace("**/", "*") }.into())
}

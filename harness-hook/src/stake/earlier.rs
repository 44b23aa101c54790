//! What a line's earlier commands will have done to uncommitted work by the time a later one runs.
//!
//! What they write is the session's own, so only moving, saving and bringing back work matter.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fast_glob::glob_match;
use harness_core::event::path::{normalize, slashed};
use harness_core::shell::Command;
use harness_core::shell::internal::Value;
use harness_core::text::is_listed;

use super::paths;
use super::repository::{Change, Repository};
use crate::grade::Place;

/// The options with which `git stash`, `add` and `commit` take all that their paths say.
const WHOLE_OPTIONS: &str = "--quiet --message --all --include-untracked --update --amend \
    --no-edit --no-verify --signoff --file --force";
const WHOLE_LETTERS: &str = "-qmaAuCFsf";

#[derive(Default)]
pub(super) struct Earlier {
    /// How many of the line's commands have been noted.
    count: usize,
    /// The positions of those that saved or moved work, and that have succeeded if the look's command runs.
    succeeded: BTreeSet<usize>,
    /// Whether work that is staged now may be unstaged by then.
    pub(super) unstages: bool,
    /// Whether a stash or a commit may have been turned into uncommitted work.
    brings_work: bool,
    /// What a commit would save.
    added: Vec<Saved>,
    saved: Vec<Saved>,
    moves: Vec<Move>,
}

/// A path that exists now, and where the command at `position` puts it.
struct Move {
    position: usize,
    from: PathBuf,
    to: PathBuf,
}

/// Work under one path that a stash or a commit takes.
struct Saved {
    /// The commands that must succeed for that.
    positions: Vec<usize>,
    top: PathBuf,
    path: PathBuf,
    extent: Extent,
}

#[derive(Clone, Copy)]
enum Extent {
    Staged,
    Tracked,
    All,
}

/// Whether the command is `mv` or `git mv`.
pub(crate) fn is_move(command: &Command) -> bool {
    command.program() == "mv" || command.is_git(&["mv"])
}

impl Earlier {
    /// Prepares for a look at a command that runs only if `has_succeeded` holds for an earlier one's position.
    pub(super) fn settle(&mut self, has_succeeded: impl Fn(usize) -> bool) {
        let saving = self.saved.iter().flat_map(|saved| saved.positions.iter().copied());
        let positions = saving.chain(self.moves.iter().map(|it| it.position));
        self.succeeded = BTreeSet::from_iter(positions);
        self.succeeded.retain(|position| has_succeeded(*position));
    }

    pub(super) fn is_changed_by(command: &Command) -> bool {
        matches!(command.program(), "git" | "mv")
    }

    /// Takes in the line's next command.
    pub(super) fn note(&mut self, command: &Command, place: &Place) {
        match command.program() {
            _ if command.details().is_remote => {}
            _ if is_move(command) => _ = self.note_move(command, place),
            "git" => _ = self.note_git(command, place),
            _ => {}
        }
        self.count += 1;
    }

    /// Whether the files as they are now may lack work that a later command would meet.
    pub(super) fn hides_work(&self) -> bool {
        self.brings_work || !self.moves.is_empty()
    }

    /// Whether a stash or a commit will have the change.
    pub(super) fn saves(&self, repository: &Repository, change: &Change) -> bool {
        let takes = |saved: &Saved| match saved.extent {
            Extent::Staged => !change.is_unstaged,
            Extent::Tracked => change.is_tracked(),
            Extent::All => !change.is_ignored,
        };
        let is_certain =
            |saved: &Saved| saved.positions.iter().all(|it| self.succeeded.contains(it));
        let mut around = self.saved.iter().filter(|it| change.path.starts_with(&it.path));
        !(self.brings_work || self.unstages || change.is_hidden || paths::is_folder(&change.path))
            && around.any(|it| it.top == repository.top && takes(it) && is_certain(it))
    }

    /// What exists now, and will have been moved to `glob` or under it.
    pub(super) fn moved_to(&self, glob: &Path) -> Vec<PathBuf> {
        let sources = self.moves.iter().flat_map(|Move { from, to, .. }| {
            let inside = normalize(glob).strip_prefix(to).map(|rest| from.join(rest));
            match holds(glob, to) {
                true => vec![from.clone()],
                false => inside.map(|it| paths::expand(&it)).unwrap_or_default(),
            }
        });
        sources.collect()
    }

    /// Whether `path` will have been moved out of the way of all `targets`.
    pub(super) fn moves_away(&self, path: &Path, targets: &[(PathBuf, bool)]) -> bool {
        let ends = self.moves.iter().filter_map(|Move { position, from, to }| {
            Some((position, to.join(path.strip_prefix(from).ok()?)))
        });
        let is_safe = |(position, to): (&usize, PathBuf)| {
            self.succeeded.contains(position) && !targets.iter().any(|(glob, _)| holds(glob, &to))
        };
        ends.map(is_safe).reduce(|all, one| all && one).unwrap_or(false)
    }

    fn note_move(&mut self, command: &Command, place: &Place) -> Option<()> {
        let absolute = |word: &Value| place.absolute(&command.locate(word));
        let skipped = usize::from(command.program() == "git");
        let mut sources = Vec::from_iter(command.operand_values().skip(skipped));
        let folder = command.values_of(&["-t", "--target-directory"]).pop();
        let target = folder.as_ref().or_else(|| sources.pop())?;
        let to = normalize(&absolute(target)?);
        let is_into = to.is_dir() || target.text.ends_with('/') || sources.len() > 1;
        for source in sources.into_iter().filter_map(absolute) {
            for from in paths::expand(&source).into_iter().chain(self.moved_to(&source)) {
                let name = from.file_name().filter(|_| is_into);
                let to = name.map_or(to.clone(), |name| to.join(name));
                self.moves.push(Move { position: self.count, from, to });
            }
        }
        Some(())
    }

    fn note_git(&mut self, command: &Command, place: &Place) -> Option<()> {
        let has = |flags: &[&str]| command.has_any_flag(flags);
        let operands = Vec::from_iter(command.operands());
        let taking_all = |is_all: bool| if is_all { Extent::All } else { Extent::Tracked };
        match operands[..] {
            ["stash", "pop" | "apply" | "branch", ..] => self.brings_work = true,
            ["reset", ..] => {
                let folder = paths::folder_of(command, place).unwrap_or_default();
                let is_commit = |word: &&str| *word != "HEAD" && !folder.join(word).exists();
                self.brings_work |= operands.get(1).is_some_and(is_commit);
                self.unstages = true;
            }
            ["restore" | "rm", ..] => self.unstages |= has(&["-S", "--staged", "--cached"]),
            ["stash"] | ["stash", "push", ..] => {
                let extent = taking_all(has(&["-u", "--include-untracked", "-a", "--all"]));
                let taken = self.taken(command, 2, extent, place)?;
                self.saved.extend(taken);
            }
            ["add", ref paths @ ..] if !paths.is_empty() || has(&["-A", "--all", "-u"]) => {
                let extent = taking_all(!has(&["-u", "--update"]));
                let taken = self.taken(command, 1, extent, place)?;
                self.added.extend(taken);
            }
            ["commit"] => {
                let extent = if has(&["-a", "--all"]) { Extent::Tracked } else { Extent::Staged };
                let taken = self.taken(command, 1, extent, place)?;
                self.added.iter_mut().for_each(|added| added.positions.push(self.count));
                self.saved.extend(taken);
                self.saved.append(&mut self.added);
            }
            _ => {}
        }
        Some(())
    }

    /// What a git command takes: its operands after the first `skipped`, or else the whole tree.
    fn taken(
        &self,
        command: &Command,
        skipped: usize,
        extent: Extent,
        place: &Place,
    ) -> Option<Vec<Saved>> {
        let takes_whole = |(flag, _): (&str, bool)| match flag.starts_with("--") {
            true => is_listed(flag, WHOLE_OPTIONS),
            false => flag.chars().all(|letter| WHOLE_LETTERS.contains(letter)),
        };
        let is_plain = |word: &Value| word.is_known() && !word.text.starts_with(':');
        if !command.flag_names().all(takes_whole) || !command.operand_values().all(is_plain) {
            return None;
        }
        let Repository { top } = Repository::holding(&paths::folder_of(command, place)?)?;
        let words = command.operand_values().skip(skipped);
        let globs = Vec::from_iter(words.filter_map(|word| place.absolute(&command.locate(word))));
        let whole = globs.is_empty().then(|| top.clone());
        let paths = globs.iter().flat_map(|glob| paths::expand(glob)).chain(whole);
        Some(
            paths
                .map(|path| Saved { positions: vec![self.count], top: top.clone(), path, extent })
                .collect(),
        )
    }
}

/// Whether `path`, which need not exist, is at or under `glob`.
fn holds(glob: &Path, path: &Path) -> bool {
    let (glob, path) = (normalize(glob), normalize(path));
    path.ancestors().any(|above| above == glob || glob_match(slashed(&glob), slashed(above)))
}

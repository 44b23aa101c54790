//! What a line would really destroy: uncommitted work that is not the session's own.
//!
//! The grader reads only text, so it lets `rm -rf src` pass and holds every `git restore`. This
//! module asks git, and does so only for a command that deletes or restores files which exist. Where
//! it cannot find out, it says nothing, and the text's grade stands. It changes no file.

mod authorship;
mod earlier;
mod overwrite;
mod paths;
mod repository;
mod search;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use harness_core::secret::is_credentials_file;
use harness_core::shell::Script;
use harness_project::paths::canonical;
use harness_project::state::session::Session;
use harness_project::state::writes::{LARGEST_HASHED, Mark, Stamp, Version};

pub(crate) use self::authorship::Authorship;
use self::earlier::Earlier;
pub(crate) use self::earlier::is_move;
use self::overwrite::Overwrite;
use self::repository::{Change, Repository};
use self::search::Search;
use crate::grade::{Grade, Part, Place};

/// How many paths go on one of git's command lines.
const MOST_PATHSPECS: usize = 1000;

/// What the files say about a line.
#[derive(Debug, Default)]
pub(crate) struct Stake {
    /// The files whose work it would destroy, in order.
    pub(crate) lost: Vec<PathBuf>,
    /// The positions of its commands that are irreversible by their text, but would destroy none.
    pub(crate) spared: Vec<usize>,
}

impl Stake {
    /// Looks at what the `parts` of `script` would destroy.
    pub(crate) fn of(
        script: &Script,
        parts: &[Part<'_>],
        place: &Place,
        session: &Session,
    ) -> Stake {
        let may_destroy = |part: &Part<'_>| {
            !part.deletions.is_empty()
                || part.grade == Grade::Irreversible
                || Overwrite::is_possible(part.command)
        };
        let count = parts.iter().rposition(may_destroy).map_or(0, |last| last + 1);
        let (mut look, mut stake) = (Look::new(place, session), Stake::default());
        // Deletions between two commands that could change what they lose share one question to git.
        let positions = Vec::from_iter(0..count);
        for run in positions.chunk_by(|_, next| !Earlier::is_changed_by(parts[*next].command)) {
            let (mut targets, mut deleters) = (Vec::new(), Vec::new());
            for &position in run {
                let part = &parts[position];
                if may_destroy(part) && !part.is_excepted && !part.command.details().is_remote {
                    look.earlier.settle(|earlier| script.runs_only_after(position, earlier));
                    let lost = look.running(&parts[..position], part);
                    if lost.as_ref().is_some_and(Vec::is_empty) && !look.earlier.hides_work() {
                        stake
                            .spared
                            .extend((part.grade == Grade::Irreversible).then_some(position));
                    }
                    stake.lost.extend(lost.unwrap_or_default());
                    deleters.push(position);
                    targets.extend(part.deletions.iter().filter_map(|deletion| {
                        Some((place.absolute(&deletion.location)?, deletion.is_recursive))
                    }));
                }
                look.earlier.note(part.command, place);
            }
            look.earlier
                .settle(|earlier| deleters.iter().all(|it| script.runs_only_after(*it, earlier)));
            stake.lost.extend(look.deleting(&targets).unwrap_or_default());
        }
        stake.lost.sort();
        stake.lost.dedup();
        stake
    }

    /// Looks at what an editing tool would destroy by deleting `files`.
    pub(crate) fn of_deleting(files: Vec<PathBuf>, place: &Place, session: &Session) -> Stake {
        let targets = Vec::from_iter(files.into_iter().map(|file| (file, false)));
        let lost = Look::new(place, session).deleting(&targets).unwrap_or_default();
        Stake { lost, spared: Vec::new() }
    }
}

/// How much of a file's work a command destroys.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// What differs from the index, which stays.
    Unstaged,
    /// What differs from the last commit, staged or not.
    Uncommitted,
}

/// One look at the files, for one call. Its methods give the files whose work would be lost, or
/// `None` if they cannot tell.
struct Look<'a> {
    place: &'a Place,
    session: &'a Session,
    authorship: OnceCell<Authorship>,
    earlier: Earlier,
}

impl<'a> Look<'a> {
    fn new(place: &'a Place, session: &'a Session) -> Look<'a> {
        Look { place, session, authorship: OnceCell::new(), earlier: Earlier::default() }
    }

    /// For a git command that overwrites files, or a search that deletes ignored ones.
    fn running(&self, before: &[Part<'_>], part: &Part<'_>) -> Option<Vec<PathBuf>> {
        if part.grade == Grade::Irreversible
            && let Some(search) = Search::of(before, part.command)
        {
            let found = search.finds_only_ignored(self.place)?;
            return self.deleting(&Vec::from_iter(found.into_iter().map(|path| (path, true))));
        }
        let overwrite = Overwrite::of(part, self.place)?;
        let repository = self.repository(&overwrite.folder)?;
        let overwrite = overwrite.settled(&repository)?;
        let reach = if self.earlier.unstages { Reach::Uncommitted } else { overwrite.reach };
        let lost = self.losing(&repository, overwrite.changes(&repository)?, reach)?;
        // `git rm` of the whole tree is irreversible by its text, and stays so.
        Some(lost).filter(|lost| !lost.is_empty() || !overwrite.is_removal)
    }

    /// For deleting `targets`, each a glob with whether it takes folders too.
    fn deleting(&self, targets: &[(PathBuf, bool)]) -> Option<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for (glob, is_recursive) in targets {
            let named = paths::expand(glob).into_iter().chain(self.earlier.moved_to(glob));
            paths.extend(named.filter(|path| *is_recursive || !paths::is_folder(path)));
        }
        let (mut lost, mut is_complete) = (Vec::new(), true);
        let mut gather = |found: Option<Vec<PathBuf>>| {
            is_complete &= found.is_some();
            lost.extend(found.unwrap_or_default());
        };
        let mut groups = BTreeMap::<Repository, Vec<OsString>>::new();
        for path in &paths {
            let folder = path.parent().filter(|_| !paths::is_folder(path)).unwrap_or(path);
            match self.repository(folder) {
                Some(repository) if repository.top == *path => gather(self.deleting_all(path)),
                Some(repository) => {
                    let pathspec = repository.pathspec(path);
                    groups.entry(repository).or_default().push(pathspec);
                }
                None => {}
            }
        }
        // Git says nothing of a worktree that lies in an ignored folder.
        if paths.iter().any(|path| paths::is_folder(path)) {
            let tops = self.place.worktrees().iter().map(|top| canonical(top));
            tops.filter(|top| paths.iter().any(|path| top.starts_with(path) && top != path))
                .for_each(|top| gather(self.deleting_all(&top)));
        }
        for (repository, pathspecs) in &groups {
            for pathspecs in pathspecs.chunks(MOST_PATHSPECS) {
                gather(self.deleting_in(repository, pathspecs));
            }
        }
        lost.retain(|path| !self.earlier.moves_away(path, targets));
        (is_complete || !lost.is_empty()).then_some(lost)
    }

    fn deleting_in(&self, repository: &Repository, pathspecs: &[OsString]) -> Option<Vec<PathBuf>> {
        let mut changes = repository.changes(&repository.top, pathspecs)?;
        changes.retain(|change| change.path.symlink_metadata().is_ok());
        self.losing(repository, changes, Reach::Uncommitted)
    }

    /// For deleting the whole checkout at `top`, and with it any commit that no remote has.
    fn deleting_all(&self, top: &Path) -> Option<Vec<PathBuf>> {
        let (repository, records) = (Repository { top: top.to_owned() }, top.join(".git"));
        let mut lost = self.deleting_in(&repository, &[])?;
        // A submodule's or a worktree's commits are kept elsewhere, and its `.git` is a file.
        let is_others = records.symlink_metadata().is_ok_and(|metadata| {
            metadata.is_dir() && !self.authorship().saw_born(Stamp::of(&metadata))
        });
        lost.extend((is_others && repository.has_unpushed_commits()?).then_some(records));
        Some(lost)
    }

    /// For destroying `changes` as far as `reach`.
    fn losing(
        &self,
        repository: &Repository,
        mut changes: Vec<Change>,
        reach: Reach,
    ) -> Option<Vec<PathBuf>> {
        changes.retain(|change| {
            // No build can make an ignored `.env` or key again.
            let name = change.path.strip_prefix(&repository.top).unwrap_or(&change.path);
            let is_output = change.is_ignored
                && (change.path.is_dir() || !is_credentials_file(&name.to_string_lossy()));
            !is_output && !self.earlier.saves(repository, change)
        });
        let is_hashed =
            |it: &&Change| !it.path.metadata().is_ok_and(|it| it.len() > LARGEST_HASHED);
        let blobs = changes.iter().filter(is_hashed).flat_map(|it| it.head.iter().chain(&it.index));
        let contents = repository.contents(&Vec::from_iter(blobs))?;
        let content = |blob: &Option<String>| contents.get(blob.as_ref()?).copied();
        let mut lost = Vec::new();
        for change in &changes {
            if paths::is_folder(&change.path) && change.path.join(".git").exists() {
                lost.extend(self.deleting_all(&change.path).unwrap_or(vec![change.path.clone()]));
            } else if !self.is_own(change, [&change.head, &change.index].map(content), reach) {
                lost.push(change.path.clone());
            }
        }
        Some(lost)
    }

    /// Whether all that the change would lose is the session's, given its content in the last commit and in the index.
    fn is_own(&self, change: &Change, [head, index]: [Option<u64>; 2], reach: Reach) -> bool {
        let (authorship, path, is_new) = (self.authorship(), &change.path, change.head.is_none());
        let loses_staged = reach == Reach::Uncommitted && change.is_staged;
        let kept = Vec::from_iter(head.into_iter().chain(index.filter(|_| !loses_staged)));
        let is_file_own = match path.symlink_metadata() {
            Ok(_) if !change.is_unstaged && !loses_staged => true,
            // A folder stands where git would put a file.
            Ok(metadata) if metadata.is_dir() => false,
            Ok(metadata) => {
                let version = Version::of(path, &metadata);
                authorship.wrote(path, version, &kept, is_new)
                    && (!change.has_new_mode || authorship.saw_changed(version.stamp))
            }
            Err(_) => true,
        };
        let has_staged_version = loses_staged && change.is_unstaged && change.index.is_some();
        let is_staged_own = |content| authorship.once_wrote(path, content, &kept, is_new);
        is_file_own && (!has_staged_version || index.is_some_and(is_staged_own))
    }

    /// The repository that holds `folder`, unless that is a temporary one.
    fn repository(&self, folder: &Path) -> Option<Repository> {
        // The project's root may be spelt through a link to a temporary directory.
        let holds_project = |repository: &Repository| {
            self.place.root.as_ref().is_some_and(|it| canonical(it).starts_with(&repository.top))
        };
        Repository::holding(folder)
            .filter(|it| !self.place.is_temporary(folder) || holds_project(it))
    }

    fn authorship(&self) -> &Authorship {
        self.authorship.get_or_init(|| Authorship::of(&Mark::all(self.session)))
    }
}

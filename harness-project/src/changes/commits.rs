//! The commits of a repository, and the errors of asking git on a person's behalf.

use std::path::Path;
use std::process::{Command, Stdio};

use harness_core::source::read_lossy;
use harness_core::text::{decode_utf8_lossy, single_spaced};

use crate::git;
use crate::worktrees::{common_folder, top_of};

/// Why a repository could not be read. Each message ends with the fix.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    /// No repository holds the project.
    #[error(
        "this project is not in a git repository, so nothing tells what has changed; help: run `git init`"
    )]
    NoRepository,
    /// No commit has this name.
    #[error(
        "`{0}` names no commit; help: give a branch, a tag or a commit's id, and `git fetch` it if this clone lacks it"
    )]
    UnknownRevision(String),
    /// The history of this revision never meets that of `HEAD`.
    #[error(
        "`{0}` has no commit in common with `HEAD`; help: name the branch that this one started from"
    )]
    Unrelated(String),
    /// The clone's history ends before that of this revision meets it.
    #[error(
        "this clone is shallow, and does not reach back to where it left `{0}`; help: run `git fetch --unshallow`, or set `fetch-depth: 0` for `actions/checkout`"
    )]
    Shallow(String),
    /// The clone lacks a version of this file.
    #[error(
        "this clone lacks a version of `{0}`; help: clone without `--filter`, or run `git fetch --refetch --no-filter`"
    )]
    Partial(String),
    /// Git is missing or failed, and this is why.
    #[error("git failed: {0}; help: make `git status` work here")]
    Failed(String),
}

/// One commit.
#[derive(Debug, Clone, Default)]
pub struct Commit {
    /// Its full id.
    pub id: String,
    /// The day on which it was written, as `2026-03-09`.
    pub day: String,
    /// Its message.
    pub message: String,
    /// Whether a shallow clone ends here, so that what came before is unknown.
    pub is_cut_off: bool,
    pub(super) parents: Vec<String>,
}

impl Commit {
    /// The last `count` commits that lead to `HEAD`, newest first.
    pub fn latest(root: &Path, count: u32) -> Result<Vec<Commit>, GitError> {
        top_of(root).ok_or(GitError::NoRepository)?;
        let Some(head) = resolve(root, "HEAD")? else { return Ok(Vec::new()) };
        log(root, &[&format!("--max-count={}", count.min(i32::MAX.cast_unsigned())), &head])
    }

    /// The merge base of `revision` and `HEAD`, and the commits that `HEAD` has gained since.
    pub(super) fn since(root: &Path, revision: &str) -> Result<(String, Vec<Commit>), GitError> {
        let blame = |otherwise: fn(String) -> GitError| match cut_off(root).is_empty() {
            true => otherwise(revision.to_owned()),
            false => GitError::Shallow(revision.to_owned()),
        };
        let id = resolve(root, revision)?.ok_or_else(|| blame(GitError::UnknownRevision))?;
        let base = match resolve(root, "HEAD")? {
            Some(head) => answer(git::command(root, &["merge-base", &id, &head]))?,
            None => None,
        };
        let base = base.ok_or_else(|| blame(GitError::Unrelated))?;
        let commits = log(root, &[&format!("{id}..HEAD")])?;
        match commits.iter().any(|commit| commit.is_cut_off) {
            true => Err(blame(GitError::Unrelated)),
            false => Ok((base, commits)),
        }
    }

    /// The start of its id, which is enough for a person.
    pub fn short_id(&self) -> &str {
        self.id.get(..10).unwrap_or(&self.id)
    }

    /// The first line of its message.
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// Whether it has several parents.
    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }
}

/// The id of the commit that `revision` names, which git never takes for an option.
pub(super) fn resolve(root: &Path, revision: &str) -> Result<Option<String>, GitError> {
    if revision.starts_with(['-', '^']) {
        return Ok(None);
    }
    let verify =
        |name: &str| answer(git::command(root, &["rev-parse", "--quiet", "--verify", name]));
    // This takes two steps, since git would read `^{commit}` as part of a search such as `:/fix`.
    verify(revision)?.map_or(Ok(None), |id| verify(&format!("{id}^{{commit}}")))
}

/// A project that is one folder of a repository has only the commits that touch it.
fn log(root: &Path, range: &[&str]) -> Result<Vec<Commit>, GitError> {
    let mut arguments = vec!["log", "-z", "--format=%H%n%P%n%as%n%B", "--encoding=UTF-8"];
    arguments.extend(["--no-show-signature", "--no-follow", "--full-history", "--date-order"]);
    arguments.extend(range.iter().chain(&["--"]));
    arguments.extend((top_of(root) != Some(root)).then_some("."));
    let (output, cut_off) = (ask(git::command(root, &arguments))?, cut_off(root));
    let output = decode_utf8_lossy(&output);
    let commits = output.split('\0').filter_map(|record| {
        let [id, parents, day, message] = Vec::from_iter(record.splitn(4, '\n'))[..] else {
            return None;
        };
        Some(Commit {
            id: id.to_owned(),
            day: day.to_owned(),
            message: message.trim_end().to_owned(),
            is_cut_off: cut_off.contains(id),
            parents: parents.split_whitespace().map(str::to_owned).collect(),
        })
    });
    Ok(commits.collect())
}

/// The ids of the commits at which a shallow clone ends, one on each line.
fn cut_off(root: &Path) -> String {
    common_folder(root).and_then(|git| read_lossy(&git.join("shallow"))).unwrap_or_default()
}

/// What a command of git prints.
pub(super) fn ask(command: Command) -> Result<Vec<u8>, GitError> {
    run(command)?.ok_or_else(|| GitError::Failed("it gave no reason".to_owned()))
}

/// The one line that a command of git prints; `None` if it has no answer.
pub(super) fn answer(command: Command) -> Result<Option<String>, GitError> {
    Ok(run(command)?.map(|output| decode_utf8_lossy(&output).trim().to_owned()))
}

/// Git exits with 1 for "no", and with more when it fails.
fn run(mut command: Command) -> Result<Option<Vec<u8>>, GitError> {
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|cause| GitError::Failed(format!("it did not start: {cause}")))?;
    match output.status.code() {
        Some(0) => Ok(Some(output.stdout)),
        Some(1) => Ok(None),
        _ => {
            let said = decode_utf8_lossy(&output.stderr);
            Err(GitError::Failed(single_spaced(&said)))
        }
    }
}

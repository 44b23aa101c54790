//! The questions that are put to git, all within one time limit.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use harness_core::text::decode_utf8_lossy;
use harness_project::git::batch::{self, Batch};
use harness_project::git::status::{self, Record, State};
use harness_project::git::{self, Object, path_from, records};
use harness_project::state::writes::content_key;
use harness_project::supervision::{self, Process};
use harness_project::worktrees::top_of;

const TIME_LIMIT: Duration = Duration::from_secs(2);
/// The most that is read of git's answer to a list, or of one blob. A larger blob counts as unknown.
const LONGEST_ANSWER: usize = 64 << 20;

/// When looking must end. A process answers one event, but may judge it twice, so both share the time.
pub(super) fn deadline() -> Instant {
    static DEADLINE: OnceLock<Instant> = OnceLock::new();
    *DEADLINE.get_or_init(|| Instant::now() + TIME_LIMIT)
}

/// One working tree of a repository.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Repository {
    /// Its top folder, with no link in the path.
    pub(super) top: PathBuf,
}

/// A path that differs, or may differ, from the last commit.
#[derive(Debug, Default)]
pub(super) struct Change {
    pub(super) path: PathBuf,
    /// Its blob in the last commit.
    pub(super) head: Option<String>,
    /// Its blob in the index.
    pub(super) index: Option<String>,
    /// The index differs from the last commit.
    pub(super) is_staged: bool,
    /// The file differs from the index, or is not in it.
    pub(super) is_unstaged: bool,
    pub(super) has_new_mode: bool,
    pub(super) is_unmerged: bool,
    pub(super) is_ignored: bool,
    /// Git was told not to look at it, as by `--assume-unchanged`.
    pub(super) is_hidden: bool,
}

impl Change {
    pub(super) fn is_tracked(&self) -> bool {
        self.head.is_some() || self.index.is_some() || self.is_unmerged
    }
}

impl Repository {
    pub(super) fn holding(folder: &Path) -> Option<Repository> {
        top_of(folder).map(|top| Repository { top: top.to_owned() })
    }

    /// A pathspec that names exactly `path`, from the top.
    pub(super) fn pathspec(&self, path: &Path) -> OsString {
        let mut pathspec = OsString::from(":(literal)");
        pathspec.push(path.strip_prefix(&self.top).unwrap_or(path));
        pathspec
    }

    /// The changes that match `pathspecs`, which start at `folder`. An ignored folder and a nested
    /// repository are one change each.
    pub(super) fn changes(&self, folder: &Path, pathspecs: &[OsString]) -> Option<Vec<Change>> {
        let arguments =
            [status::ARGUMENTS, &["--ignored=matching", "--ignore-submodules=none"]].concat();
        let status = self.list(folder, &arguments, pathspecs)?;
        let mut changes = BTreeMap::<PathBuf, Change>::new();
        let blob = |id: &str| id.contains(|digit| digit != '0').then(|| id.to_owned());
        for record in records(&status).filter_map(Record::read) {
            let Record::File(path, state) = record else { continue };
            let change = changes.entry(self.path(path)).or_default();
            if let State::Changed { head, index, is_staged, is_unstaged, has_new_mode } = state {
                (change.head, change.index) = (head.map(Object::into_id), blob(&index));
                (change.is_staged, change.has_new_mode) = (is_staged, has_new_mode);
                change.is_unstaged |= is_unstaged;
            } else {
                change.is_unmerged = matches!(state, State::Unmerged(_));
                change.is_ignored = state == State::Ignored;
                change.is_unstaged = true;
            }
        }
        let index = self.list(folder, &["ls-files", "-z", "-v", "-s", "--full-name"], pathspecs)?;
        for record in records(&index).filter(|record| matches!(record[0], b'h' | b's' | b'S')) {
            let (fields, path) = record.split_at(record.iter().position(|byte| *byte == b'\t')?);
            let index = blob(decode_utf8_lossy(fields).split(' ').nth(2)?);
            let unchanged = || Change { head: index.clone(), index, ..Change::default() };
            let change = changes.entry(self.path(path_from(&path[1..]))).or_insert_with(unchanged);
            (change.is_unstaged, change.is_hidden) = (true, true);
        }
        Some(changes.into_iter().map(|(path, change)| Change { path, ..change }).collect())
    }

    /// The paths in the index or in `tree` that match `pathspecs`, which start at `folder`.
    pub(super) fn paths_with(
        &self,
        tree: &str,
        folder: &Path,
        pathspecs: &[OsString],
    ) -> Option<Vec<PathBuf>> {
        let arguments = ["ls-files", "-z", "--full-name", &format!("--with-tree={tree}")];
        let listed = self.list(folder, &arguments, pathspecs)?;
        Some(records(&listed).map(|it| self.path(path_from(it))).collect())
    }

    /// The [`content_key`] of each of `blobs` that git has.
    pub(super) fn contents(&self, blobs: &[&String]) -> Option<HashMap<String, u64>> {
        if blobs.is_empty() {
            return Some(HashMap::new());
        }
        let key = |bytes: &[u8]| (bytes.len() <= LONGEST_ANSWER).then(|| content_key(bytes));
        let command = self.command(&self.top, batch::ARGUMENTS)?;
        let keys = Batch::new(LONGEST_ANSWER, key).ask(command, blobs.iter(), deadline())?;
        Some(blobs.iter().zip(keys).filter_map(|(id, key)| Some(((*id).clone(), key??))).collect())
    }

    /// Whether git ignores each of `paths`, which start at `folder`, and tracks nothing in them.
    pub(super) fn ignores_all(&self, folder: &Path, paths: &[&[u8]]) -> Option<bool> {
        let input = paths.iter().flat_map(|path| [path, &b"\0"[..]]).flatten().copied();
        let ignored = self.answer(folder, &["check-ignore", "-z", "--stdin"], input.collect())?;
        Some(records(&ignored).count() == paths.len())
    }

    /// Whether `name` is a commit or a tree.
    pub(super) fn has_tree(&self, name: &str) -> Option<bool> {
        let arguments = ["rev-parse", "--quiet", "--verify", &format!("{name}^{{tree}}")];
        Some(!self.answer(&self.top, &arguments, Vec::new())?.is_empty())
    }

    /// Whether the setting `name` is true.
    pub(super) fn is_set(&self, name: &str) -> Option<bool> {
        Some(self.answer(&self.top, &["config", "--bool", name], Vec::new())?.starts_with(b"true"))
    }

    pub(super) fn has_unpushed_commits(&self) -> Option<bool> {
        let arguments = ["rev-list", "-1", "--exclude=refs/tags/*", "--all", "--not", "--remotes"];
        Some(!self.list(&self.top, &arguments, &[])?.is_empty())
    }

    fn path(&self, printed: PathBuf) -> PathBuf {
        self.top.join(printed).components().collect()
    }

    fn list(&self, folder: &Path, arguments: &[&str], pathspecs: &[OsString]) -> Option<Vec<u8>> {
        let mut command = self.command(folder, arguments)?;
        command.arg("--").args(pathspecs);
        supervision::output(command, deadline())
    }

    /// The output of a command that reads `input`, and for which status 1 means no.
    fn answer(&self, folder: &Path, arguments: &[&str], input: Vec<u8>) -> Option<Vec<u8>> {
        let mut command = self.command(folder, arguments)?;
        command.stdin(Stdio::piped()).stderr(Stdio::null());
        let mut process = Process::start(command).ok()?;
        process.send_and_close(input).ok()?;
        let is_late = || Instant::now() >= deadline();
        let (status, output) = process.collect(LONGEST_ANSWER, is_late).ok()??;
        matches!(status.code(), Some(0 | 1)).then_some(output)
    }

    /// `None` once the time is up.
    fn command(&self, folder: &Path, arguments: &[&str]) -> Option<Command> {
        let mut command = git::command(folder, arguments);
        // Past a damaged `.git`, git would answer for a repository further up.
        command.envs(self.top.parent().map(|above| ("GIT_CEILING_DIRECTORIES", above)));
        (Instant::now() < deadline()).then_some(command)
    }
}

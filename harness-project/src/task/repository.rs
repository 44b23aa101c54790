//! What git knows of a worktree: its commit, and the paths that differ from it.
//!
//! The hook asks without the user's trust, so git is kept from running the repository's own programs.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use harness_core::text::decode_utf8_lossy;

use crate::git::status::{ARGUMENTS, Record, State, WITH_HEAD};
use crate::{git, supervision};

/// The part of a repository that lies under one folder. Paths are relative to that folder.
pub(super) struct Repository<'a> {
    root: &'a Path,
    /// The folder's own path from the top, with a final slash; empty at the top.
    prefix: String,
    deadline: Instant,
}

#[derive(Default)]
pub(super) struct Status {
    /// `None` before the first commit.
    pub(super) head: Option<String>,
    /// `None` on a detached commit.
    pub(super) branch: Option<String>,
    pub(super) paths: BTreeMap<String, Existence>,
    /// The object that is staged for each path where that differs from the commit.
    pub(super) staged: BTreeMap<String, String>,
}

/// Whether a path was there at the point of comparison.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Existence {
    Known,
    New,
}

impl<'a> Repository<'a> {
    /// `None` outside a repository, without git, or where the repository ignores `root`.
    pub(super) fn holding(root: &'a Path, deadline: Instant) -> Option<Repository<'a>> {
        let mut repository = Repository { root, prefix: String::new(), deadline };
        let prefix = repository.git_output(&["rev-parse", "--show-prefix"])?;
        prefix.trim_end_matches('\n').clone_into(&mut repository.prefix);
        let is_ignored = !repository.prefix.is_empty()
            && repository.git_output(&["check-ignore", "--quiet", "--no-index", "."]).is_some();
        (!is_ignored).then_some(repository)
    }

    pub(super) fn status(&self) -> Option<Status> {
        let arguments = [ARGUMENTS, WITH_HEAD, &["--ignore-submodules=dirty", "--", "."]].concat();
        let mut command = git::command(self.root, &arguments);
        // To compare a file, git would first pass it through any filter that is configured.
        let filters =
            self.git_output(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."]);
        let keys = Vec::from_iter(filters.iter().flat_map(|keys| keys.split_terminator('\0')));
        command.env("GIT_CONFIG_COUNT", keys.len().to_string());
        for (index, key) in keys.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key);
            command.env(format!("GIT_CONFIG_VALUE_{index}"), "");
        }
        let output = supervision::output(command, self.deadline)?;
        let mut status = Status::default();
        for record in git::records(&output).filter_map(Record::read) {
            self.read_record(record, &mut status);
        }
        self.add_submodules(&mut status)?;
        Some(status)
    }

    /// Queries each submodule separately, since git would otherwise run the submodule's own filters.
    fn add_submodules(&self, status: &mut Status) -> Option<()> {
        let top = self.root.ancestors().nth(self.prefix.matches('/').count())?;
        if !top.join(".gitmodules").exists() {
            return Some(());
        }
        let tracked = self.git_output(&["ls-files", "-z", "--stage"])?;
        let links =
            tracked.split('\0').filter_map(|it| it.strip_prefix("160000 ")?.split_once('\t'));
        for (_, folder) in links {
            let root = self.root.join(folder);
            if root.join(".git").exists() && !root.is_symlink() {
                let inner = Repository { root: &root, prefix: String::new(), ..*self };
                for (path, existence) in inner.status()?.paths {
                    status.paths.insert(format!("{folder}/{path}"), existence);
                }
            }
        }
        Some(())
    }

    fn read_record(&self, record: Record, status: &mut Status) {
        match record {
            Record::Head(head) => status.head = head,
            Record::Branch(branch) => status.branch = branch,
            Record::File(path, state) => {
                let whole = path.to_string_lossy();
                let path = whole.strip_prefix(&self.prefix).unwrap_or(&whole).to_owned();
                let existence = match state {
                    State::Changed { head, index, is_staged, .. } => {
                        status.staged.extend(is_staged.then(|| (path.clone(), index)));
                        if head.is_some() { Existence::Known } else { Existence::New }
                    }
                    State::Unmerged(_) => Existence::Known,
                    State::Untracked if !whole.ends_with('/') => Existence::New,
                    State::Untracked | State::Ignored => return,
                };
                status.paths.entry(path).or_insert(existence);
            }
        }
    }

    /// The paths that differ between `commit` and the present one; `None` if git has lost it.
    pub(super) fn committed_since(&self, commit: &str) -> Option<Vec<(String, Existence)>> {
        // The commit comes from the task file, and git must not parse it as an option.
        commit.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(())?;
        let arguments =
            ["diff-tree", "-r", "-z", "--name-status", "--relative", commit, "HEAD", "--"];
        let output = self.git_output(&arguments)?;
        let fields = Vec::from_iter(output.split_terminator('\0'));
        let changes = fields.as_chunks().0.iter().map(|[letter, path]| {
            ((*path).to_owned(), if *letter == "A" { Existence::New } else { Existence::Known })
        });
        Some(changes.collect())
    }

    fn git_output(&self, arguments: &[&str]) -> Option<String> {
        let output = git::output(self.root, arguments, self.deadline)?;
        Some(decode_utf8_lossy(&output).into_owned())
    }
}

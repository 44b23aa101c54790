//! A project as the hook sees it: `harness.toml` as it is now, and the rules as they were last built.

use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use harness_core::compile::{Request, compile};
use harness_core::finding::{Finding, Lint, Span};
use harness_core::lock::{self, Details, Enforcement, read_details, read_enforcement};
use harness_core::model::Config;
use harness_core::source::{self, SourceFile, is_absent};

use crate::discovery::Found;
use crate::error::EnforcementError;
use crate::state::trust::Trust;
use crate::user::layer::{Layer, UserLock};

/// What the hook enforces in one folder.
#[derive(Debug)]
pub struct Project {
    /// The folder with `harness.toml`.
    pub root: PathBuf,
    /// Its settings.
    pub config: Config,
    /// Its guards, as far as the event concerns them, and its facts.
    pub enforcement: Enforcement,
    /// What the user's install adds; `enforcement` has its guards already.
    pub user: Option<Layer>,
    /// Whether the project may only tighten the user's guards: there is a user-level install, and
    /// the project is not trusted.
    pub only_tightens: bool,
    /// The folder whose role files hide the user's roles of the same names.
    role_root: PathBuf,
    /// Where its primitives and lock file are: the root, or [`nowhere`].
    sources: PathBuf,
    /// The lock file's text, compiled in memory when there is none on disk.
    compiled: Option<String>,
}

/// A path that cannot exist. Compiling it gives only the stock catalog.
pub fn nowhere() -> PathBuf {
    PathBuf::from(if cfg!(windows) { r"NUL\harness" } else { "/dev/null/harness" })
}

impl Found {
    /// Reads the guards whose triggers the event has, and says what could not be read.
    pub fn load(
        mut self,
        stock: &[SourceFile],
        is_triggered: impl Fn(&str) -> bool,
    ) -> (Project, Option<EnforcementError>) {
        let user = self.findings.take(UserLock::read(&is_triggered)).flatten();
        self.load_beside(user, stock, is_triggered)
    }

    /// As [`Found::load`], without the user's install, which the session's own project brings.
    pub fn load_alone(
        self,
        stock: &[SourceFile],
        is_triggered: impl Fn(&str) -> bool,
    ) -> (Project, Option<EnforcementError>) {
        self.load_beside(None, stock, is_triggered)
    }

    fn load_beside(
        self,
        user: Option<UserLock>,
        stock: &[SourceFile],
        is_triggered: impl Fn(&str) -> bool,
    ) -> (Project, Option<EnforcementError>) {
        let Found { root, sources, config, mut findings, compiled, .. } = self;
        let is_real = sources == root;
        let (mut enforcement, compiled) = match (is_real, &user) {
            (false, Some(_)) => (Enforcement::default(), Some(String::new())),
            _ => findings
                .take(enforcement(&sources, compiled, stock, is_triggered))
                .unwrap_or_default(),
        };
        let user = user.map(|user| user.merge_into(&mut enforcement, is_real.then_some(&config)));
        let error =
            findings.iter().find(|finding| finding.is_error()).cloned().map(EnforcementError::from);
        // An unreadable trust record counts as untrusted.
        let only_tightens = is_real && user.is_some() && !matches!(Trust::of(&root), Ok(Some(_)));
        let role_root = root.clone();
        let project = Project {
            root,
            config,
            enforcement,
            user,
            only_tightens,
            role_root,
            sources,
            compiled,
        };
        (project, error)
    }
}

impl Project {
    /// Loads as much as can be loaded, and says what could not be.
    pub fn load(
        root: PathBuf,
        stock: &[SourceFile],
        is_triggered: impl Fn(&str) -> bool,
    ) -> (Project, Option<EnforcementError>) {
        Found::at(root).load(stock, is_triggered)
    }

    /// Loads only the user's install, for a session at `root`. No file under `root` affects it.
    pub fn of_user(root: PathBuf, is_triggered: impl Fn(&str) -> bool) -> Project {
        Project { role_root: nowhere(), ..Found::outside(root).load(&[], is_triggered).0 }
    }

    /// Whether the user wrote a rule with this id, which no project can switch off.
    pub fn is_users_own_rule(&self, id: &str) -> bool {
        self.user.as_ref().is_some_and(|layer| layer.has_own_rule(id))
    }

    /// Whether there is a project, and not just a folder.
    pub fn is_real(&self) -> bool {
        self.sources == self.root
    }

    /// Reads what only some events need, with what the user's install adds for `runtime`.
    pub fn details(&self, runtime: &str) -> Result<Details, EnforcementError> {
        let mut details = self.own_details()?;
        if let Some(user) = &self.user {
            user.add_details(&mut details, &self.role_root, runtime)?;
        }
        Ok(details)
    }

    /// As [`Project::details`], without the user's install.
    pub fn own_details(&self) -> Result<Details, EnforcementError> {
        Ok(match &self.compiled {
            Some(lock) => read_details(&mut lock.as_bytes())?,
            None => read_details(&mut BufReader::new(
                source::open(&self.root.join(lock::FILE)).map_err(unreadable)?,
            ))?,
        })
    }

    pub(crate) fn crate_folder(&self) -> PathBuf {
        self.root.join(&self.config.crate_folder)
    }
}

fn enforcement(
    root: &Path,
    compiled: Option<String>,
    stock: &[SourceFile],
    is_triggered: impl Fn(&str) -> bool,
) -> Result<(Enforcement, Option<String>), Finding> {
    match source::open(&root.join(lock::FILE)) {
        Ok(file) => Ok((read_enforcement(BufReader::new(file), is_triggered)?, None)),
        // Slower, but deleting the lock file must not switch the rules off.
        Err(error) if is_absent(&error) => {
            let lock = compiled.map_or_else(|| compile_lock(root, stock), Ok)?;
            Ok((read_enforcement(lock.as_bytes(), is_triggered)?, Some(lock)))
        }
        Err(error) => Err(unreadable(error)),
    }
}

/// The lock file that the sources at `root` would give, or their first mistake.
pub(crate) fn compile_lock(root: &Path, stock: &[SourceFile]) -> Result<String, Finding> {
    let compilation = compile(Request { root, stock, packs: None, plan: None })?;
    let mistake = compilation.findings.iter().find(|finding| finding.is_error()).cloned();
    mistake.map_or(Ok(compilation.lock), Err)
}

fn unreadable(error: io::Error) -> Finding {
    let help = "delete it, and run `harness generate`";
    let message = format!("cannot read this: {error}");
    Finding::new(Lint::UnreadableFile, &Span::file(lock::FILE), message, help)
}

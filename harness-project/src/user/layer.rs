//! Merges the user's lock file into a project's, for the hook.
//!
//! The user's own rules apply everywhere. A project that enables the stock catalog decides which
//! stock rules are in force. Otherwise the user's install decides, except for what the project
//! disables. Until a project is trusted, the hook also judges under the user's lock file alone.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use harness_core::finding::{Finding, Lint, Span};
use harness_core::lock::{self, Details, Enforcement, UserFacts, read_details, read_enforcement};
use harness_core::model::Config;
use harness_core::source::{self, is_absent};

use super::key;
use crate::state::StateError;

/// What the user's install adds to a project.
#[derive(Debug)]
pub struct Layer {
    folder: PathBuf,
    facts: UserFacts,
    added_stances: Vec<String>,
    /// Whether the project has the stock catalog itself.
    is_stock_covered: bool,
}

pub(crate) struct UserLock {
    folder: PathBuf,
    enforcement: Enforcement,
}

impl UserLock {
    /// `None` if the user has not run `harness sync`.
    pub(crate) fn read(is_triggered: impl Fn(&str) -> bool) -> Result<Option<UserLock>, Finding> {
        let Ok(folder) = super::folder() else { return Ok(None) };
        let file = match source::open(&folder.join(lock::FILE)) {
            Err(error) if is_absent(&error) => return Ok(None),
            file => file.map_err(|error| damaged(&folder, &error))?,
        };
        let enforcement = read_enforcement(BufReader::new(file), is_triggered)
            .map_err(|finding| damaged(&folder, &finding.message))?;
        Ok(Some(UserLock { folder, enforcement }))
    }

    /// Adds to `project` what it lacks. `config` is `None` outside any project.
    pub(crate) fn merge_into(self, project: &mut Enforcement, config: Option<&Config>) -> Layer {
        let UserLock { folder, enforcement: Enforcement { guards, mut facts } } = self;
        let user = facts.user.take().unwrap_or_default();
        let is_stock_covered = config.is_some_and(|config| config.catalog);
        let applies = |kind: &str, id: &String, own: &[String]| {
            own.contains(id) || !(is_stock_covered || is_disabled(config, &format!("{kind}/{id}")))
        };
        for guard in guards.into_iter().filter(|it| applies("rules", &it.rule, &user.own_rules)) {
            if !project.guards.contains(&guard) {
                project.guards.push(guard);
            }
        }
        facts.stances.retain(|axis, _| {
            !project.facts.stances.contains_key(axis) && applies("stances", axis, &user.own_stances)
        });
        facts.rendered.retain(|axis, _| facts.stances.contains_key(axis));
        let added_stances = facts.stances.keys().cloned().collect();
        project.facts.stances.append(&mut facts.stances);
        project.facts.rendered.append(&mut facts.rendered);
        project.facts.controls.append(&mut facts.controls);
        project.facts.guards_shell |= facts.guards_shell;
        Layer { folder, facts: user, added_stances, is_stock_covered }
    }
}

impl Layer {
    /// Whether `sync` serves this runtime.
    pub fn serves(&self, runtime: &str) -> bool {
        self.facts.runtimes.iter().any(|served| served == runtime)
    }

    /// Whether the stance comes from the user's install, and not from the project.
    pub fn adds_stance(&self, axis: &str) -> bool {
        self.added_stances.iter().any(|added| added == axis)
    }

    pub(crate) fn has_own_rule(&self, id: &str) -> bool {
        self.facts.own_rules.iter().any(|own| own == id)
    }

    /// Whether the stance's text is among the user's own instructions.
    pub fn has_own_stance(&self, axis: &str) -> bool {
        self.facts.own_stances.iter().any(|own| own == axis)
    }

    /// Our copy of the user's instructions for `runtime`.
    pub fn instructions_copy(&self, runtime: &str) -> PathBuf {
        super::instructions_copy(&self.folder, runtime)
    }

    /// The user's own details, with nothing of the project's.
    pub fn details(&self) -> Result<Details, Finding> {
        let file = source::open(&self.folder.join(lock::FILE));
        let file = file.map_err(|error| damaged(&self.folder, &error))?;
        read_details(&mut BufReader::new(file))
            .map_err(|finding| damaged(&self.folder, &finding.message))
    }

    /// Adds the user's stances, rule digests and roles for `runtime` to the details of the project
    /// at `root`. The project's own entries win.
    pub(crate) fn add_details(
        &self,
        details: &mut Details,
        root: &Path,
        runtime: &str,
    ) -> Result<(), Finding> {
        let mut user = self.details()?;
        let variants = user.variants.into_iter();
        details.variants.extend(variants.filter(|((axis, _), _)| self.adds_stance(axis)));
        if self.adds_stance(harness_core::model::COST) {
            details.costs = user.costs;
        }
        for (id, digest) in user.rule_digests {
            if !self.is_stock_covered || self.facts.own_rules.contains(&id) {
                details.rule_digests.entry(id).or_insert(digest);
            }
        }
        let Some(served) = user.runtimes.remove(runtime) else { return Ok(()) };
        let in_project = user.user.as_ref().and_then(|user| user.project_role_paths.get(runtime));
        for (id, role) in user.roles {
            // A role's limits apply only to the definition that we wrote, not to a hand-written one of that name.
            let Some(path) = served.role_path.as_ref().map(|it| it.replace("{id}", &id)) else {
                break;
            };
            let ours = key(Path::new(&path));
            let is_hidden = in_project.map(|it| root.join(it.replace("{id}", &id)));
            let is_hidden = is_hidden.is_some_and(|it| it.exists() && key(&it) != ours);
            if let Some(digest) = user.files.get(&ours).filter(|_| !is_hidden) {
                details.files.insert(path, digest.clone());
                details.roles.entry(id).or_insert(role);
            }
        }
        details.runtimes.entry(runtime.to_owned()).or_insert(served);
        Ok(())
    }
}

/// Whether the project switches off the primitive with this key.
pub fn is_disabled(config: Option<&Config>, key: &str) -> bool {
    config.is_some_and(|config| config.disable.iter().any(|disabled| disabled.text == key))
}

/// Refuses the lock file in `folder` if a later release wrote it.
pub fn check_version(folder: &Path) -> Result<(), StateError> {
    let path = folder.join(lock::FILE);
    match source::open(&path).ok().and_then(|file| BufReader::new(file).lines().next()) {
        Some(Ok(line)) if lock::is_newer(&line) => Err(StateError::newer(&path)),
        _ => Ok(()),
    }
}

fn damaged(folder: &Path, cause: &dyn std::fmt::Display) -> Finding {
    let span = Span::file(folder.join(lock::FILE).display().to_string());
    let help = match check_version(folder) {
        Ok(()) => "ask the user to run `harness sync` in their own terminal",
        Err(_) => "upgrade `harness`",
    };
    Finding::new(Lint::UnreadableFile, &span, cause.to_string(), help)
}

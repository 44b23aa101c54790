//! Overrides that send the BMad Method's subagents to our roles, and whether they still fit it.
//!
//! The user installs BMad. Nothing of it is shipped or run here, and only `_bmad/custom/` is written.

mod drift;

use std::path::{Path, PathBuf};

use harness_core::install::{Action, Change};
use harness_core::model::{Catalog, Kind};
use harness_core::source::{SourceFile, content_digest, entries_in};
use serde::Serialize;

const FOLDER: &str = "_bmad";

/// Our override for each skill, and the roles that it names.
const TEMPLATES: [(&str, &str, &[&str]); 3] = [
    ("bmad-build", include_str!("overrides/bmad-build.toml"), &["builder", "reviewer"]),
    (
        "bmad-build-auto",
        include_str!("overrides/bmad-build-auto.toml"),
        &["builder", "reviewer", "spec-reviewer"],
    ),
    (
        "bmad-code-review",
        include_str!("overrides/bmad-code-review.toml"),
        &["reviewer", "spec-reviewer"],
    ),
];

/// An installation of BMad.
#[derive(Debug)]
pub struct Framework {
    /// The folder that holds `_bmad/`.
    pub root: PathBuf,
}

/// The status of one of our overrides in the installation.
#[derive(Debug, Serialize)]
pub struct Override {
    /// The skill that it is for.
    pub skill: &'static str,
    /// What lies at its path.
    #[serde(rename = "status")]
    pub presence: Presence,
    /// Its mismatches with the installed skill. It is written only if there are none.
    pub drift: Vec<String>,
    #[serde(skip)]
    template: &'static str,
}

/// What lies at an override's path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Presence {
    /// The skill itself is not installed.
    Skipped,
    /// Nothing.
    NotInstalled,
    /// Our override.
    Installed,
    /// Something else.
    Different,
}

impl Framework {
    /// The installation in `root`, if there is one.
    pub fn at(root: &Path) -> Option<Framework> {
        root.join(FOLDER).is_dir().then(|| Framework { root: root.to_owned() })
    }

    /// Checks each override against the installed skills, and against `catalog` if there is one.
    pub fn overrides(&self, catalog: Option<&Catalog>) -> Vec<Override> {
        Vec::from_iter(TEMPLATES.map(|(skill, template, roles)| {
            let mut checked =
                Override { skill, presence: Presence::Skipped, drift: Vec::new(), template };
            let copies = self.copies_of(skill);
            if !copies.is_empty() {
                checked.presence = self.presence(&checked);
                checked.drift = drift::find(&self.root, &copies, template);
                let is_missing =
                    |role: &&&str| catalog.is_some_and(|it| !it.declares(Kind::Role, role));
                let missing = roles.iter().filter(is_missing);
                checked
                    .drift
                    .extend(missing.map(|role| format!("the project has no role `{role}`")));
            }
            checked
        }))
    }

    /// The changes that install an override. A different file at its path is first moved to a free name.
    pub fn changes(&self, wanted: &Override) -> Vec<Change> {
        let path = wanted.path();
        let mut backups = (1..u32::MAX).map(|number| format!("{path}.{number}.kept"));
        let backup = backups.find(|backup| self.root.join(backup).symlink_metadata().is_err());
        let move_aside =
            backup.filter(|_| wanted.presence == Presence::Different).map(Action::MoveTo);
        let write = Action::write(wanted.template, true);
        let actions = move_aside.into_iter().chain([write]);
        actions.map(|action| Change { path: path.clone(), action }).collect()
    }

    /// BMad copies each skill into a hidden folder of every tool that it was installed for.
    fn copies_of(&self, skill: &str) -> Vec<String> {
        let names = entries_in(&self.root).filter_map(|entry| entry.file_name().into_string().ok());
        let hidden = names.filter(|name| name.starts_with('.'));
        let mut copies = Vec::from_iter(hidden.map(|folder| format!("{folder}/skills/{skill}")));
        copies.retain(|copy| self.root.join(copy).is_dir());
        copies.sort();
        copies
    }

    fn presence(&self, wanted: &Override) -> Presence {
        match SourceFile::read(&self.root, &wanted.path()) {
            Ok(Some(file)) if file.digest() == content_digest(wanted.template.as_bytes()) => {
                Presence::Installed
            }
            Ok(None) if !self.root.join(wanted.path()).is_symlink() => Presence::NotInstalled,
            _ => Presence::Different,
        }
    }
}

impl Override {
    /// Where BMad reads it, from the framework's root.
    pub fn path(&self) -> String {
        format!("{FOLDER}/custom/{}.user.toml", self.skill)
    }
}

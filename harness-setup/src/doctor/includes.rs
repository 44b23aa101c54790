//! Lists the repositories that primitives come from. It asks no source whether a pin is behind.

use harness_adapters::port::setup::Level;
use harness_core::model::GitSource;
use harness_core::pin::{Pin, Pins};
use serde::Serialize;

use super::Subject;

/// One pinned repository.
#[derive(Debug, Serialize)]
pub struct Include {
    /// Whose configuration names it.
    pub level: Level,
    /// What that configuration asks for.
    #[serde(flatten)]
    pub source: GitSource,
    /// The commit that is pinned.
    pub commit: String,
}

pub(super) fn of(subject: &Subject) -> Vec<Include> {
    let project = subject.project.iter().map(|(root, _)| (Level::Project, Pins::of_project(root)));
    let user = subject.user.iter().map(|(it, _)| (Level::User, Pins::of_user(&it.sources)));
    let includes = project.chain(user).flat_map(|(level, pins)| {
        let pins = pins.unwrap_or_default().intact.into_iter();
        pins.map(move |Pin { source, commit, .. }| Include { level, source, commit })
    });
    includes.collect()
}

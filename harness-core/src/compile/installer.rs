//! The command that installs `harness` for a project, as far as its committed files say.

use std::path::Path;

use crate::event::path::{normalize, slashed};
use crate::model::Config;
use crate::parse::rust::Manifest;

/// A command that names a person, for a project that has no install command.
const WHOM_TO_ASK: &str = "\
git log -1 --format='Ask %an how to install harness.' -- harness.toml
  # The project names no install command. Ask whoever maintains harness.toml to record one as hook.install.";

/// What the hook's registration prints after "To repair it, run:".
///
/// It is kept in a file, since Codex asks for approval again whenever the registered line changes.
/// Some registrations join its lines, so all but the first are indented comments.
pub(super) fn install_advice(config: &Config, manifest: Option<&Manifest>) -> Option<String> {
    let command = install_command(config, manifest);
    let command = command.as_deref().or(config.has_install_file.then_some(WHOM_TO_ASK))?;
    Some(format!(
        "{command}\n  # harness must be on PATH. An install inside the project, as in node_modules or .venv, is not.\n"
    ))
}

/// The project's own `hook.install`, or else the source of its `harness` dependency.
///
/// The command is committed, so a machine-specific source or a URL with a password gives `None`.
pub(crate) fn install_command(config: &Config, manifest: Option<&Manifest>) -> Option<String> {
    if let Some(command) = &config.install {
        return Some(command.clone());
    }
    let manifest = manifest?;
    if let Some(url) = manifest.harness_source("git") {
        let pin = |key| Some((key, manifest.harness_source(key)?));
        return from_git(url, ["rev", "tag", "branch"].into_iter().find_map(pin));
    }
    let path = manifest.harness_source("path").map(Path::new).filter(|path| path.is_relative())?;
    Some(from_path(&normalize(&Path::new(&config.crate_folder).join(path))))
}

/// The command that installs from a git URL, at a `pin` such as `("tag", "v1")`; `None` if it is not fit to commit.
pub fn from_git(url: &str, pin: Option<(&str, &str)>) -> Option<String> {
    let has_password = url
        .split_once("://")
        .and_then(|(_, rest)| rest.split_once('@'))
        .is_some_and(|(user, _)| user != "git");
    let pin = pin.map(|(key, value)| format!(" --{key} {}", quote(value))).unwrap_or_default();
    (!has_password && !url.starts_with("file:"))
        .then(|| format!("cargo install --locked --git {}{pin} harness", quote(url)))
}

/// The command that installs from a checkout.
pub(crate) fn from_path(checkout: &Path) -> String {
    format!("cargo install --locked --path {}", quote(&slashed(checkout)))
}

fn quote(word: &str) -> String {
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || "/:._-@+".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

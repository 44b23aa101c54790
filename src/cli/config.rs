//! `harness config get|set`, on the user's own `harness.toml`.

use harness_core::compile::UserCompilation;
use harness_core::install::{WriteError, write_durably};
use harness_core::model::Config;
use harness_project::paths::real;
use harness_setup::user::Install;
use serde_json::Value as Json;

use super::report::{Failure, Outcome, Status, print, print_json, tell};

/// Keys that only take effect in a project's `harness.toml`.
const PROJECT_ONLY_KEYS: [&str; 6] = ["out", "crate", "pack", "packs", "gate", "experiments"];

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print one setting, or all of them
    ///
    /// Exits with 1 if the key is not set and has no default.
    #[command(verbatim_doc_comment)]
    Get {
        /// A dotted key, such as `stances.autonomy`
        key: Option<String>,
    },
    /// Change one setting, unless that adds a mistake
    ///
    /// Comments and the order of keys stay. Run `harness sync` afterwards.
    #[command(verbatim_doc_comment)]
    Set {
        /// A dotted key, such as `identity.name`
        key: String,
        /// Text, or a TOML value such as `true` or `["a", "b"]`
        value: String,
    },
}

pub(super) fn run(command: &Command) -> Outcome {
    let install = Install::open()?;
    match command {
        Command::Get { key } => get(&install, key.as_deref()),
        Command::Set { key, value } => set(&install, key, value),
    }
}

fn get(install: &Install, key: Option<&str>) -> Outcome {
    let written = install.settings()?;
    let (all, path) = (written.to_json(), key.into_iter().flat_map(|key| key.split('.')));
    let default = || default_of(key?, &install.compile(&written, crate::STOCK));
    match path.into_iter().try_fold(&all, |value, name| value.get(name)).cloned().or_else(default) {
        Some(Json::String(text)) => print(text),
        Some(table @ Json::Object(_)) => print_json(&table),
        Some(value) => print(value),
        None => {
            tell(format_args!("`{}` is not set", key.unwrap_or_default()));
            return Ok(Status::Findings);
        }
    }
    Ok(Status::Success)
}

/// The value in force when the file does not set `key`.
fn default_of(key: &str, compiled: &UserCompilation) -> Option<Json> {
    let UserCompilation { config, catalog, runtimes, .. } = compiled;
    Some(match key {
        "runtimes" => runtimes.iter().map(|runtime| runtime.name.as_str()).collect(),
        "catalog" => config.catalog.into(),
        "caps.tokens" => config.caps.tokens.into(),
        "caps.lines" => config.caps.lines.into(),
        _ => catalog.stance(key.strip_prefix("stances.")?)?.default.clone().into(),
    })
}

fn set(install: &Install, key: &str, value: &str) -> Outcome {
    if PROJECT_ONLY_KEYS.contains(&key.split('.').next().unwrap_or_default()) {
        let message = format!("`{key}` is a project's setting");
        return Err(Failure::new(message, "write it in that project's harness.toml"));
    }
    install.settings()?;
    let path = real(&install.sources.join(Config::FILE));
    let edited = install.with_setting(key, value, crate::STOCK).map_err(|finding| {
        Failure::new(format!("{}, so nothing was changed", finding.message), finding.help)
    })?;
    write_durably(&path, &edited, None, None)
        .map_err(|cause| WriteError { path: path.display().to_string(), cause })?;
    print(format_args!(
        "set `{key}` in {}; `harness sync` brings the runtimes' folders in line",
        path.display()
    ));
    Ok(Status::Success)
}

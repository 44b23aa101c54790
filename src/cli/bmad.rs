//! `harness bmad`.

use std::path::{Path, PathBuf};

use harness_core::compile::find_root;
use harness_core::text::one_line;
use harness_project::bmad::{Framework, Override, Presence};
use serde_json::json;

use super::project;
use super::report::{Failure, Outcome, Status, print, print_json, tell};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Say whether each override fits the installed skills; writes nothing
    ///
    /// An override is a file that sends the subagents of one BMad skill to this project's roles.
    /// Exits with 1 if one no longer fits, or if there is no `_bmad/`.
    #[command(verbatim_doc_comment)]
    Check {
        /// The folder that holds `_bmad/` [default: the nearest]
        root: Option<PathBuf>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write each override that fits
    ///
    /// Exits with 1 if one no longer fits, or if there is no `_bmad/`. Exits with 2 if a
    /// different file is in the way; that file is kept.
    #[command(verbatim_doc_comment)]
    Apply {
        /// The folder that holds `_bmad/` [default: the nearest]
        root: Option<PathBuf>,
        /// Move a file that is in the way aside, and write the override
        #[arg(long)]
        force: bool,
    },
}

pub(super) fn run(command: &Command) -> Outcome {
    let (Command::Check { root, .. } | Command::Apply { root, .. }) = command;
    let framework = find(root.as_deref())?;
    // Outside a project, the roles can only come from a user-level install.
    let compilation =
        find_root(&framework.root).map(|root| project::compile(&root, None)).transpose()?;
    let overrides = framework.overrides(compilation.as_ref().map(|it| &it.catalog));
    let mut status = Status::Success;
    if overrides.iter().any(|each| !each.drift.is_empty()) {
        status = Status::Findings;
    }
    match command {
        Command::Check { json: true, .. } => print_json(&json!({ "overrides": overrides })),
        Command::Check { .. } => overrides.iter().for_each(show),
        Command::Apply { force, .. } => {
            for each in &overrides {
                match each.presence {
                    Presence::Different if each.drift.is_empty() && !force => {
                        let help = "`--force` moves it aside, and writes ours";
                        tell(format_args!("conflict: {} differs; help: {help}", each.path()));
                        status = Status::Conflict;
                    }
                    Presence::Different | Presence::NotInstalled if each.drift.is_empty() => {
                        for change in framework.changes(each) {
                            change.apply_inside(&framework.root)?;
                            print(change);
                        }
                    }
                    _ => show(each),
                }
            }
        }
    }
    Ok(status)
}

fn find(root: Option<&Path>) -> Result<Framework, Failure> {
    let here = project::working_folder()?;
    let (folder, above) = root.map_or((here.clone(), usize::MAX), |root| (here.join(root), 1));
    folder.ancestors().take(above).find_map(Framework::at).ok_or_else(|| {
        Failure::found(
            format!("there is no _bmad/ in {}", folder.display()),
            "run `npx bmad-method install`, or name the checkout that has it",
        )
    })
}

fn show(checked: &Override) {
    let presence = match checked.presence {
        Presence::Skipped => "skipped, as BMad lacks this skill here",
        Presence::NotInstalled => "not installed",
        Presence::Installed => "installed",
        Presence::Different => "different",
    };
    print(format_args!("{}: {presence}", checked.skill));
    checked.drift.iter().for_each(|drift| print(format_args!("    drift: {}", one_line(drift))));
    if !checked.drift.is_empty() {
        print(format_args!(
            "    help: mend that or install BMad 6.12 again; until then, do without {}",
            checked.path()
        ));
    }
}

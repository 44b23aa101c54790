//! The checkouts whose own code the user lets hooks run, and whose settings may loosen the user's guards.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use harness_core::model::Gate;
use harness_core::text::{digest, sha256};
use serde::{Deserialize, Serialize};

use super::StateError;
use crate::checkout::Checkout;
use crate::paths::canonical;
use crate::worktrees::identity;

/// The user's trust in one [`Checkout`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Trust {
    /// The project's folder in its repository's main worktree, as it was then.
    project: PathBuf,
    /// The folder in which the user ran `harness trust`.
    pub(crate) checkout: PathBuf,
    /// Where Cargo said that checkout's binaries go.
    pub(crate) target_folder: Option<PathBuf>,
    /// The SHA-256 of the gate's command, as the user was shown it. A short digest could be made to collide.
    gate: Option<String>,
    /// The SHA-256 of each command that a rule runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    commands: Vec<String>,
    /// Where this record and the checkout's binaries are kept.
    #[serde(skip)]
    pub(crate) folder: PathBuf,
}

impl Trust {
    /// Records the trust.
    pub fn grant(
        root: &Path,
        target_folder: Option<PathBuf>,
        gate: Option<&Gate>,
        commands: &[String],
    ) -> Result<Trust, StateError> {
        let mut folder = folder_of(root)?;
        if !folder.exists() {
            folder.set_file_name(Checkout::of(root).map_err(StateError::at(root))?.lasting_id());
        }
        let trust = Trust {
            project: identity(root),
            checkout: canonical(root),
            target_folder,
            gate: gate.map(|gate| sha256(&gate.command)),
            commands: commands.iter().map(sha256).collect(),
            folder,
        };
        super::write(&trust.folder.join(RECORD), &trust)?;
        Ok(trust)
    }

    /// Forgets the trust, and the binaries kept under it.
    pub fn withdraw(root: &Path) -> Result<(), StateError> {
        let folder = folder_of(root)?;
        match fs::remove_dir_all(&folder) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(StateError::at(&folder)(error))
            }
            _ => Ok(()),
        }
    }

    /// The trust for the project at `root`, if the user gave it.
    pub fn of(root: &Path) -> Result<Option<Trust>, StateError> {
        let folder = folder_of(root)?;
        Ok(super::read(&folder.join(RECORD))?.map(|trust| Trust { folder, ..trust }))
    }

    /// Whether the user trusted this very command.
    pub fn covers(&self, gate: &Gate) -> bool {
        self.gate == Some(sha256(&gate.command))
    }

    /// Whether the user trusted this very command of a `run` rule.
    pub fn covers_command(&self, command: &str) -> bool {
        self.commands.contains(&sha256(command))
    }
}

const RECORD: &str = "trust.json";

/// The checkout's folder in the state. A folder stored under an older id is renamed first.
fn folder_of(root: &Path) -> Result<PathBuf, StateError> {
    let projects = super::folder()?.join("projects");
    let checkout = Checkout::of(root).map_err(StateError::at(root))?;
    let folder = projects.join(&checkout.id);
    if folder.exists() {
        return Ok(folder);
    }
    // An earlier release named it after the path.
    let by_path = digest(checkout.project.as_os_str().as_encoded_bytes());
    for name in checkout.id_outside_git().iter().chain([&by_path]) {
        let former = projects.join(name);
        // A checkout that is younger than the record is not the one that the user trusted.
        let written = fs::metadata(former.join(RECORD)).and_then(|file| file.modified());
        if !written.is_ok_and(|written| checkout.existed_at(written)) {
            continue;
        }
        let lasting = projects.join(checkout.lasting_id());
        match super::read::<Trust>(&former.join(RECORD)) {
            // Short path digests can collide, so the record must name this project.
            Ok(Some(trust)) if *name == by_path && trust.project != checkout.project => {}
            // Another hook may have renamed it meanwhile.
            Ok(_) if fs::rename(&former, &lasting).is_ok() || lasting.exists() => {
                return Ok(lasting);
            }
            _ => return Ok(former),
        }
    }
    Ok(folder)
}

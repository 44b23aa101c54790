//! Which of the user's databases belongs to which project.
//!
//! A database follows a checkout that is moved, and stays at a path whose checkout is replaced, as by a
//! new clone. Its file is never renamed, since a server may have it open.

use std::collections::BTreeSet;
use std::path::Path;

use harness_core::text::digest;
use serde::{Deserialize, Serialize};

use super::StateError;
use crate::checkout::Checkout;

/// The project that uses one database. The record's file has the database's name.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Owner {
    /// The digest of the path at which it was last opened.
    place: String,
    /// The ids of the checkouts that have opened it.
    checkouts: BTreeSet<String>,
}

/// The name of the database of the project at `root`, without an extension.
pub fn name_of(root: &Path) -> Result<String, StateError> {
    let folder = super::folder()?.join("database-owners");
    let checkout = Checkout::of(root).map_err(StateError::at(root))?;
    let place = digest(checkout.project.as_os_str().as_encoded_bytes());
    let ids =
        BTreeSet::from_iter(checkout.id_outside_git().into_iter().chain([checkout.id.clone()]));

    let owners = super::read_all::<Owner>(&folder);
    let known = owners.iter().find(|(_, owner)| !owner.checkouts.is_disjoint(&ids));
    let known = known.or_else(|| owners.iter().find(|(_, owner)| owner.place == place));
    let (record, before) = known.cloned().unwrap_or_else(|| {
        // A database is named after its first path, unless a project took that name with it when it moved.
        let [by_path, by_id] =
            [&place, &checkout.id].map(|name| folder.join(format!("{name}.json")));
        let is_taken = owners.iter().any(|(record, _)| *record == by_path);
        (if is_taken { by_id } else { by_path }, Owner::default())
    });
    let owner = Owner { place, checkouts: &before.checkouts | &ids };
    if owner != before {
        super::write(&record, &owner)?;
    }
    Ok(record.file_stem().unwrap_or_default().to_string_lossy().into_owned())
}

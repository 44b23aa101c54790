//! What the hook needs at only some events, and so reads only then.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{Authority, Catalog};

/// The catalog, as far as sessions and subagents need it.
#[derive(Debug, Default)]
pub struct Details {
    /// The text of each variant, by stance and variant.
    pub variants: BTreeMap<(String, String), String>,
    /// Each role, by id.
    pub roles: BTreeMap<String, RoleDetail>,
}

/// What the hook knows of a role.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RoleDetail {
    /// What it may change.
    pub authority: Authority,
}

/// One line of the lock file.
#[derive(Serialize, Deserialize)]
#[serde(tag = "of", rename_all = "lowercase")]
pub(super) enum Detail {
    Variant { stance: String, id: String, text: String },
    Role { id: String, role: RoleDetail },
}

impl Details {
    pub(crate) fn of(catalog: &Catalog) -> Details {
        let variants = catalog.stances.iter().flat_map(|stance| {
            stance.variants.iter().map(|variant| {
                ((stance.id().to_owned(), variant.id.clone()), variant.text.text().to_owned())
            })
        });
        let roles = catalog
            .roles
            .iter()
            .map(|role| (role.id().to_owned(), RoleDetail { authority: role.authority }));
        Details { variants: variants.collect(), roles: roles.collect() }
    }

    pub(super) fn into_records(self) -> impl Iterator<Item = Detail> {
        let variants = self.variants.into_iter().map(|((stance, id), text)| Detail::Variant {
            stance,
            id,
            text,
        });
        variants.chain(self.roles.into_iter().map(|(id, role)| Detail::Role { id, role }))
    }

    pub(super) fn absorb(&mut self, detail: Detail) {
        match detail {
            Detail::Variant { stance, id, text } => drop(self.variants.insert((stance, id), text)),
            Detail::Role { id, role } => drop(self.roles.insert(id, role)),
        }
    }
}

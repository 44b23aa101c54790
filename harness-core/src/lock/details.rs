//! What the hook needs at only some events, and so reads only then.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};

use super::{ArmTexts, UserDetails};
use crate::event::path::matches_glob;
use crate::gist::gist;
use crate::model::{Authority, COST, Catalog, Class, CostTable, Effort, Origin, Primitive, Role};
use crate::source::content_digest;

/// The catalog, as far as sessions and subagents need it.
#[derive(Debug, Default)]
pub struct Details {
    /// The text of each variant, by stance and variant.
    pub variants: BTreeMap<(String, String), String>,
    /// What the arms of experiments are told, besides a variant.
    pub arm_texts: ArmTexts,
    /// Each role, by id.
    pub roles: BTreeMap<String, RoleDetail>,
    /// The digest of each rule, by id. The lock file has these among its primitives.
    pub rule_digests: BTreeMap<String, String>,
    /// The table of each variant of `cost`.
    pub costs: BTreeMap<String, CostTable>,
    /// Each runtime in force, by name.
    pub runtimes: BTreeMap<String, RuntimeDetail>,
    /// The gist, or else the digest, of each file that was generated, by path; known only once the lock file is read.
    pub files: BTreeMap<String, String>,
    /// What a user-level install adds.
    pub user: Option<UserDetails>,
}

/// What the hook knows of a role.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RoleDetail {
    /// What it may change.
    pub authority: Authority,
    /// Globs of the documents that it may write.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<String>,
    /// Its own class; `None` for the session's model.
    pub class: Option<Class>,
    /// Its own effort.
    pub effort: Effort,
    /// Whether a cost row sets only its budget, and leaves its class and effort alone.
    pub is_fixed: bool,
    /// Whether it is from the stock catalog.
    pub is_stock: bool,
}

/// What the hook knows of a runtime's roles.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RuntimeDetail {
    /// The model for each class that has one.
    pub models: BTreeMap<Class, String>,
    /// Where it reads a role, with `{id}` for the role's id.
    pub role_path: Option<String>,
}

/// One line of the lock file.
#[derive(Serialize, Deserialize)]
#[serde(tag = "of", rename_all = "lowercase")]
pub(super) enum Detail {
    Variant { stance: String, id: String, text: String },
    Arm { experiment: String, id: String, text: String },
    Role { id: String, role: RoleDetail },
    Cost { id: String, table: CostTable },
    Runtime { id: String, runtime: RuntimeDetail },
    User { user: UserDetails },
}

impl Details {
    /// The details of `catalog`, with no runtime in force.
    pub fn of(catalog: &Catalog) -> Details {
        let variants = catalog.stances.iter().flat_map(|stance| {
            stance.variants.iter().map(|variant| {
                ((stance.id().to_owned(), variant.id.clone()), variant.text.text().to_owned())
            })
        });
        let cost = catalog.stance(COST);
        let are_rows_stock = cost.is_some_and(|cost| cost.declaration.origin == Origin::Stock);
        let roles = catalog.roles.iter();
        let roles = roles.map(|role| (role.id().to_owned(), RoleDetail::of(role, are_rows_stock)));
        Details {
            variants: variants.collect(),
            roles: roles.collect(),
            costs: cost.map(|cost| cost.costs.tables.clone()).unwrap_or_default(),
            ..Details::default()
        }
    }

    /// Whether `bytes` are the file that was generated at `path`, formatted or not.
    pub fn is_intact(&self, path: &str, bytes: &[u8]) -> bool {
        self.files.get(path).is_some_and(|recorded| {
            content_digest(bytes) == *recorded || gist(path, bytes).as_ref() == Some(recorded)
        })
    }

    pub(super) fn into_records(self) -> impl Iterator<Item = Detail> {
        let variants = self.variants.into_iter().map(|((stance, id), text)| Detail::Variant {
            stance,
            id,
            text,
        });
        let arms = self.arm_texts.into_iter();
        variants
            .chain(arms.map(|((experiment, id), text)| Detail::Arm { experiment, id, text }))
            .chain(self.roles.into_iter().map(|(id, role)| Detail::Role { id, role }))
            .chain(self.costs.into_iter().map(|(id, table)| Detail::Cost { id, table }))
            .chain(self.runtimes.into_iter().map(|(id, runtime)| Detail::Runtime { id, runtime }))
            .chain(self.user.map(|user| Detail::User { user }))
    }

    pub(super) fn absorb(&mut self, detail: Detail) {
        match detail {
            Detail::Variant { stance, id, text } => drop(self.variants.insert((stance, id), text)),
            Detail::Arm { experiment, id, text } => {
                drop(self.arm_texts.insert((experiment, id), text))
            }
            Detail::Role { id, role } => drop(self.roles.insert(id, role)),
            Detail::Cost { id, table } => drop(self.costs.insert(id, table)),
            Detail::Runtime { id, runtime } => drop(self.runtimes.insert(id, runtime)),
            Detail::User { user } => self.user = Some(user),
        }
    }
}

impl RoleDetail {
    fn of(role: &Primitive<Role>, are_rows_stock: bool) -> RoleDetail {
        let is_stock = role.declaration.origin == Origin::Stock;
        RoleDetail {
            authority: role.authority,
            writes: role.writes.clone(),
            class: role.class,
            effort: role.effort.unwrap_or(Effort::Medium),
            // Stock cost rows do not override the class and effort of a role that is not stock.
            is_fixed: role.is_fixed || (are_rows_stock && !is_stock),
            is_stock,
        }
    }

    /// Whether `path`, relative to the project, is one of this role's documents.
    pub fn is_document(&self, path: &str) -> bool {
        let is_inside = !path.starts_with("~/")
            && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        is_inside && self.writes.iter().any(|glob| matches_glob(glob, path))
    }
}

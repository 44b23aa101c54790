//! Adds, changes and removes accounts.
//!
//! An account that loses the right to approve also loses its approvals of pending actions.

use harness_project::state::now;
use serde_json::json;

use crate::accounts::{Person, Role, check_name, existing};
use crate::refusal::{Refusal, RefusalKind};
use crate::{Store, audit, queue};

/// Adds an account. Without a password it cannot sign in, and serves only to own tokens.
pub fn add_account(
    store: &Store,
    admin: &Person,
    name: &str,
    role: Role,
    password_hash: Option<&str>,
) -> Result<(), Refusal> {
    check_name(name)?;
    store.write(|db| {
        admin.require(db, Role::Admin)?;
        let insert = "INSERT INTO harness_accounts VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        if db.execute(insert, (name, role, password_hash, now()))? == 0 {
            let cause = format!("there is already an account `{name}`");
            return Err(
                RefusalKind::Invalid.because(cause, "change it with `harness accounts set`")
            );
        }
        let data = json!({ "role": role, "password_hash": password_hash.map(audit::fingerprint) });
        Ok(audit::append(db, admin, "account.added", name, data)?)
    })
}

/// Changes an account's role, its password or both. Anyone may change their own password.
pub fn change_account(
    store: &Store,
    person: &Person,
    name: &str,
    role: Option<Role>,
    password_hash: Option<&str>,
) -> Result<(), Refusal> {
    store.write(|db| {
        let is_own_password = role.is_none() && person.account() == Some(name);
        person.require(db, if is_own_password { Role::Viewer } else { Role::Admin })?;
        existing(db, name)?;
        db.execute(
            "UPDATE harness_accounts SET role = COALESCE($2, role), password_hash = COALESCE($3, password_hash) WHERE name = $1",
            (name, role, password_hash),
        )?;
        if role.is_some_and(|role| role < Role::Approver) {
            queue::withdraw_approvals(db, person, name)?;
        }
        // Only what was set is recorded, so that the entry vouches for nothing else in the row.
        let mut data = json!({ "new_password": password_hash.is_some() });
        if let Some(role) = role {
            data["role"] = json!(role);
        }
        if let Some(hash) = password_hash {
            data["password_hash"] = json!(audit::fingerprint(hash));
        }
        Ok(audit::append(db, person, "account.changed", name, data)?)
    })
}

/// Removes an account, its tokens, and its approvals of actions that still wait for a second one.
pub fn remove_account(store: &Store, admin: &Person, name: &str) -> Result<(), Refusal> {
    store.write(|db| {
        admin.require(db, Role::Admin)?;
        existing(db, name)?;
        db.execute("DELETE FROM harness_accounts WHERE name = $1", [name])?;
        queue::withdraw_approvals(db, admin, name)?;
        Ok(audit::append(db, admin, "account.removed", name, json!({}))?)
    })
}

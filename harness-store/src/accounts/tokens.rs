//! Bearer tokens, with which an agent reads and proposes on an account's behalf.

use harness_core::model::Access;
use harness_core::text::sha256;
use harness_project::state::now;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Person, Role, existing};
use crate::refusal::{Refusal, RefusalKind};
use crate::{Store, StoreError, Transaction};
use crate::{audit, random};

const PREFIX: &str = "harness_";
const SELECT: &str = "SELECT id, account, scope, surface, skill, created FROM harness_tokens";

/// A stored token, without its secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    /// What it is listed and removed by.
    pub id: String,
    /// The account responsible for it.
    pub account: String,
    /// `Write` may also propose.
    pub scope: Access,
    /// The surface whose tools it sees; `None` for the project's default.
    pub surface: Option<String>,
    /// The skill whose allowlist it is held to.
    pub skill: Option<String>,
    /// Seconds since 1970.
    pub created: u64,
}

/// Creates a token. Its secret is returned here and never again.
pub fn add(
    store: &Store,
    admin: &Person,
    account: &str,
    scope: Access,
    surface: Option<&str>,
    skill: Option<&str>,
) -> Result<(Token, String), Refusal> {
    let secret = format!("{PREFIX}{}", random::secret());
    let token = Token {
        id: random::id(),
        account: account.to_owned(),
        scope,
        surface: surface.map(str::to_owned),
        skill: skill.map(str::to_owned),
        created: now(),
    };
    store.write(|db| {
        admin.require(db, Role::Admin)?;
        existing(db, account)?;
        db.execute(
            "INSERT INTO harness_tokens VALUES ($1, $2, $3, $4, $5, $6, $7)",
            (&token.id, hash(&secret), account, scope, surface, skill, token.created),
        )?;
        let mut data = json!(token);
        data["hash"] = json!(audit::fingerprint(&hash(&secret)));
        audit::append(db, admin, "token.added", account, data)?;
        Ok((token.clone(), secret.clone()))
    })
}

/// Withdraws a token, from its next call on.
pub fn remove(store: &Store, admin: &Person, id: &str) -> Result<(), Refusal> {
    store.write(|db| {
        admin.require(db, Role::Admin)?;
        let delete = "DELETE FROM harness_tokens WHERE id = $1 RETURNING account";
        let account: String = db.query_one(delete, [id])?.ok_or_else(|| {
            // What was given may be the secret itself, so it is not repeated.
            RefusalKind::NotFound
                .because("no token has that id", "see `harness accounts token list`")
        })?;
        Ok(audit::append(db, admin, "token.removed", &account, json!({ "id": id }))?)
    })
}

/// Every token, by account.
pub fn list(db: &Transaction) -> Result<Vec<Token>, StoreError> {
    db.query(&format!("{SELECT} ORDER BY account, created, id"), ())
}

/// The token that has this secret.
pub fn authenticate(db: &Transaction, secret: &str) -> Result<Option<Token>, StoreError> {
    db.query_one(&format!("{SELECT} WHERE hash = $1"), [hash(secret)])
}

/// A quick hash is enough, since a secret is 256 random bits.
fn hash(secret: &str) -> String {
    sha256(secret)
}

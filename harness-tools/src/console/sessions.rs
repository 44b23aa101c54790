//! Who a browser's cookie belongs to.
//!
//! The database keeps only a hash of the cookie. A session is bound to the password that opened it,
//! so a new password ends it on every server, as does removing the account.

use axum::http::{HeaderMap, header};
use harness_core::text::{hex, sha256};
use harness_project::state::now;
use harness_store::accounts::{self, Account};
use harness_store::random;
use harness_store::{Store, StoreError, Transaction};
use hmac_sha256::HMAC;

use super::guard::{host, split_port};
use crate::passwords;

/// In seconds, from the sign-in.
const LIFETIME: u64 = 12 * 60 * 60;

/// A browser's secret. Before sign-in it has no session, and serves only to derive the CSRF token.
#[derive(Clone)]
pub(super) struct Cookie {
    name: String,
    secret: String,
    is_secure: bool,
}

pub(super) fn can_anyone_sign_in(db: &Transaction) -> Result<bool, StoreError> {
    let any = "SELECT name FROM harness_accounts WHERE password_hash IS NOT NULL LIMIT 1";
    Ok(db.query_one::<String>(any, ())?.is_some())
}

impl Cookie {
    /// The one that a request has, or else a new one.
    pub(super) fn of(headers: &HeaderMap) -> Cookie {
        // Browsers share cookies between ports, and two consoles must not sign each other out.
        let port = split_port(host(headers)).1;
        let name = port.map_or("harness".to_owned(), |port| format!("harness_{port}"));
        let lines = headers.get_all(header::COOKIE).iter();
        let pairs = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
        let sent = pairs
            .filter_map(|pair| str::from_utf8(pair).ok()?.trim().strip_prefix(&name))
            .filter_map(|rest| rest.strip_prefix('='))
            .find(|secret| secret.len() == 64 && secret.bytes().all(|it| it.is_ascii_hexdigit()));
        let origin = headers.get(header::ORIGIN);
        // A browser sends its origin only with a form, so before that only a proxy can say.
        let is_secure = origin.is_some_and(|origin| origin.as_bytes().starts_with(b"https:"))
            || headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
        Cookie { secret: sent.map_or_else(random::secret, str::to_owned), name, is_secure }
    }

    /// The value of `Set-Cookie`.
    pub(super) fn header(&self) -> String {
        let Cookie { name, secret, is_secure } = self;
        let secure = if *is_secure { "; Secure" } else { "" };
        format!("{name}={secret}; Path=/; Max-Age={LIFETIME}; HttpOnly; SameSite=Lax{secure}")
    }

    /// The CSRF token that each form carries.
    pub(super) fn form_token(&self) -> String {
        hex(&HMAC::mac("form", &self.secret))
    }

    /// Compares hashes, so that the time taken tells nothing of the token.
    pub(super) fn matches_form_token(&self, token: &str) -> bool {
        sha256(token) == sha256(self.form_token())
    }

    /// The account that is signed in, with its role as that is now.
    pub(super) fn account(&self, db: &Transaction) -> Result<Option<Account>, StoreError> {
        let select = "SELECT account, password_digest FROM harness_sessions WHERE hash = $1 AND expires > $2";
        let session: Option<(String, String)> =
            db.query_one(select, (sha256(&self.secret), now()))?;
        match session {
            Some((name, opened_by)) if password_digest(db, &name)? == opened_by => {
                accounts::get(db, &name)
            }
            _ => Ok(None),
        }
    }

    /// Replaces this cookie's session with a new one, if the password is right.
    pub(super) fn sign_in(
        &self,
        store: &Store,
        name: &str,
        password: &str,
    ) -> Result<Option<Cookie>, StoreError> {
        // Read first, so that changing the password during the check invalidates the new session.
        let opened_by = store.read(|db| password_digest(db, name))?;
        if passwords::sign_in(store, name, password)?.is_none() {
            return Ok(None);
        }
        let fresh = Cookie { secret: random::secret(), ..self.clone() };
        store.write(|db| {
            self.sign_out(db)?;
            let row = (sha256(&fresh.secret), name, &opened_by, now() + LIFETIME);
            db.execute("INSERT INTO harness_sessions VALUES ($1, $2, $3, $4)", row)
        })?;
        Ok(Some(fresh))
    }

    /// Ends its session, and forgets all that have expired.
    pub(super) fn sign_out(&self, db: &Transaction) -> Result<(), StoreError> {
        let delete = "DELETE FROM harness_sessions WHERE hash = $1 OR expires <= $2";
        db.execute(delete, (sha256(&self.secret), now())).map(drop)
    }
}

fn password_digest(db: &Transaction, name: &str) -> Result<String, StoreError> {
    Ok(sha256(accounts::password_hash(db, name)?.unwrap_or_default()))
}

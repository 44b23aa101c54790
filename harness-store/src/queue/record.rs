//! Writes an action, always together with its entry in the audit chain.

use std::fmt::Display;

use harness_core::model::{Approval, Risk};
use harness_core::text::shorten;
use harness_project::state::now;
use serde_json::{Value, json};

use super::{Action, Kind, Preview, Proposer, Status, plan};
use crate::audit::seal::SEALED;
use crate::audit::{self, seal};
use crate::random;
use crate::{Json, StoreError, Transaction};

const LONGEST_REASON: usize = 2000;

impl Action {
    /// A pending action that one person can approve, with an id that no other has.
    pub(super) fn new(
        db: &Transaction,
        kind: Kind,
        tool: &str,
        proposer: &Proposer,
    ) -> Result<Action, StoreError> {
        let mut id = random::id();
        while super::get(db, &id)?.is_some() {
            id = random::id();
        }
        Ok(Action {
            id,
            kind,
            tool: tool.to_owned(),
            input: Value::Null,
            preview: Preview::default(),
            approval: Approval::Confirm,
            risk: Risk::High,
            proposer: proposer.clone(),
            run: None,
            status: Status::Pending,
            approvers: Vec::new(),
            result: Value::Null,
            reason: None,
            created: now(),
            updated: now(),
            expires: None,
        })
    }

    /// Adds it to the queue, and `data` to the chain.
    pub(super) fn insert(
        &self,
        db: &Transaction,
        retry_key: Option<&str>,
        data: Value,
    ) -> Result<(), StoreError> {
        let Action {
            id,
            kind,
            tool,
            input,
            preview,
            approval,
            risk,
            proposer,
            run,
            status,
            created,
            expires,
            ..
        } = self;
        let next = "(SELECT COALESCE(MAX(number), 0) + 1 FROM harness_actions)";
        let row = db.query_one(
            &format!("INSERT INTO harness_actions VALUES ({next},
                $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, '[]', 'null', NULL, $12, $12, $13,
                COALESCE((SELECT MIN(number) FROM harness_actions WHERE run = $9), {next})) RETURNING {SEALED}"),
            (id, kind, tool, Json(input), preview, approval, risk, proposer, run, retry_key, status, created, expires),
        )?;
        audit::append(db, proposer, "action.proposed", id, sealed(data, row))
    }

    /// Saves what has changed, and says so in the chain. If that ends its plan, the later steps lapse.
    pub(super) fn save(
        mut self,
        db: &Transaction,
        actor: impl Display,
        event: &str,
        data: Value,
    ) -> Result<Action, StoreError> {
        self.updated = now();
        let Action {
            id, status, approvers, result, reason, updated, expires, approval, risk, ..
        } = &self;
        let row = db.query_one(
            &format!("UPDATE harness_actions SET status = $2, approvers = $3, result = $4, reason = $5, updated = $6, expires = $7,
                approval = $8, risk = $9 WHERE id = $1 RETURNING {SEALED}"),
            (id, status, approvers, Json(result), reason, updated, expires, approval, risk),
        )?;
        audit::append(db, &actor, event, id, sealed(data, row))?;
        plan::break_off(db, &self, &actor.to_string())?;
        Ok(self)
    }

    /// Saves a new status and its reason, and records the event `action.<status>`.
    pub(super) fn save_status(
        self,
        db: &Transaction,
        actor: impl Display,
        status: Status,
        reason: Option<&str>,
    ) -> Result<Action, StoreError> {
        let ended = self.with_status(status, reason);
        let data = json!({ "reason": ended.reason });
        ended.save(db, actor, &format!("action.{status}"), data)
    }

    pub(super) fn with_status(self, status: Status, reason: Option<&str>) -> Action {
        let reason = reason.map(|text| shorten(text, LONGEST_REASON).replace('\0', "\u{FFFD}"));
        Action { status, reason, ..self }
    }
}

fn sealed(mut data: Value, row: Option<seal::Row>) -> Value {
    data["seal"] = json!(row.as_deref().map(seal::digest));
    data
}

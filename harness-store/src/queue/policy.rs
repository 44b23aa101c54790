//! Each tool's policy: first what its code declares, then whatever an admin sets.

use harness_core::finding::suggest;
use harness_core::model::{Access, Approval, Risk};
use harness_core::toolset::ToolEntry;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::accounts::{Person, Role};
use crate::audit;
use crate::refusal::{Refusal, RefusalKind};
use crate::{Store, StoreError, Transaction};

/// How one tool is governed now.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// The tool's name.
    pub tool: String,
    /// Whether it reads or writes. An admin cannot change this.
    pub access: Access,
    /// Who must agree to a call.
    pub approval: Approval,
    /// How much harm a wrong call does.
    pub risk: Risk,
    /// Whether it may be called or approved at all.
    pub enabled: bool,
    #[serde(skip_serializing)]
    is_approval_set: bool,
    #[serde(skip_serializing)]
    is_risk_set: bool,
}

/// What an admin changes; `None` leaves a part as it is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Change {
    /// Who must agree from now on.
    pub approval: Option<Approval>,
    /// The risk from now on.
    pub risk: Option<Risk>,
    /// Whether the tool is on.
    pub enabled: Option<bool>,
}

/// One tool's part of a form.
#[derive(Debug, Clone, Copy)]
pub struct Edit<'a> {
    /// The tool's name.
    pub tool: &'a str,
    /// The policy as the form showed it.
    pub shown: Change,
    /// The policy as the form was sent.
    pub chosen: Change,
}

/// Updates the policies from the code, except for the parts that an admin has set.
///
/// The policy of a tool that is gone stays, for older servers and in case it comes back.
pub fn seed(store: &Store, tools: &[ToolEntry]) -> Result<(), StoreError> {
    let outdated = |db: &Transaction| -> Result<Vec<_>, StoreError> {
        let stored = list(db)?;
        let pair = |tool: &ToolEntry| {
            let before = stored.iter().find(|policy| policy.tool == tool.name);
            let after = Policy::declared(tool, before);
            (before != Some(&after)).then(|| (before.cloned(), after))
        };
        Ok(tools.iter().filter_map(pair).collect())
    };
    // Usually nothing has changed, and then the write lock is not needed.
    if store.read(outdated)?.is_empty() {
        return Ok(());
    }
    store.write(|db| {
        outdated(db)?.iter().try_for_each(|(before, after)| {
            after.save(db, "code", "policy.declared", before.as_ref())
        })
    })
}

/// Changes a tool's policy. A stricter one also covers the actions that already wait.
pub fn set(store: &Store, admin: &Person, tool: &str, change: Change) -> Result<Policy, Refusal> {
    store.write(|db| {
        admin.require(db, Role::Admin)?;
        existing(db, tool)?.change(db, admin, change)
    })
}

/// Makes every policy what its edit chose, or none if another change has come between.
///
/// Only the parts that differ are set, so the rest keeps following the code.
pub fn edit(store: &Store, admin: &Person, edits: &[Edit]) -> Result<(), Refusal> {
    store.write(|db| {
        admin.require(db, Role::Admin)?;
        for edit in edits {
            let policy = existing(db, edit.tool)?;
            if edit.is_outdated(&policy) {
                let cause = format!("the policy of `{}` has changed meanwhile", edit.tool);
                return Err(RefusalKind::Outdated.because(cause, "look at it again"));
            }
            let change = edit.chosen.beyond(Change::from(&policy));
            if change != Change::default() {
                policy.change(db, admin, change)?;
            }
        }
        Ok(())
    })
}

/// Every policy, by tool.
pub fn list(db: &Transaction) -> Result<Vec<Policy>, StoreError> {
    db.query("SELECT * FROM harness_policies ORDER BY tool", ())
}

/// The policy of one tool.
pub fn get(db: &Transaction, tool: &str) -> Result<Option<Policy>, StoreError> {
    db.query_one("SELECT * FROM harness_policies WHERE tool = $1", [tool])
}

/// Whether the tool has a policy, and is switched on. Every call asks, so this reads nothing more.
pub fn is_enabled(db: &Transaction, tool: &str) -> Result<bool, StoreError> {
    Ok(db.query_one("SELECT enabled FROM harness_policies WHERE tool = $1", [tool])? == Some(true))
}

/// The policy of a tool that is switched on.
pub fn enabled(db: &Transaction, tool: &str) -> Result<Policy, Refusal> {
    Some(existing(db, tool)?).filter(|policy| policy.enabled).ok_or_else(|| {
        let help = format!("an admin can run `harness policy set {tool} --enabled true`");
        RefusalKind::Disabled.because(format!("`{tool}` is disabled"), help)
    })
}

fn existing(db: &Transaction, tool: &str) -> Result<Policy, Refusal> {
    if let Some(policy) = get(db, tool)? {
        return Ok(policy);
    }
    let help = suggest(tool, list(db)?.iter().map(|policy| policy.tool.as_str()));
    Err(RefusalKind::NotFound.because(format!("there is no tool `{tool}`"), help))
}

impl Change {
    /// Its parts that differ from those of `other`.
    #[must_use]
    pub fn beyond(self, other: Change) -> Change {
        Change {
            approval: self.approval.filter(|_| self.approval != other.approval),
            risk: self.risk.filter(|_| self.risk != other.risk),
            enabled: self.enabled.filter(|_| self.enabled != other.enabled),
        }
    }
}

impl From<&Policy> for Change {
    fn from(&Policy { approval, risk, enabled, .. }: &Policy) -> Change {
        Change { approval: Some(approval), risk: Some(risk), enabled: Some(enabled) }
    }
}

impl Edit<'_> {
    /// Whether a part of `policy` is neither what the form showed nor what it chose.
    pub fn is_outdated(&self, policy: &Policy) -> bool {
        let [shown, chosen] = [self.shown, self.chosen].map(|it| it.beyond(Change::from(policy)));
        shown.approval.and(chosen.approval).is_some()
            || shown.risk.and(chosen.risk).is_some()
            || shown.enabled.and(chosen.enabled).is_some()
    }
}

impl Policy {
    fn change(&self, db: &Transaction, admin: &Person, change: Change) -> Result<Policy, Refusal> {
        let after = Policy {
            approval: change.approval.unwrap_or(self.approval),
            risk: change.risk.unwrap_or(self.risk),
            enabled: change.enabled.unwrap_or(self.enabled),
            is_approval_set: self.is_approval_set || change.approval.is_some(),
            is_risk_set: self.is_risk_set || change.risk.is_some(),
            ..self.clone()
        };
        let (cause, help) = match (after.access, after.approval) {
            (Access::Write, Approval::Auto) => {
                ("writes, and a write is never `auto`", "choose `confirm` or `four_eyes`")
            }
            (Access::Read, Approval::Confirm | Approval::FourEyes) => {
                ("only reads, and a read is always `auto`", "to stop it, disable it")
            }
            _ => return Ok(after.save(db, admin, "policy.changed", Some(self)).map(|()| after)?),
        };
        Err(RefusalKind::Invalid.because(format!("`{}` {cause}", self.tool), help))
    }

    fn declared(tool: &ToolEntry, stored: Option<&Policy>) -> Policy {
        // An admin's setting is dropped when the tool's access changes, so a write never inherits `auto`.
        let approval = stored.filter(|it| it.is_approval_set && it.access == tool.access);
        let risk = stored.filter(|it| it.is_risk_set);
        Policy {
            tool: tool.name.clone(),
            access: tool.access,
            approval: approval.map_or(tool.approval, |set| set.approval),
            risk: risk.map_or(tool.risk, |set| set.risk),
            enabled: stored.is_none_or(|stored| stored.enabled),
            is_approval_set: approval.is_some(),
            is_risk_set: risk.is_some(),
        }
    }

    fn save(
        &self,
        db: &Transaction,
        actor: impl std::fmt::Display,
        event: &str,
        before: Option<&Policy>,
    ) -> Result<(), StoreError> {
        let Policy { tool, access, approval, risk, enabled, is_approval_set, is_risk_set } = self;
        db.execute(
            "INSERT INTO harness_policies VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (tool) DO UPDATE
                SET access = $2, approval = $3, risk = $4, enabled = $5, is_approval_set = $6, is_risk_set = $7",
            (tool, access, approval, risk, enabled, is_approval_set, is_risk_set),
        )?;
        let data = json!({ "before": before.map(Policy::row), "after": self.row() });
        audit::append(db, actor, event, tool, data)
    }

    /// Every column, for the audit chain.
    fn row(&self) -> Value {
        let mut row = json!(self);
        row["is_approval_set"] = json!(self.is_approval_set);
        row["is_risk_set"] = json!(self.is_risk_set);
        row
    }
}

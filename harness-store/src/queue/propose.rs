//! Puts a tool's write in the queue. Nothing runs.

use harness_core::model::Access;
use serde_json::{Value, json};

use super::{Action, Kind, Preview, Proposer, Status, policy};
use crate::refusal::{Refusal, RefusalKind};
use crate::{Store, Transaction};

/// A write that someone asks for. With its preview it may take 1 MiB of JSON, 64 levels deep.
#[derive(Debug, Clone, Copy)]
pub struct Proposal<'a> {
    /// The tool's name.
    pub tool: &'a str,
    /// Its input, already validated.
    pub input: &'a Value,
    /// What the tool says that it would do.
    pub preview: &'a Preview,
    /// Who asks.
    pub proposer: &'a Proposer,
    /// The run that proposes it.
    pub run: Option<&'a str>,
    /// Whether it is only there to be compared, and must never be approved.
    pub is_replay: bool,
}

/// Queues the proposal under its tool's policy as that is now.
pub fn propose(store: &Store, proposal: Proposal) -> Result<Action, Refusal> {
    store.write(|db| insert(db, proposal))
}

/// Queues the steps of a run's [plan](super::plan) in this order: all of them, or none.
pub fn propose_plan(store: &Store, steps: &[Proposal]) -> Result<Vec<Action>, Refusal> {
    store.write(|db| steps.iter().map(|step| insert(db, *step)).collect())
}

fn insert(db: &Transaction, proposal: Proposal) -> Result<Action, Refusal> {
    let Proposal { tool, input, preview, proposer, run, is_replay } = proposal;
    let policy = policy::enabled(db, tool)?;
    if policy.access == Access::Read {
        return Err(RefusalKind::Invalid.because(format!("`{tool}` only reads"), "call it"));
    }
    let action = Action {
        input: input.clone(),
        preview: preview.clone(),
        approval: policy.approval,
        risk: policy.risk,
        run: run.map(str::to_owned),
        status: if is_replay { Status::Replay } else { Status::Pending },
        ..Action::new(db, Kind::Tool, tool, proposer)?
    };
    let data = json!({
        "tool": tool, "input": input, "preview": preview, "approval": action.approval, "risk": action.risk,
        "account": proposer.account, "run": run, "status": action.status,
    });
    action.insert(db, None, data)?;
    Ok(action)
}

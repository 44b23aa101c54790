//! The one guarded path from a caller to a tool.

use std::sync::Arc;

use harness_core::finding::suggest;
use harness_core::model::Access;
use harness_core::text::shorten;
use harness_project::state;
use harness_store::accounts::tokens;
use harness_store::queue::policy::{self, Policy};
use harness_store::queue::{self, Action, Preview, Proposal, Proposer};
use harness_store::refusal::RefusalKind;
use harness_store::{Store, Transaction};
use serde_json::Value as Json;

use super::code::{Body, catch_panic};
use super::{CallError, Caller, Context, Error, Guardrail, Registry, Tool, tables};

const LONGEST_QUOTED_NAME: usize = 80;

/// A registry on a database. It is also the queue's executor. Clones share both, and every method blocks.
#[derive(Clone)]
pub struct Gateway {
    registry: Arc<Registry>,
    store: Store,
    /// The time that tools see, if the clock is pinned.
    pinned: Option<i64>,
}

/// The result of a call.
#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    /// A read ran, and gave this.
    Read(Json),
    /// A write now waits for a person. Nothing has changed.
    Proposed(Box<Action>),
}

/// The result of a call that passed the guardrails, before anything is proposed.
enum Checked {
    Read(Json),
    Preview(Preview),
}

impl Gateway {
    /// Migrates and seeds the project's tables, and gives each new tool its declared policy.
    pub fn open(registry: Arc<Registry>, store: Store) -> Result<Gateway, Error> {
        Gateway { registry, store, pinned: None }.prepared()
    }

    /// On a new database in memory, seeded at `now` and with the clock pinned there.
    ///
    /// What is proposed on it reaches no real queue.
    pub fn fixture(registry: Arc<Registry>, now: i64) -> Result<Gateway, Error> {
        Gateway { registry, store: Store::in_memory()?, pinned: Some(now) }.prepared()
    }

    fn prepared(self) -> Result<Gateway, Error> {
        tables::prepare(&self.store, self.registry.tables, self.now())?;
        policy::seed(&self.store, &self.registry.toolset.tools)?;
        Ok(self)
    }

    /// What there is to call.
    pub fn registry(&self) -> &Arc<Registry> {
        &self.registry
    }

    /// The database.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The time that tools see, in Unix seconds.
    pub fn now(&self) -> i64 {
        self.pinned.unwrap_or_else(|| state::now().cast_signed())
    }

    /// The caller whose bearer token this is. `None` also if its surface or skill is gone.
    pub fn authenticate(&self, secret: &str) -> Result<Option<Caller>, Error> {
        let token = self.store.read(|db| tokens::authenticate(db, secret))?;
        Ok(token.and_then(|token| {
            let (surface, skill) = (token.surface.as_deref(), token.skill.as_deref());
            let caller = self.registry.caller(Proposer::from(&token), surface, skill).ok()?;
            Some(Caller { may_write: token.scope == Access::Write, ..caller })
        }))
    }

    /// Every tool, with the policy in force.
    pub fn policies(&self) -> Result<Vec<(&Tool, Policy)>, Error> {
        let policies = self.store.read(policy::list)?;
        let of = |tool: &Tool| policies.iter().find(|policy| policy.tool == tool.name).cloned();
        Ok(self.registry.tools.iter().filter_map(|tool| Some((tool, of(tool)?))).collect())
    }

    /// The enabled tools of the caller's surface and skill.
    pub fn tools(&self, caller: &Caller) -> Result<Vec<&Tool>, Error> {
        let enabled = self.policies()?.into_iter().filter(|(_, policy)| policy.enabled);
        let tools = enabled.map(|(tool, _)| tool);
        Ok(tools.filter(|tool| caller.check_allowed(tool, &self.registry).is_ok()).collect())
    }

    /// Passes every [`Guardrail`], and then runs a read or proposes a write.
    pub fn call(&self, caller: &Caller, name: &str, input: &Json) -> Result<Reply, CallError> {
        match self.check_and_read(caller, name, input)? {
            Checked::Read(output) => Ok(Reply::Read(output)),
            Checked::Preview(preview) => self.propose(caller, name, input, &preview),
        }
    }

    /// Passes a write through every [`Guardrail`], and proposes nothing.
    pub(crate) fn preview(
        &self,
        caller: &Caller,
        name: &str,
        input: &Json,
    ) -> Result<Preview, CallError> {
        match self.check_and_read(caller, name, input)? {
            Checked::Preview(preview) => Ok(preview),
            Checked::Read(_) => {
                Err(Guardrail::ToolNotAllowed.refuses(format!("`{name}` only reads")))
            }
        }
    }

    /// Runs a crate's own code on one read-only snapshot.
    pub(crate) fn read<T>(
        &self,
        of: &Proposer,
        read: impl FnOnce(&Context) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.store.read(|db| catch_panic(|| read(&self.context(db, of))))
    }

    /// What became of a proposal, if this caller made it.
    pub fn proposal(&self, caller: &Caller, id: &str) -> Result<Option<Action>, Error> {
        let action = self.store.read(|db| queue::get(db, id))?;
        let is_in_reach = |action: &Action| {
            let tool = self.registry.tool(&action.tool);
            tool.is_some_and(|tool| caller.check_allowed(tool, &self.registry).is_ok())
        };
        Ok(action.filter(|action| action.proposer == caller.proposer && is_in_reach(action)))
    }

    pub(super) fn context<'a>(
        &self,
        transaction: &'a Transaction,
        of: &'a Proposer,
    ) -> Context<'a> {
        Context { transaction, now: self.now(), caller: &of.actor }
    }

    fn check_and_read(
        &self,
        caller: &Caller,
        name: &str,
        input: &Json,
    ) -> Result<Checked, CallError> {
        let tool = self.registry.tool(name).ok_or_else(|| self.unknown(caller, name))?;
        caller.check_allowed(tool, &self.registry)?;
        self.store.read(|db| {
            if !policy::is_enabled(db, name)? {
                return Err(disabled(name));
            }
            tool.code.check(input).map_err(|error| Guardrail::InvalidInput.refuses(error))?;
            caller.check_scope(tool, input)?;
            let context = self.context(db, &caller.proposer);
            Ok(match &tool.code.body {
                Body::Read(read) => Checked::Read(read(input, &context)?),
                Body::Write { preview, .. } => match preview(input, &context)? {
                    preview if preview.conflicts.is_empty() => Checked::Preview(preview),
                    preview => {
                        return Err(Guardrail::Conflict.refuses(preview.conflicts.join("; ")));
                    }
                },
            })
        })
    }

    fn propose(
        &self,
        caller: &Caller,
        tool: &str,
        input: &Json,
        preview: &Preview,
    ) -> Result<Reply, CallError> {
        let Caller { proposer, run, is_replay, .. } = caller;
        let (run, is_replay) = (run.as_deref(), *is_replay);
        let proposal = Proposal { tool, input, preview, proposer, run, is_replay };
        match queue::propose(&self.store, proposal) {
            Ok(action) => Ok(Reply::Proposed(Box::new(action))),
            Err(refusal) if refusal.kind == RefusalKind::Disabled => Err(disabled(tool)),
            Err(refusal) => Err(Error::new(refusal).into()),
        }
    }

    /// Queues a run's previewed writes in this order: all of them, or none.
    pub(crate) fn propose_plan(
        &self,
        caller: &Caller,
        writes: &[(&str, &Json, Preview)],
    ) -> Result<Vec<Action>, Error> {
        let Caller { proposer, run, is_replay, .. } = caller;
        let (run, is_replay) = (run.as_deref(), *is_replay);
        let steps = writes.iter().map(|&(tool, input, ref preview)| Proposal {
            tool,
            input,
            preview,
            proposer,
            run,
            is_replay,
        });
        queue::propose_plan(&self.store, &Vec::from_iter(steps)).map_err(Error::new)
    }

    /// Suggests only what the caller could call.
    fn unknown(&self, caller: &Caller, name: &str) -> CallError {
        let tools = self.tools(caller).unwrap_or_default();
        let help = suggest(name, tools.iter().map(|tool| tool.name.as_str()));
        let name = shorten(name, LONGEST_QUOTED_NAME);
        Guardrail::UnknownTool.refuses(format!("there is no tool `{name}`; {help}"))
    }
}

fn disabled(name: &str) -> CallError {
    Guardrail::ToolDisabled.refuses(format!("an admin has switched `{name}` off"))
}

//! Tells an agent, once, what became of a call that was held or a write that it proposed.
//!
//! The hook asks the queue, so it also learns of a decision made on another machine. It does so
//! only while the session's record lists something that waits.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use harness_adapters::port::{Moment, Pointer};
use harness_core::event::{Event, Kind};
use harness_core::keyword::Keyword;
use harness_core::model::Tool;
use harness_core::text::short_line;
use harness_project::state::awaited::{Awaited, Stage, Waiter};
use harness_project::state::now;
use harness_store::queue::held::HeldCall;
use harness_store::queue::{self, Action, Status};
use harness_store::{Store, StoreError, random};
use serde_json::{Deserializer, Value};

use super::approval;
use crate::context::HookContext;
use crate::opinion::{Opinions, Ruling};

pub(super) const NAME: &str = "answers";
/// A database that is slower than this is asked again at the next event.
const PATIENCE: Duration = Duration::from_secs(2);
/// More might not fit in one reply, and wait for the next event.
const MOST_AT_ONCE: usize = 3;

pub(super) fn tell(context: &HookContext) -> Opinions {
    if let Some((proposal, status)) = reported(context) {
        note(context, &proposal, status);
    }
    let awaited = Vec::from_iter(context.record.awaited.iter().filter(|it| is_due(context, it)));
    let actions = look_up(context, &awaited).unwrap_or_default();
    let news = awaited.iter().zip(actions).filter_map(|(it, action)| claim(context, it, action));
    let texts = news.take(MOST_AT_ONCE).chain(needless_wake(context));
    // A stop carries text only if it is blocked.
    let ruling = if context.hook.moment == Moment::Stop { Ruling::Deny } else { Ruling::Context };
    Ok(texts.map(|text| ruling(text).by(NAME)).collect())
}

/// Records that the agent is being shown this status of the action `id`.
///
/// A record that cannot be written costs only the message, so it blocks nothing.
pub(super) fn note(context: &HookContext, id: &str, status: Status) {
    let (hook, session) = (&context.hook, &context.session);
    if status == Status::Pending {
        let (runtime, session_id) = (context.adapter.name().to_owned(), hook.session.clone());
        let _ = session.await_answer(id, hook.subagent.as_ref().map(|it| it.id.clone()));
        let _ = Waiter { runtime, session: session_id }.save(id);
    } else {
        session.advance(id, |_| true, Stage::Heard(status.to_string()));
    }
}

/// The proposal, with its status, in the MCP server's answer to a write or to `proposal_status`.
///
/// Runtimes put their own prefix on a tool's name, and their own words around its result.
fn reported(context: &HookContext) -> Option<(String, Status)> {
    let Kind::Result { text, .. } = context.event()?.kind() else { return None };
    let called = &context.hook.finished_call.as_ref()?.as_call()?.tool;
    let json = &text[text.find('{').filter(|_| text.contains("\"proposal\":"))?..];
    let report: Value = Deserializer::from_str(json).into_iter().next()?.ok()?;
    let (id, tool) = (report["proposal"].as_str()?, report["tool"].as_str()?);
    let is_genuine = called.ends_with(tool) || called.ends_with(Tool::PROPOSAL_STATUS);
    let status = Status::from_word(report["status"].as_str()?)?;
    (is_genuine && random::is_id(id)).then(|| (id.to_owned(), status))
}

/// Whether this event could carry the answer to its agent. A subagent hears only of its own.
fn is_due(context: &HookContext, awaited: &Awaited) -> bool {
    let hook = &context.hook;
    let can_carry = match hook.moment {
        moment if awaited.stage == Stage::Woken => moment == Moment::Prompt,
        // After other blocks, the limit on them could drop this one.
        Moment::Stop => context.record.blocked_stops == 0,
        moment => context.adapter.passes_context(moment),
    };
    let is_own = hook.subagent.as_ref().is_none_or(|it| awaited.subagent.as_ref() == Some(&it.id));
    can_carry && is_own && awaited.is_open()
}

/// Each action, if the queue has it; `None` if there is nothing to ask, or no answer in time.
fn look_up(context: &HookContext, awaited: &[&Awaited]) -> Option<Vec<Option<Action>>> {
    if awaited.is_empty() {
        return None;
    }
    let ids = Vec::from_iter(awaited.iter().map(|it| it.id.clone()));
    let (location, postgres) = (approval::location(context).ok()?, context.installation.postgres);
    let read = move || -> Result<_, StoreError> {
        Store::open(&location, postgres)?
            .read(|db| ids.iter().map(|id| queue::get(db, id)).collect())
    };
    let (sender, outcome) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(sender.send(read()))).ok()?;
    outcome.recv_timeout(PATIENCE).ok()?.ok()
}

/// The news of an action, if it has any and no other hook process has told it.
fn claim(context: &HookContext, awaited: &Awaited, action: Option<Action>) -> Option<String> {
    let hear = |status: String| {
        context.session.advance(&awaited.id, |stage| *stage == awaited.stage, Stage::Heard(status))
    };
    // It was proposed to a server with another database, so asking again is of no use.
    let Some(mut action) = action else {
        hear(Status::Pending.to_string());
        return None;
    };
    let can_lapse = matches!(action.status, Status::Pending | Status::Approved);
    if can_lapse && action.expires.is_some_and(|expires| expires <= now()) {
        action.status = Status::Lapsed;
    }
    let is_news = action.status != Status::Pending
        && awaited.stage != Stage::Heard(action.status.to_string())
        && hear(action.status.to_string());
    is_news.then(|| describe(&action))?
}

fn describe(action: &Action) -> Option<String> {
    let Action { id, tool, preview, status, reason, .. } = action;
    let (kind, title) = match HeldCall::of(action) {
        Some(held) if held.call.is_empty() => ("held call", tool.clone()),
        Some(held) => ("held call", held.call),
        None => ("proposal", format!("{tool}: {}", preview.summary)),
    };
    let outcome = match status {
        Status::Approved => "was approved. Make exactly the same call again, and it will run once.",
        Status::Executed => "was approved, and has run. `proposal_status` has its result.",
        Status::Rejected => "was rejected by the user. Do not try it another way.",
        Status::Stale => "did not run, as the data had changed. Propose it again if it is needed.",
        Status::Failed => "was approved, but failed.",
        Status::Unknown => "was started, and its outcome is unknown. Do not propose it again.",
        Status::Lapsed => "has lapsed, and did not run.",
        Status::Pending | Status::Used | Status::Replay => return None,
    };
    let why = reason.as_ref().map(|it| format!(" The reason given: {it}")).unwrap_or_default();
    // A summary may quote a customer, whose words must not pass for a message of ours.
    let title = short_line(&title);
    Some(format!("harness: your {kind} {id} ({title}) {outcome}{why}"))
}

/// Explains a wake that arrives after the agent has learnt the answer in another way.
fn needless_wake(context: &HookContext) -> Option<String> {
    let prompt = context.event().and_then(Event::prompt_text)?.trim();
    let points_to = |awaited: &&Awaited| {
        Pointer::new(&context.hook.session, &awaited.id).is_some_and(|it| it.message() == prompt)
    };
    let Awaited { id, .. } =
        context.record.awaited.iter().filter(|it| !it.is_open()).find(points_to)?;
    Some(format!("harness: you have had the update on {id} already, so there is nothing to do."))
}

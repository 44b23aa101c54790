//! Handles an `ask` ruling where the runtime cannot ask: denies the call, with an id for `harness
//! approve`.
//!
//! Nothing typed into a session approves a call, since a subagent's words can arrive as a prompt.

use harness_adapters::port::CallOutcome;
use harness_core::event::{Action, Call, Witness};
use harness_core::model::Config;
use harness_core::text::sha256;
use harness_project::state::key;
use harness_store::queue::held::{self, Attempt, HeldCall};
use harness_store::queue::{self, Status};
use harness_store::{Location, Store, StoreError};

use super::{answers, credentials};
use crate::context::HookContext;
use crate::opinion::{Opinion, Ruling, combine};

const NAME: &str = "approval";

pub(super) fn settle(context: &HookContext, opinions: &mut Vec<Opinion>) {
    let Some(call) =
        context.call().filter(|_| !context.hook.can_ask && opinions.iter().any(Opinion::blocks))
    else {
        return;
    };
    let CallOutcome::Ask(reason) = combine(opinions).decision else { return };
    let presented = present(context, call, &reason);
    if let Ok(action) = &presented {
        answers::note(context, &action.id, action.status);
    }
    let (next_step, cause) = match presented {
        Ok(queue::Action { id, status: Status::Used, .. }) => {
            for opinion in opinions.iter_mut().filter(|opinion| opinion.blocks()) {
                opinion.ruling = Ruling::Logged;
            }
            return opinions.push(Ruling::Logged.by(NAME).because(format!("{id} was approved")));
        }
        Ok(queue::Action { id, status: Status::Rejected, reason, .. }) => {
            let why = reason.map(|reason| format!(" Their reason: {reason}")).unwrap_or_default();
            (
                format!("The user rejected this call. Do not try it another way.{why}"),
                format!("{id} was rejected"),
            )
        }
        Ok(queue::Action { id, .. }) => {
            let next_step = format!(
                "Nobody can be asked here, so it is blocked. Ask the user to run `harness approve {id}` in their own terminal; \
                 after that, exactly the same call will run once."
            );
            (next_step, format!("{id} waits"))
        }
        Err(error) => (
            format!("Nobody can be asked here, and no approval can be recorded: {error}"),
            "unusable-state".to_owned(),
        ),
    };
    opinions.push(Ruling::Deny(format!("{reason}\n\n{next_step}")).by(NAME).because(cause));
}

/// Looks the call up in the approval queue, and adds it if it is new.
fn present(context: &HookContext, call: &Call, reason: &str) -> Result<queue::Action, StoreError> {
    // A shell call's other arguments, such as its description, change when the model tries again.
    let shown = match &call.action {
        Action::Shell { line, .. } if call.witness == Witness::Adapter => line.clone(),
        _ => format!("{} {:#}", call.tool, call.input),
    };
    let (hook, root, runtime) = (&context.hook, &context.project.root, context.adapter.name());
    let folder = hook.cwd.as_ref().unwrap_or(root);
    let parts = [runtime, &hook.session, &folder.to_string_lossy(), &call.tool, &shown];
    let whole = format!("({})", parts.map(key::quoted).join(", "));
    let attempt = Attempt {
        held: HeldCall {
            session: hook.session.clone(),
            folder: folder.to_string_lossy().into_owned(),
            call: credentials::hide(&shown),
            reason: credentials::hide(reason),
        },
        fingerprint: sha256(whole),
        runtime,
        tool: &call.tool,
        call_id: hook.call_id.as_deref(),
    };
    held::present(&Store::open(&location(context)?, context.installation.postgres)?, &attempt)
}

/// Where the session's queue is.
pub(super) fn location(context: &HookContext) -> Result<Location, StoreError> {
    let root = &context.project.root;
    Location::of_project(root.join(Config::FILE).exists().then_some(root))
}

//! Puts a question to a person where the runtime cannot: the call is denied with an id for `harness approve`.

use harness_core::event::{Action, Call};
use harness_core::text::hex;

use super::credentials;
use crate::coordinator::opinion::{Opinion, Ruling, combine};
use crate::coordinator::situation::Situation;
use crate::port::Decision;
use crate::state::approvals::{Queue, Request, Status};

const NAME: &str = "approval";

pub(super) fn settle(situation: &Situation, opinions: &mut Vec<Opinion>) {
    let Some(call) =
        situation.call().filter(|_| !situation.hook.can_ask && opinions.iter().any(Opinion::holds))
    else {
        return;
    };
    let Decision::Ask(reason) = combine(opinions).decision else { return };
    let request = request(situation, call, &reason);
    let id = request.id().to_owned();
    let (next_step, cause) = match Queue::open()
        .and_then(|queue| queue.present(request, situation.hook.call_id.clone()))
    {
        Ok(Status::Approved) => {
            opinions
                .iter_mut()
                .filter(|opinion| opinion.holds())
                .for_each(|opinion| opinion.ruling = Ruling::Logged);
            return opinions.push(Ruling::Logged.by(NAME).because(format!("{id} was approved")));
        }
        Ok(Status::Rejected) => (
            "The user rejected this call. Do not try it another way.".to_owned(),
            format!("{id} was rejected"),
        ),
        Ok(Status::Pending | Status::Used(_)) => {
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

fn request(situation: &Situation, call: &Call, reason: &str) -> Request {
    // A shell call's other arguments, such as its description, change when the model tries again.
    let shown = match &call.action {
        Action::Shell { line, .. } => line.clone(),
        _ => format!("{} {:#}", call.tool, call.input),
    };
    let (session, folder) =
        (&situation.hook.session, situation.hook.cwd.as_ref().unwrap_or(&situation.project.root));
    let whole = format!("{:?}", (situation.adapter.name(), session, folder, &call.tool, &shown));
    Request::new(
        hex(&hmac_sha256::Hash::hash(whole.as_bytes())),
        session.clone(),
        folder.clone(),
        credentials::hide(&shown),
        credentials::hide(reason),
    )
}

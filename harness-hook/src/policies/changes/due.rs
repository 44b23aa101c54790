//! Holds back a stop, a commit or a push while the session's change breaks a rule, or a duty is unmet.

use std::path::Path;
use std::time::{Duration, Instant};

use harness_core::change::Change;
use harness_core::event::Event;
use harness_core::function::Subject;
use harness_core::lock::Check;
use harness_core::model::{Enforce, Gate};
use harness_project::changes::Tracker;
use harness_project::state::StateError;

use super::lint::Linting;
use super::losses::with_tracker;
use super::{duties, outgoing, review};
use crate::context::HookContext;
use crate::guards::subject;
use crate::objection::Objection;
use crate::opinion::{Opinion, Opinions, Ruling};
use crate::policies::rules::NOT_BLOCKED;
use crate::policies::stop_bound::MOST_BLOCKS;
use crate::tree::LOOK;

/// How long after the hook's start the rules' commands must have finished, before a commit or a push.
const LINTING_BEFORE_A_CALL: Duration = Duration::from_secs(3);
const REMEDY: &str = "Put that right before you stop, or tell the user why you cannot.";

/// The user has spoken, so what the agent does from now on is a new turn.
pub(in crate::policies) fn start_turn(context: &HookContext) -> Opinions {
    // Some runtimes send a background job's end, or the reason for a blocked stop, as a prompt.
    let is_own = |text: &str| text.starts_with("<task-notification>") || text.contains(REMEDY);
    let is_persons = !context.event().and_then(Event::prompt_text).is_some_and(is_own);
    if context.is_watching() && is_persons && context.ledger().has_turn_changed {
        // If this fails, one more stop may be blocked.
        let _ =
            context.tracker().and_then(|it| it.update(|ledger| ledger.has_turn_changed = false));
    }
    Ok(Vec::new())
}

pub(in crate::policies) fn judge_commit(context: &HookContext) -> Opinions {
    let is_done = |act: &&str| context.is_watching() && outgoing::command(context, act).is_some();
    let act = ["commit", "push"].into_iter().find(is_done);
    let Some(act) = act else { return Ok(Vec::new()) };
    with_tracker(context, |tracker| {
        let (broken, mut opinions) =
            broken(context, tracker, context.tree_root(), Some(LINTING_BEFORE_A_CALL))?;
        for objection in broken {
            context.tree.shown.borrow_mut().extend(objection.keys());
            let rule = &objection.guard.rule;
            let headline = format!(
                "This session's changes break the rule `{rule}`. Put that right before you {act}, or get the user's approval."
            );
            opinions.push(objection.ruled(Ruling::Ask, &headline));
        }
        opinions.extend(outgoing::judge(context, tracker));
        let owed = context
            .predicted_event()
            .into_iter()
            .flat_map(|event| duties::objections(context, event));
        opinions.extend(owed.map(|objection| {
            let headline =
                |so| format!("The rule `{}` is not met yet, {so}.", objection.guard.rule);
            match objection.enforce {
                Enforce::Deny => objection.ruled(Ruling::Deny, &headline("so this is blocked")),
                Enforce::Ask => {
                    objection.ruled(Ruling::Ask, &headline("so this needs the user's approval"))
                }
                Enforce::Warn => objection.ruled(
                    Ruling::Context,
                    &format!("The rule `{}` is not met yet.{NOT_BLOCKED}", objection.guard.rule),
                ),
            }
        }));
        Ok(opinions)
    })
}

pub(in crate::policies) fn judge_stop(context: &HookContext) -> Opinions {
    if !context.is_watching() {
        return Ok(Vec::new());
    }
    with_tracker(context, |tracker| {
        let (ledger, mut opinions) = (context.ledger(), warn_of_unfinished_calls(context, tracker));
        let is_at_work =
            ledger.has_turn_changed || ledger.is_blocking_stop && context.hook.is_repeated_stop;
        // The gate runs next, within the same time limit.
        let gate = context.project.config.gate.as_ref().map_or(Duration::ZERO, |gate| gate.timeout);
        let linting = is_at_work.then(|| (Gate::LONGEST - gate).max(Gate::LONGEST / 4));
        let silent_reply = Event::reply("");
        let mut objections =
            Vec::from_iter(duties::objections(context, context.event().unwrap_or(&silent_reply)));
        objections.retain(|objection| is_at_work || objection.holds_back());
        for root in ledger.trees() {
            let (broken, remarks) = broken(context, tracker, root, linting)?;
            objections.extend(broken);
            opinions.extend(remarks);
        }
        let may_block = is_at_work && context.record.blocked_stops < MOST_BLOCKS;
        opinions.extend(objections.iter().map(|objection| {
            let rule = &objection.guard.rule;
            if may_block && objection.holds_back() {
                let headline = format!("The rule `{rule}` is not met. {REMEDY}");
                objection.ruled(Ruling::Deny, &headline)
            } else {
                objection
                    .noticed(&format!("the agent stopped with the rule `{rule}` not met"))
                    .because("released")
            }
        }));
        let is_blocking = opinions.iter().any(Opinion::blocks);
        if ledger.has_turn_changed || ledger.is_blocking_stop {
            tracker.update(|ledger| {
                ledger.is_blocking_stop = is_blocking;
                ledger.has_turn_changed &= is_blocking;
            })?;
        }
        Ok(opinions)
    })
}

/// The objections to the session's change under `root` that hold something back, and that no person has accepted.
///
/// The rules' commands get until the hook has run for `linting`, or do not run.
fn broken<'a>(
    context: &'a HookContext,
    tracker: &Tracker,
    root: &'a Path,
    linting: Option<Duration>,
) -> Result<(Vec<Objection<'a>>, Vec<Opinion>), StateError> {
    let change = context.own_change_in(root, |_| true);
    let effect = Event::effect(change.clone(), None);
    let mut objections = Vec::from_iter(review::objections(context, &effect));
    let linting = linting.map(|allowed| Linting::new(context, root, allowed));
    objections.extend(linting.iter().flat_map(|linting| linting.objections(&effect)));
    let judged = if linting.is_some() { change } else { Change::default() };
    outgoing::remember(context, tracker, root, &judged, &objections)?;
    let mut remarks = linting.map_or(Ok(Vec::new()), |linting| linting.finish(tracker))?;
    let standing = objections.into_iter().filter_map(|it| it.unaccepted(context.ledger()));
    let (holding, warnings): (Vec<_>, Vec<_>) = standing.partition(Objection::holds_back);
    // The model was told of the other warnings when it wrote them, but these rules have only run now.
    let from_commands = warnings.iter().filter(|it| {
        context.call().is_none()
            && (matches!(it.guard.check, Check::Run(_))
                || subject(it.guard) == Some(Subject::Change))
    });
    remarks.extend(from_commands.map(|it| {
        it.noticed(&format!("the agent stopped with the rule `{}` not met", it.guard.rule))
    }));
    Ok((holding, remarks))
}

/// What changed after a call that went into the background, or never returned, may be anyone's.
fn warn_of_unfinished_calls(context: &HookContext, tracker: &Tracker) -> Vec<Opinion> {
    let deadline = Instant::now() + LOOK * 2;
    let objections = tracker.end_all().into_iter().flat_map(|watch| {
        let seen = tracker.look(&watch, None, deadline);
        let rewrites = [seen.named, seen.others].concat();
        review::of_unknown_author(context, context.ledger().unexplained(&watch.root, rewrites))
    });
    let notices = objections.map(|objection| {
        let rule = &objection.guard.rule;
        objection.noticed(&format!(
            "a change that may be the agent's, in the background, breaks the rule `{rule}`"
        ))
    });
    notices.collect()
}

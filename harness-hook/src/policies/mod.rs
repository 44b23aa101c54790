//! Every policy, and the order in which they run.
//!
//! A policy reads the `HookContext` and returns opinions. It cannot approve a call. `precedence`
//! lists the policies for each moment, and `decide` turns their opinions into the reply.

mod answers;
mod approval;
mod autonomy;
mod baseline;
mod bmad;
mod brief;
mod changed_paths;
mod changes;
mod client;
mod committed_secrets;
mod confinement;
mod counts;
mod credentials;
mod custom;
mod delegation;
mod duplicate_events;
mod experiments;
mod fail_closed;
mod feed;
mod generated;
mod in_force;
mod injection;
mod journal;
mod lost_lines;
pub(crate) mod neighbours;
pub mod output_filter;
mod own_commands;
mod own_files;
mod own_work;
mod plan_check;
mod postponed;
mod routing;
mod rules;
mod session_stances;
mod stop_bound;
mod stop_gate;
mod task;
mod uncovered;
mod unreadable;
mod user_text;

use harness_adapters::port::{Adapter, CallOutcome, Moment, Reply};
use harness_core::panic::catch_panic;

use self::neighbours::Neighbour;
use crate::context::HookContext;
use crate::failure::Failure;
use crate::opinion::{Opinion, Opinions, combine};

type Policy = (&'static str, fn(&HookContext) -> Opinions);

/// The policies that run at `moment`, in order.
fn precedence(moment: Moment) -> &'static [Policy] {
    match moment {
        Moment::SessionStart => &[
            (answers::NAME, answers::tell),
            ("in-force", in_force::note),
            ("client", client::check),
            ("session-stances", session_stances::tell),
            ("experiments", experiments::tell),
            ("routing", routing::remember_workers),
            (stop_bound::GATE, stop_gate::note_start),
            ("bmad", bmad::check),
            ("task", task::hand_over),
        ],
        Moment::SubagentStart => {
            &[("session-stances", session_stances::tell), ("experiments", experiments::tell)]
        }
        Moment::Prompt => &[
            (answers::NAME, answers::tell),
            ("in-force", in_force::note),
            ("session-stances", session_stances::tell),
            ("experiments", experiments::tell),
            ("rules", rules::judge),
            (changes::NAME, changes::due::start_turn),
            (feed::NAME, feed::tell),
        ],
        Moment::BeforeTool => &[
            ("client", client::check),
            ("confinement", confinement::judge),
            ("delegation", delegation::judge),
            ("own-commands", own_commands::judge),
            ("own-files", own_files::judge),
            (changes::NAME, changes::catch_up::record),
            ("rules", unreadable::judge),
            ("rules", rules::judge),
            ("rules", committed_secrets::judge),
            (changes::NAME, changes::due::judge_commit),
            ("uncovered", uncovered::judge),
            ("autonomy", autonomy::judge),
            ("custom", custom::judge),
            ("output-filter", output_filter::rewrite),
            ("own-work", own_work::note),
        ],
        Moment::AfterTool => &[
            ("own-work", own_work::note),
            (answers::NAME, answers::tell),
            (postponed::NAME, postponed::tell),
            ("rules", rules::judge),
            (changes::NAME, changes::after::judge),
            ("injection", injection::scan),
            (credentials::NAME, credentials::warn),
            ("plan-check", plan_check::check),
            (feed::NAME, feed::tell),
        ],
        Moment::Stop => &[
            ("rules", rules::judge),
            (changes::NAME, changes::catch_up::record),
            (changes::NAME, changes::due::judge_stop),
            (stop_bound::GATE, stop_gate::judge),
        ],
        Moment::Compaction => &[("rules", rules::judge)],
        Moment::SubagentStop => &[(feed::NAME, feed::tell)],
        Moment::SessionEnd | Moment::Other => &[],
    }
}

/// Runs every policy and returns the reply. `baseline` is the context of the user's install, which
/// an untrusted project may only tighten. `find_neighbours` gives the repository's other projects.
pub(crate) fn decide(
    context: &HookContext,
    baseline: Option<&HookContext>,
    find_neighbours: impl FnOnce() -> Vec<Neighbour>,
) -> Reply {
    if duplicate_events::is_duplicate(context) {
        return Reply::default();
    }
    let mut opinions = collect(context, baseline);
    let others = find_neighbours();
    neighbours::judge(context, &others, &mut opinions);
    adjust(context, &mut opinions);
    record(context, baseline, &others, opinions)
}

/// The opinions of every policy.
fn collect(context: &HookContext, baseline: Option<&HookContext>) -> Vec<Opinion> {
    let mut opinions =
        Vec::from_iter(context.error.iter().filter_map(|it| fail_closed::judge(context, it)));
    opinions.extend(ask_each(context, precedence(context.hook.moment).iter()));
    opinions.extend(fail_closed::warn(context));
    if let Some(baseline) = baseline {
        baseline::tighten(context, baseline, &mut opinions);
    }
    // The user's instructions come first in the reply, but get only the room that the others leave.
    let told = ask(context, user_text::NAME, || user_text::tell(context, &opinions));
    opinions.splice(..0, told);
    opinions
}

/// Changes the rulings that the runtime cannot carry out, or that would never let the agent stop.
fn adjust(context: &HookContext, opinions: &mut Vec<Opinion>) {
    // If the runtime cannot ask, an earlier approval answers the question, or it becomes a denial
    // with an id.
    approval::settle(context, opinions);
    rules::reword_warnings(opinions);
    // This follows `settle`, which answers a retried call. News of another action would be confusing beside a denial.
    let moment = context.hook.moment;
    if moment == Moment::Stop
        || moment == Moment::BeforeTool && !opinions.iter().any(Opinion::blocks)
    {
        opinions.extend(ask(context, answers::NAME, || answers::tell(context)));
    }
    if moment == Moment::Stop {
        let is_first_stop = !context.hook.is_repeated_stop;
        stop_bound::apply(&context.session, &context.record, is_first_stop, opinions);
    }
}

/// Stores what later events need to know of this one, logs the decision and gives the reply.
fn record(
    context: &HookContext,
    baseline: Option<&HookContext>,
    others: &[Neighbour],
    mut opinions: Vec<Opinion>,
) -> Reply {
    // A denied call never runs, so rules about order or count must not remember it, and nothing need watch it.
    if !matches!(combine(&opinions).decision, CallOutcome::Deny(_)) {
        opinions.extend(counts::remember(context, baseline));
        opinions.extend(changes::before::watch(context));
        neighbours::record(context, others, &mut opinions);
    }
    if duplicate_events::drop_repeated_advice(context, &mut opinions) {
        return combine(&opinions);
    }
    postponed::keep(context, &opinions);
    journal::conclude(context.adapter, context.hook.moment, Some(context), &opinions)
}

/// Runs `policies`, and then the rules that depend on order or count.
fn ask_each<'a>(context: &HookContext, policies: impl Iterator<Item = &'a Policy>) -> Vec<Opinion> {
    const COUNTS: &Policy = &(counts::NAME, counts::judge);
    let policies = policies.chain([COUNTS]);
    let mut opinions =
        Vec::from_iter(policies.flat_map(|(name, it)| ask(context, name, || it(context))));
    opinions.extend(fail_closed::of_functions(context));
    opinions
}

/// Runs one policy. If it fails or panics, the hook fails closed.
fn ask(context: &HookContext, name: &str, policy: impl FnOnce() -> Opinions) -> Vec<Opinion> {
    catch_panic(name, policy)
        .unwrap_or_else(|panic| Err(panic.into()))
        .unwrap_or_else(|error| Vec::from_iter(fail_closed::judge(context, &error)))
}

/// The reply to a failure that left no `HookContext`, such as a bad payload or a timeout.
pub(crate) fn without_context(adapter: &dyn Adapter, moment: Moment, failure: &Failure) -> Reply {
    let mut opinions = Vec::from_iter(fail_closed::of_failure(moment, failure));
    if moment == Moment::Stop {
        stop_bound::apply_to_unknown_session(&mut opinions);
    }
    journal::conclude(adapter, moment, None, &opinions)
}

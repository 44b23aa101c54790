//! Adds what the rules of the repository's other projects say. They only add, so none can loosen another.

use harness_core::event::path::within_project;
use harness_project::changes::Blind;
use harness_project::paths::canonical;

use super::baseline::strictness;
use super::{Policy, ask_each, changes, counts, fail_closed, precedence};
use crate::context::HookContext;
use crate::opinion::{Opinion, Ruling};
use crate::tree::LOOK;

/// The policies that enforce a project's rules. Its stances, roles and gate are for its own sessions.
const OF_RULES: [&str; 5] = [OWN_FILES, "rules", changes::NAME, "uncovered", "custom"];
const OWN_FILES: &str = "own-files";

/// Another project, and the event as it sees it.
pub(crate) struct Neighbour {
    pub(crate) context: HookContext,
    /// Whether the event names a path in it, or works there. If not, it only watches its files.
    pub(crate) is_reached: bool,
}

pub(super) fn judge(session: &HookContext, neighbours: &[Neighbour], opinions: &mut Vec<Opinion>) {
    for Neighbour { context, is_reached } in neighbours {
        let is_asked = |(name, _): &&Policy| {
            if *is_reached { OF_RULES.contains(name) } else { *name == changes::NAME }
        };
        let errors = context.error.iter().filter(|_| *is_reached);
        let mut own = Vec::from_iter(errors.filter_map(|it| fail_closed::judge(context, it)));
        own.extend(ask_each(context, precedence(context.hook.moment).iter().filter(is_asked)));
        own.extend(fail_closed::warn(context));
        add(session, context, own.into_iter(), opinions);
    }
}

/// Counts a call that is not denied, and notes each project's files ahead of it.
pub(super) fn record(session: &HookContext, neighbours: &[Neighbour], opinions: &mut Vec<Opinion>) {
    for Neighbour { context, .. } in neighbours {
        let watched = match context.call().filter(|_| context.is_watching()) {
            // Each look takes its time, and the call must not be denied for that.
            Some(_) if session.tree.started.elapsed() > LOOK * 2 => {
                changes::losses::report_blind(context, Blind::TooSlow)
            }
            _ => changes::before::watch(context),
        };
        add(session, context, counts::remember(context, None).into_iter().chain(watched), opinions);
    }
}

/// Adds those of a neighbour's opinions that say something new, each with whose it is.
fn add(
    session: &HookContext,
    neighbour: &HookContext,
    own: impl Iterator<Item = Opinion>,
    opinions: &mut Vec<Opinion>,
) {
    let root = canonical(&session.project.root);
    let folder = within_project(&neighbour.project.root.to_string_lossy(), &root, &root);
    let earlier = opinions.len();
    for mut opinion in own {
        // Two projects often share a rule, as they do the stock ones. Its text follows the headline.
        let text = opinion.words().lines().take(2).last().unwrap_or_default();
        let is_said = opinions[..earlier].iter().any(|it| {
            it.source == opinion.source
                && strictness(it) >= strictness(&opinion)
                && (it.source == OWN_FILES || it.words().contains(text))
        });
        if is_said {
            continue;
        }
        if let Ruling::Deny(words)
        | Ruling::Ask(words)
        | Ruling::Context(words)
        | Ruling::Notice(words) = &mut opinion.ruling
        {
            *words +=
                &format!("\nThis comes from the project in `{folder}`, where its paths start.");
        }
        opinions.push(opinion);
    }
}

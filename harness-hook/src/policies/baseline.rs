//! Keeps an untrusted project from loosening the guards of the user's install.
//!
//! The event is judged a second time under the install alone, and the stricter result wins. That
//! run sees none of the project's settings, so no setting needs a special case.

use super::{Policy, ask_each, precedence};
use crate::context::HookContext;
use crate::opinion::{Opinion, Ruling};

/// The policies that can block. The others add context, rewrite or run commands, and must run only
/// once.
const GUARDS: [&str; 7] =
    ["confinement", "delegation", "own-commands", "own-files", "rules", "uncovered", "autonomy"];

/// Replaces the project's opinions with the install's, for each source where the install is
/// stricter.
pub(super) fn tighten(context: &HookContext, baseline: &HookContext, opinions: &mut Vec<Opinion>) {
    let is_guard = |(name, _): &&Policy| GUARDS.contains(name);
    let mut stricter = ask_each(baseline, precedence(baseline.hook.moment).iter().filter(is_guard));
    stricter.retain(|own| {
        let same_source = opinions.iter().filter(|it| it.source == own.source);
        strictness(own) > same_source.map(strictness).max().unwrap_or(0)
    });
    opinions.retain(|it| stricter.iter().all(|own| own.source != it.source));
    for opinion in &mut stricter {
        if let Ruling::Deny(reason) | Ruling::Ask(reason) = &mut opinion.ruling {
            *reason += &format!(
                "\nThis project's settings are looser, but cannot loosen the user's own guards until the user runs `harness trust` in {}.",
                context.project.root.display()
            );
        }
    }
    opinions.append(&mut stricter);
}

pub(super) fn strictness(opinion: &Opinion) -> u8 {
    match opinion.ruling {
        Ruling::Deny(_) => 3,
        Ruling::Ask(_) => 2,
        Ruling::Context(_) | Ruling::Notice(_) => 1,
        Ruling::Rewrite(_) | Ruling::Logged => 0,
    }
}

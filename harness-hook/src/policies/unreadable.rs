//! Asks about a shell line that could not be read in full, if the rest of it could matter.
//!
//! The line may be valid in a shell that the parser handles badly, so it is never denied.

use harness_core::detect::Criterion;
use harness_core::event::Event;
use harness_core::judge::Scope;
use harness_core::model::Enforce;
use harness_core::shell::Gap;

use crate::context::HookContext;
use crate::guards::LoadedGuard;
use crate::opinion::{Opinion, Opinions, Ruling};

pub(super) fn judge(context: &HookContext) -> Opinions {
    Ok(Vec::from_iter(context.event().and_then(|event| question(context, event))))
}

fn question(context: &HookContext, event: &Event) -> Option<Opinion> {
    let gap = event.script()?.gap()?;
    let guess = Event::shell(event.script()?.guess());
    let doubt = if gap.is_limit() || guess.script()?.gap().is_some_and(Gap::is_limit) {
        let facts = &context.project.enforcement.facts;
        let varied = facts.experiments.iter().filter(|experiment| experiment.guards_shell);
        let is_guarded = facts.guards_shell
            || varied.flat_map(|experiment| &experiment.rule).any(|rule| context.is_rule_on(rule));
        is_guarded.then(|| "It could hide any command".to_owned())?
    } else if guess.commands().any(|command| command.program() == "harness") {
        "It may run `harness`".to_owned()
    } else {
        let mut holding = context.guards().flatten().filter(|it| it.guard.enforce != Enforce::Warn);
        let guard = holding.find(|loaded| might_break(loaded, &guess))?.guard;
        format!("It may break the rule `{}`", guard.rule)
    };
    let question = format!(
        "harness cannot check this line against the rules, because {gap}. {doubt}, so correct it, split it up, or get the user's approval."
    );
    Some(Ruling::Ask(question).by("rules"))
}

/// A guard that looks at order or count might be broken by any event that concerns it.
fn might_break(loaded: &LoadedGuard, guess: &Event) -> bool {
    // The guess has lost the line's `cd`, and the line itself is known to concern the guard's folder.
    let scope = Scope { directory: None, ..loaded.guard.scope.clone() };
    let is_about_calls = |it: &Criterion| {
        it.as_matcher().is_some_and(|it| it.reads().shell || !loaded.guard.watches)
    };
    loaded.is_stateful() && loaded.criterion.is_some_and(is_about_calls)
        || !loaded.within(&scope).breaches(guess).is_empty()
}

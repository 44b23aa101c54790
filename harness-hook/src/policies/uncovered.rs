//! Deals with a write whose text the call does not show, such as `make > out.rs`.
//!
//! The working tree shows it afterwards. So this only denies it under `hook.strict`, and reports it where no tree is read.

use harness_core::event::Event;
use harness_core::lock::Check;
use harness_project::worktrees::top_of;

use crate::context::HookContext;
use crate::opinion::{Opinions, Ruling};

const NAME: &str = "uncovered";

pub(super) fn judge(context: &HookContext) -> Opinions {
    let Some(event) = context.event() else { return Ok(Vec::new()) };
    let is_hidden = |event: &Event| event.writes().iter().any(|write| write.content.is_none());
    if !is_hidden(event) {
        return Ok(Vec::new());
    }
    let mut guards = context.guards().flatten();
    let blind = guards.find(|loaded| {
        loaded.reads_content() && context.in_scope(loaded.guard).is_some_and(|it| is_hidden(&it))
    });
    let Some(guard) = blind.map(|loaded| loaded.guard) else { return Ok(Vec::new()) };
    let problem = format!(
        "The text of this write cannot be read from the call, so it is uncovered by the rule `{}`.",
        guard.rule
    );
    let ruling = if context.project.config.is_strict || context.user.is_strict {
        Ruling::Deny(format!(
            "{problem} Under `hook.strict` that blocks it: write the text with an editing tool or a heredoc."
        ))
    } else if guard.watches
        || matches!(guard.check, Check::Matcher(_)) && top_of(&context.project.root).is_some()
    {
        return Ok(Vec::new());
    } else if event.written_paths().all(|path| !path.starts_with('/'))
        && context.session.is_first(NAME)
    {
        // A log under `/tmp` is not worth the user's attention.
        Ruling::Notice(format!(
            "harness: {problem} Later ones are only logged; `hook.strict` denies them."
        ))
    } else {
        Ruling::Logged
    };
    Ok(vec![ruling.by(NAME).because(format!("rules/{}", guard.rule))])
}

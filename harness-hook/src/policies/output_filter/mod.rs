//! Cuts the output of tests and builds down to what matters, and saves the whole.
//!
//! The hook only wraps the line. The shell then sends its output to a file from [`open`], and prints
//! what [`show`] makes of that file. The line itself is never changed.

mod reduce;
mod saved;
mod select;

use std::env;

use harness_core::event::Action;
use harness_core::shell::Script;
use harness_core::shell::internal::single_quoted;

pub use self::saved::{open, show};
use crate::context::HookContext;
use crate::grade::Grade;
use crate::grading::Grading;
use crate::opinion::{Opinions, Ruling};
use harness_adapters::port::Rewrite;

/// The hidden subcommand that the wrapped line calls.
pub const SUBCOMMAND: &str = "filter-output";

pub(super) fn rewrite(context: &HookContext) -> Opinions {
    let rewrite = |command| Rewrite { command: Some(command), ..Rewrite::default() };
    let ruling = filtered_line(context).map(rewrite).map(Ruling::Rewrite);
    Ok(Vec::from_iter(ruling.map(|ruling| ruling.by("output-filter"))))
}

fn filtered_line(context: &HookContext) -> Option<String> {
    let HookContext { project, user, hook, .. } = context;
    let is_on = (project.config.filters_output || user.filters_output) && hook.can_rewrite;
    let call = context.call().filter(|_| is_on)?;
    let Action::Shell { line, script } = &call.action else { return None };
    if !context.adapter.is_plain_shell(call) || !select::is_worth_filtering(line, script) {
        return None;
    }
    // The wrapper may hide the line from the runtime's own command rules, so risky lines are not
    // wrapped.
    let grade = Grading::in_project(user, project).grade(script, context.place()).grade;
    let cwd = env::current_dir().ok()?;
    if grade >= Grade::Shared || !context.adapter.restrictions_survive_wrapping(&cwd) {
        return None;
    }
    // An unterminated heredoc in the line would swallow the rest of the wrapper.
    Some(wrap(line, env::current_exe().ok()?.to_str()?))
        .filter(|wrapped| Script::parse(wrapped).gap().is_none())
}

/// Wraps `line` in a brace group, which keeps its `cd` and variables where a pipeline or a subshell
/// would not. Output goes to a file, because a pipe would wait for background children. The trap
/// shows the output if the line exits the shell.
fn wrap(line: &str, binary: &str) -> String {
    let filter = format!("{} {SUBCOMMAND}", single_quoted(binary));
    format!(
        r#"harness_log=$({filter}) || harness_log=
harness_show() {{ [ -z "$harness_log" ] || {filter} "$harness_log" || cat "$harness_log" || :; }}
exec 8>&1; trap 'harness_show >&8 2>&8' EXIT
{{ [ -z "$harness_log" ] || exec >>"$harness_log" 2>&1
{line}

}} >&8 2>&8
harness_status=$?; trap - EXIT; exec 8>&-; harness_show; (exit $harness_status)"#
    )
}

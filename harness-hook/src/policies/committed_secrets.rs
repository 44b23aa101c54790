//! Asks before a commit brings a credentials file into a repository, however the file was staged.
//!
//! The rule `secrets` sees only the files that `git add` names. Git alone knows what `git add -A` takes.

use std::time::{Duration, Instant};

use harness_core::secret::is_credentials_file;
use harness_core::shell::Command;
use harness_core::shell::internal::Value;
use harness_core::text::{decode_utf8_lossy, short_line};
use harness_project::git;

use super::changed_paths;
use crate::context::HookContext;
use crate::opinion::{Opinions, Ruling};

const RULE: &str = "secrets";
/// A repository that is slower than this is not checked. The hook may ask twice within its own deadline.
const TIME_LIMIT: Duration = Duration::from_millis(1500);

pub(super) fn judge(context: &HookContext) -> Opinions {
    let Some(event) = context.event() else { return Ok(Vec::new()) };
    let git_commands = |subcommands: &'static [&str]| {
        event.commands().filter(move |it| it.is_git(subcommands) && !it.details().is_remote)
    };
    let Some(commit) = git_commands(&["commit"]).next() else { return Ok(Vec::new()) };
    // The line may unstage the file first, which git cannot show before it has run.
    let is_unstaged = |path: &str| {
        git_commands(&["reset", "restore", "rm"]).any(|repair| {
            let mut named = repair.operands().skip(1).filter(|it| *it != "HEAD").peekable();
            named.peek().is_none()
                || named.any(|it| it == "." || path.contains(it.trim_start_matches("./")))
        })
    };
    let is_ignoring = event.written_paths().any(|path| path.ends_with(".gitignore"));
    if !context.is_rule_on(RULE) || !context.details()?.rule_digests.contains_key(RULE) {
        return Ok(Vec::new());
    }

    let deadline = Instant::now() + TIME_LIMIT;
    let ask = |command: &Command, arguments: &[&str]| {
        let folder = changed_paths::spell(&command.locate(&Value::literal(".")), context).pop()?;
        let folder = context.project.root.join(folder);
        let output = git::output(&folder, arguments, deadline)?;
        Some(decode_utf8_lossy(&output).into_owned())
    };
    let staged = ask(commit, &["diff", "--cached", "-z", "--name-only", "-M", "--diff-filter=A"]);
    let adds = git_commands(&["add", "stage"]).filter(|_| !is_ignoring);
    let untracked = adds.filter(|it| !it.has_any_flag(&["-u", "--update"])).map(|add| {
        let mut arguments = Vec::from(["ls-files", "-z", "--others", "--exclude-standard", "--"]);
        arguments.extend(add.operands().skip(1));
        arguments.extend(add.operands().nth(1).is_none().then_some(":/"));
        ask(add, &arguments)
    });
    let added = String::from_iter([staged].into_iter().chain(untracked).flatten());
    // What a merge brings has been committed already.
    let is_merging = || ask(commit, &["rev-parse", "--quiet", "--verify", "MERGE_HEAD"]).is_some();
    let path = added
        .split('\0')
        .find(|path| is_credentials_file(path) && !is_unstaged(path))
        .filter(|_| !is_merging());
    let question = path.map(|path| {
        format!(
            "This commit would add `{}`, which needs the user's approval under the rule `{RULE}`. Otherwise list the file in `.gitignore`, and unstage it if it is staged.",
            short_line(path)
        )
    });
    Ok(Vec::from_iter(question.map(|it| Ruling::Ask(it).by(format!("rules/{RULE}")))))
}

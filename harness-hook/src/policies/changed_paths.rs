//! The files that a call would change, as far as the call names them: removals and renames as well as writes.

use std::path::PathBuf;

use harness_core::event::Event;
use harness_core::event::path::within_project;
use harness_core::shell::Command;
use harness_core::shell::internal::{Anchor, Location, inline_programs, looks_like_a_write};
use harness_project::Locator;

use crate::context::HookContext;

/// Programs that change or remove the files that they name, without showing a write.
const CHANGERS: [&str; 17] = [
    "rm", "rmdir", "unlink", "mv", "chmod", "chown", "chattr", "shred", "trash", "patch", "ed",
    "ex", "vi", "vim", "nvim", "rsync", "ln",
];
/// Programs that edit a file only with `-i`.
const IN_PLACE_EDITORS: [&str; 4] = ["awk", "gawk", "yq", "tomlq"];

/// Stands for a folder that only running the line would tell, such as `$XDG_STATE_HOME`.
pub(super) const ANYWHERE: &str = "/<anywhere>";

/// The changed paths, in the form of [`Event::written_paths`]. A path may be a glob.
pub(super) fn of(context: &HookContext) -> Vec<String> {
    let Some(event) = context.event() else { return Vec::new() };
    let mut paths = named_by(event, context);
    // The part of a line that could not be read may change files too.
    if let Some(script) = event.script().filter(|script| !script.guess().is_empty()) {
        paths.append(&mut named_by(&Event::shell(script.guess()), context));
    }
    paths
}

fn named_by(event: &Event, context: &HookContext) -> Vec<String> {
    let changers = event
        .commands()
        .filter(|command| changes_its_operands(command) && !command.details().is_remote);
    let named = changers.flat_map(|command| {
        let unchanged = match command.program() {
            "git" => 1,
            "rsync" if !command.has_flag("--remove-source-files") => {
                command.operands().count().saturating_sub(1)
            }
            _ => 0,
        };
        command.operand_values().skip(unchanged).map(|operand| command.locate(operand))
    });
    let redirected = event.script().into_iter().flat_map(|script| script.redirects()).cloned();
    let mut paths: Vec<String> = event.written_paths().map(str::to_owned).collect();
    paths.extend(named.chain(redirected).flat_map(|location| spell(&location, context)));
    paths.extend(
        event.commands().flat_map(inline_programs).flat_map(written_by_program).map(str::to_owned),
    );
    paths
}

fn changes_its_operands(command: &Command) -> bool {
    let has = |flags: &[&str]| command.has_any_flag(flags);
    match command.program() {
        "git" => match command.operands().next() {
            Some("rm" | "mv") => !has(&["--cached", "-n", "--dry-run"]),
            Some("restore") => !has(&["--staged", "-S"]) || has(&["--worktree", "-W"]),
            subcommand => subcommand == Some("checkout"),
        },
        "patch" | "rsync" if command.has_flag("--dry-run") => false,
        program => {
            CHANGERS.contains(&program)
                || (IN_PLACE_EDITORS.contains(&program) && command.has_flag("-i"))
        }
    }
}

/// The words of an inline program that could be paths, if it looks as though it writes.
fn written_by_program(code: &str) -> impl Iterator<Item = &str> {
    let writes = looks_like_a_write(code);
    code.split(['\'', '"']).filter(move |word| {
        writes && word.contains(['.', '/']) && !word.contains(char::is_whitespace)
    })
}

/// A location relative to the project, both as written and with links resolved.
pub(super) fn spell(location: &Location, context: &HookContext) -> Vec<String> {
    let (root, place) = (&context.project.root, context.place());
    let start = match location.anchor {
        Anchor::Start => place.cwd.clone().unwrap_or_else(|| root.clone()),
        Anchor::Tree => root.clone(),
        Anchor::Home => place.home.clone().unwrap_or_default(),
        Anchor::Root => PathBuf::from("/"),
        // The start of the path is unknown, but its end may still name a protected file.
        Anchor::Unknown => {
            let rest = location.path.split_once('/').map(|(_, rest)| rest);
            let rest = rest.filter(|rest| !rest.starts_with('*'));
            return Vec::from_iter(rest.map(|rest| format!("{ANYWHERE}/{rest}")));
        }
    };
    let path = within_project(&location.path, root, &start);
    Locator::new(root.clone()).resolve(&path).into_iter().chain([path]).collect()
}

//! The matcher keys about where an event happens: `branch`, `dirty` and `installed`.

use super::pattern::{Globs, each};
use super::verdict::Verdict;
use super::view::EventView;
use crate::document::{Node, Table};
use crate::event::folder_of;
use crate::shell::Command;

#[derive(Debug, Clone)]
pub(super) struct Situation {
    branch: Option<Globs>,
    installed: Option<Vec<String>>,
    is_dirty: Option<bool>,
}

impl Situation {
    pub(super) const KEYS: [&'static str; 3] = ["branch", "dirty", "installed"];

    pub(super) fn read(table: &mut Table) -> Situation {
        Situation {
            branch: table.optional("branch", Globs::read),
            installed: table.optional("installed", |node| each(node, |it| Ok(it.spanned()?.text))),
            is_dirty: table.optional("dirty", Node::boolean),
        }
    }

    pub(super) fn judge(&self, view: EventView) -> Verdict {
        let asked = view.surroundings;
        let on_branch = |globs: &Globs| Verdict::of(branch(view), |name| globs.matches_name(&name));
        let has_one = |programs: &Vec<String>| {
            Verdict::any(programs.iter().map(|it| Verdict::of((asked.is_installed)(it), |has| has)))
        };
        let is_so = |wanted: bool| Verdict::of((asked.is_dirty)(), |is_dirty| is_dirty == wanted);
        (self.branch.as_ref().map_or(Verdict::Yes, on_branch))
            .and(|| self.installed.as_ref().map_or(Verdict::Yes, has_one))
            .and(|| self.is_dirty.map_or(Verdict::Yes, is_so))
    }
}

/// The branch on which the matched command runs, which the line may switch to first.
fn branch(view: EventView) -> Option<String> {
    let locate = view.surroundings.locate;
    let Some(command) = view.event.commands().nth(view.position) else {
        return (view.surroundings.branch)(".");
    };
    let folder = folder_of(command, locate)?;
    let earlier = view.event.commands().take(view.position);
    let earlier = earlier.filter(|it| folder_of(it, locate).as_ref() == Some(&folder));
    match earlier.filter_map(switches_to).last() {
        Some(switched) => switched.map(str::to_owned),
        None => (view.surroundings.branch)(&folder),
    }
}

/// The branch that a command switches to, if it switches; `Some(None)` if it does not show which.
fn switches_to(command: &Command) -> Option<Option<&str>> {
    let mut operands = command.operand_values().map(|it| it.is_known().then_some(&*it.text));
    let subcommand = operands.next()??;
    if command.program() == "gh" && command.operands().take(2).eq(["pr", "checkout"]) {
        return Some(None);
    }
    if command.program() != "git" || !["checkout", "switch"].contains(&subcommand) {
        return None;
    }
    let arguments = Vec::from_iter(command.arguments().skip_while(|it| *it != subcommand));
    let creates = ["-b", "-B", "-c", "-C", "--create", "--orphan", "-qb", "-qc"];
    if let Some(pair) = arguments.windows(2).find(|pair| creates.contains(&pair[0])) {
        return Some(Some(pair[1]).filter(|name| !name.contains(['$', '`'])));
    }
    let (target, has_paths) =
        (operands.next()?, operands.next().is_some() || arguments.contains(&"--"));
    // No branch starts or ends as these do.
    let is_path = target.is_some_and(|it| it.starts_with('.') || it.ends_with('/'));
    (!has_paths && !is_path).then_some(target.filter(|name| *name != "-"))
}

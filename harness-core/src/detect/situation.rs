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

    pub(super) fn names_a_branch(&self) -> bool {
        self.branch.is_some()
    }

    pub(super) fn needs_the_machine(&self) -> bool {
        self.installed.is_some() || self.is_dirty.is_some()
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
pub fn switches_to(command: &Command) -> Option<Option<&str>> {
    let mut operands = command.operand_values().map(|it| it.is_known().then_some(&*it.text));
    let subcommand = operands.next()??;
    if command.program() == "gh" && command.operands().take(2).eq(["pr", "checkout"]) {
        return Some(None);
    }
    if command.program() != "git" {
        return None;
    }
    let arguments = Vec::from_iter(command.arguments().skip_while(|it| *it != subcommand));
    let created = match (subcommand, &arguments[..]) {
        ("branch", [_, "-m" | "-M" | "--move", name]) => Some(*name),
        ("checkout" | "switch", _) => {
            let creates =
                ["-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan", "-qb", "-qc"];
            let apart = arguments.windows(2).find(|pair| creates.contains(&pair[0]));
            let mut joined = arguments.iter().filter_map(|it| it.split_once('='));
            apart.map(|pair| pair[1]).or_else(|| Some(joined.find(|it| creates.contains(&it.0))?.1))
        }
        _ => return None,
    };
    if let Some(name) = created {
        return Some(Some(name).filter(|name| !name.contains(['$', '`'])));
    }
    let (target, has_paths) =
        (operands.next()?, operands.next().is_some() || arguments.contains(&"--"));
    let is_path = subcommand == "checkout" && target.is_some_and(looks_like_a_path);
    (!has_paths && !is_path).then_some(target.filter(|name| *name != "-"))
}

/// No branch starts with a dot or ends with a slash, and few have an extension but for `1.2` and `1.x`.
fn looks_like_a_path(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_extension = extension.starts_with(char::is_alphabetic)
        && extension.chars().all(char::is_alphanumeric)
        && extension != "x";
    is_extension || name.starts_with('.') || name.ends_with('/')
}

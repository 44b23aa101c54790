//! Merges our one handler into an event's list. It is known by its command, since runtimes strip tags.

use serde_json::{Value as Json, json};

use super::merge::{Merger, Ours};
use crate::settings::Step;

/// The top-level key under which events list their handlers.
pub(super) const HOOKS: &str = "hooks";
/// What every command that we register runs.
const OUR_COMMAND: &str = "harness hook ";

/// Whether a shell line runs our hook, and not that of a program whose name only ends like ours.
pub fn runs_our_hook(line: &str) -> bool {
    let continues_a_name = |before: char| before.is_alphanumeric() || "-_.".contains(before);
    line.match_indices(OUR_COMMAND).any(|(at, _)| !line[..at].ends_with(continues_a_name))
}

/// A group's index in an event's list, and the handler's in that group unless the group is one itself.
type Place = (usize, Option<usize>);

impl Merger<'_> {
    pub(super) fn hook(
        &mut self,
        path: &[Step],
        name: &str,
        groups: &[Json],
        ours: Ours,
    ) -> Option<Json> {
        let Ours { recorded, wanted } = ours;
        self.note_if_empty(path, name, recorded);
        let [recorded_handler, wanted_handler] = [recorded, wanted]
            .map(|groups| groups.and_then(|it| it.pointer("/0/hooks/0").or_else(|| it.get(0))));
        let found = places(groups, |handler| {
            let mut ours = [recorded_handler, wanted_handler].into_iter().flatten();
            ours.any(|ours| ours["command"] == handler["command"])
                || handler["command"].as_str().is_some_and(runs_our_hook)
        });
        // Append, because some runtimes approve hooks by index and the others must keep theirs.
        if let Some(group) = wanted.and_then(|groups| groups.get(0)).filter(|_| found.is_empty()) {
            self.document.set(&[path, &[Step::Index(groups.len())]].concat(), group);
        }
        let mut is_settled = true;
        for (copy, (group, handler)) in found.into_iter().enumerate().rev() {
            let group_path = [path, &[Step::Index(group)]].concat();
            let mut handler_path = group_path.clone();
            handler_path
                .extend(handler.into_iter().flat_map(|at| [Step::Key(HOOKS), Step::Index(at)]));
            is_settled &= if copy == 0 {
                let ours = Ours { recorded: recorded_handler, wanted: wanted_handler };
                self.table(&handler_path, name, ours).as_ref() == wanted_handler
            } else {
                let surplus = Ours { recorded: recorded_handler.or(wanted_handler), wanted: None };
                self.fields(&handler_path, name, surplus).is_none()
            };
            if handler.is_some()
                && self.document.get(&group_path).is_some_and(|it| it[HOOKS] == json!([]))
            {
                self.document.remove(&group_path);
            }
        }
        self.prune(path, name);
        if is_settled { wanted.cloned() } else { recorded.cloned() }
    }
}

/// Finds our handlers. Some runtimes list handlers in groups, and others directly.
fn places(groups: &[Json], is_ours: impl Fn(&Json) -> bool) -> Vec<Place> {
    let places = groups.iter().enumerate().flat_map(|(group, members)| {
        let handlers = members[HOOKS].as_array().into_iter().flatten().enumerate();
        let within = handlers.filter(|(_, handler)| is_ours(handler)).map(|(at, _)| Some(at));
        within.chain(is_ours(members).then_some(None)).map(move |handler| (group, handler))
    });
    places.collect()
}

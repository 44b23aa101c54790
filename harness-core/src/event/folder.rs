//! Whether an event has anything to do with one folder, for a rule that lives there.

use std::path::Path;

use super::path::within_project;
use super::{Action, Event, Kind};
use crate::shell::Command;
use crate::shell::internal::{Anchor, Value};

#[doc(hidden)]
impl Event {
    /// Whether it writes, reads, runs or names a path in `folder`. An unknown written path or
    /// working directory counts as inside.
    ///
    /// `locate` makes a path, as seen from where the event starts, relative to the project.
    pub fn touches(&self, folder: &str, locate: &dyn Fn(&str) -> String) -> bool {
        let is_inside = |path: &str| Path::new(path).starts_with(folder);
        let leads_inside = |command: &Command, path: &Value| {
            leads_to(command, path, locate).map(|path| is_inside(&path))
        };
        let works_inside = |command: &Command| {
            leads_inside(command, &Value::literal(".")) != Some(false)
                || possible_paths(command).any(|path| leads_inside(command, &path) == Some(true))
        };
        let change = match self.kind() {
            Kind::Call(call) => call.predicted.as_ref(),
            _ => self.change(),
        };
        if change.is_some_and(|change| change.files().any(|file| is_inside(file.path()))) {
            return true;
        }
        if let Some(effect) = self.as_effect() {
            return effect.call.as_ref().is_some_and(|call| call.event.touches(folder, locate));
        }
        self.writes().iter().any(|write| write.path.as_deref().is_none_or(is_inside))
            || self.read_paths().any(is_inside)
            || match self.as_call().map(|call| &call.action) {
                Some(Action::Edit) => false,
                Some(Action::Shell { script, .. }) => script.commands().iter().any(works_inside),
                _ => is_inside(&locate(".")),
            }
    }

    /// Every path that it writes, reads or may name, and every folder in which it works, as far as they are known.
    pub fn places(&self, locate: &dyn Fn(&str) -> String) -> Vec<String> {
        let steps = self.as_call().into_iter().flat_map(|call| &call.steps).map(|step| &*step.path);
        let named = self.written_paths().chain(self.read_paths()).chain(steps);
        let mut places = Vec::from_iter(named.map(str::to_owned));
        match self.as_call().map(|call| &call.action) {
            Some(Action::Edit) => {}
            Some(Action::Shell { script, .. }) => {
                for command in script.commands() {
                    let paths = possible_paths(command).chain([Value::literal(".")]);
                    places.extend(paths.filter_map(|path| leads_to(command, &path, locate)));
                }
            }
            _ => places.push(locate(".")),
        }
        places
    }
}

/// The folder in which `command` works, relative to the project, whose root is `.`.
pub fn folder_of(command: &Command, locate: &dyn Fn(&str) -> String) -> Option<String> {
    // After a subcommand of git, `-C` means other things.
    let is_moved = command.program() == "git" && command.arguments().next() == Some("-C");
    let named = command.details().arguments.get(1).filter(|_| is_moved);
    let folder = leads_to(command, named.unwrap_or(&Value::literal(".")), locate)?;
    Some(if folder.is_empty() { ".".to_owned() } else { folder })
}

/// Each argument, or the value of one like `--option=value`.
fn possible_paths(command: &Command) -> impl Iterator<Item = Value> {
    command.details().arguments.iter().map(|argument| {
        let option = argument.text.find('=').filter(|_| argument.text.starts_with('-'));
        argument.tail(option.map_or(0, |equals| equals + 1))
    })
}

/// Where `path` leads from `command`, relative to the project; `None` if only running the line would tell.
fn leads_to(command: &Command, path: &Value, locate: &dyn Fn(&str) -> String) -> Option<String> {
    let location = command.locate(path);
    match location.anchor {
        Anchor::Start => Some(locate(&location.path)),
        Anchor::Tree => Some(within_project(&location.path, Path::new(""), Path::new(""))),
        Anchor::Home => Some(locate(&format!("~/{}", location.path))),
        Anchor::Root => Some(locate(&format!("/{}", location.path))),
        Anchor::Unknown => None,
    }
}

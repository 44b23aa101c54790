//! Reads each agent file's content, and works out which runtimes load it.

mod audience;
mod imports;
mod mention;
mod named;
mod rules;
mod servers;

use harness_core::model::Kind;
use serde_json::{Map, Value as Json};

use super::edits::{Edit, Edits};
use super::original::{Content, Native, Original, Scope};
use super::project::Project;
use super::report::Report;
use super::sources::{Holds, SOURCES, Source};
use super::tree::{Reason, Tree};
use super::{front_matter, outline};
use audience::{Audience, Audiences};

/// The keys of front matter that decide when a file loads, and what it may do.
const COMMON_KEYS: [&str; 3] = ["name", "description", "tools"];

struct Reader<'a> {
    tree: &'a Tree,
    project: &'a Project,
    path: &'a str,
    source: &'static Source,
    audience: Audience,
    notes: Vec<String>,
}

/// Everything that can be imported, in the order of the table of sources.
pub(super) fn read_all(
    tree: &Tree,
    project: &Project,
    edits: &Edits,
    report: &mut Report,
) -> Vec<Original> {
    let audiences = Audiences::read(tree);
    let open =
        tree.files.iter().filter(|(path, exclusion)| exclusion.is_none() && !project.knows(path));
    let mut found = Vec::from_iter(open.filter_map(|(path, _)| Some((path, SOURCES.of(path)?))));
    found.sort_by_key(|(path, source)| {
        let row = SOURCES.rows.iter().position(|row| std::ptr::eq(row, *source));
        (row, path.matches('/').count())
    });
    let mut originals = Vec::new();
    for (path, source) in found {
        let mut audience = audiences.of(tree, path, source);
        // The project chose its runtimes before it generated this file.
        if project.generates(path) {
            audience.owners = &audience.owners & &project.runtimes();
        }
        if project.is_for_everyone(path) {
            audience.readers.extend(project.runtimes());
        }
        let reader = Reader { tree, project, path, source, audience, notes: Vec::new() };
        let read = match edits.files.get(path) {
            Some(Ok(edit)) => reader.edited(edit),
            Some(Err(reason)) => Err(reason.clone()),
            None => reader.read(report),
        };
        match read {
            Ok(read) => originals.extend(read),
            Err(reason) => report.leave(path, reason),
        }
    }
    rules::follow_pointers(&mut originals);
    originals
}

impl Reader<'_> {
    /// What is left of a generated file once its edits have gone back into their primitives.
    fn edited(mut self, edit: &Edit) -> Result<Vec<Original>, Reason> {
        self.notes.clone_from(&edit.notes);
        let content = match edit.loose.is_empty() {
            true => Content::Rules { scope: Scope::default(), parts: Vec::new() },
            false => self.rules(&mut Map::new(), &edit.loose)?,
        };
        Ok(vec![self.original(content, Native::new())])
    }

    fn read(mut self, report: &mut Report) -> Result<Vec<Original>, Reason> {
        let folder = self.source.path.split_once("/*").map(|(folder, _)| folder);
        let link = self.tree.link_to(self.path).filter(|link| *link != self.path);
        // A link above the source's own folder also leads to settings, so it cannot be moved aside.
        if let Some(link) = link.filter(|link| folder.is_none_or(|it| link.len() < it.len())) {
            return Err(format!("it lies behind the link `{link}`"));
        }
        if self.source.holds == Holds::Servers {
            return self.servers(report);
        }
        let text = self.tree.text(self.path)?;
        let is_instructions = self.source.holds == Holds::Instructions;
        let is_rules = is_instructions || self.source.holds == Holds::Rules;
        if !is_rules && self.project.generates(self.path) {
            return Err(
                "it is generated, and was edited; make the change in its primitive".to_owned()
            );
        }
        let (mut keys, body) = match &self.source.text {
            Some(key) => {
                let Json::Object(mut keys) = self.tree.settings(self.path)? else {
                    return Err("it is not a table".to_owned());
                };
                let body = take_text(&mut keys, key).ok_or(format!("it has no `{key}`"))?;
                (keys, body)
            }
            // Instruction files have no front matter, unless one is a link to a rule file.
            None if is_instructions && self.tree.link_to(self.path).is_none() => (Map::new(), text),
            None => {
                let (keys, body) = front_matter::split(&text);
                (keys, body.to_owned())
            }
        };
        self.notes.extend(self.key_in_other_case(&keys).map(|it| format!("{}: {it}", self.path)));
        if keys.get("localRoot").is_some_and(front_matter::is_true) {
            return Err("it is personal".to_owned());
        }
        let mut native = self.audience.aim(self.source, &mut keys)?;
        let content = match self.source.holds {
            Holds::Role => self.named(Kind::Role, &mut keys, &body)?,
            Holds::Skill => self.named(Kind::Skill, &mut keys, &body)?,
            Holds::Workflow => self.named(Kind::Workflow, &mut keys, &body)?,
            _ => self.rules(&mut keys, &body)?,
        };
        keys.retain(|_, value| !value.is_null() && *value != "");
        for owner in self.audience.owners.iter().filter(|_| !keys.is_empty()) {
            native.entry(owner.clone()).or_default().extend(keys.clone());
        }
        Ok(vec![self.original(content, native)])
    }

    /// Finds a key in the wrong letter case, which the runtime silently ignores.
    fn key_in_other_case(&self, keys: &Map<String, Json>) -> Option<Reason> {
        let Source { scope, always, table, .. } = self.source;
        let own = [scope.as_deref(), always.as_deref(), Some(table.as_str())].into_iter().flatten();
        own.chain(COMMON_KEYS).filter(|known| !keys.contains_key(*known)).find_map(|known| {
            let key = keys.keys().find(|key| key.eq_ignore_ascii_case(known))?;
            Some(format!("its key `{key}` has no effect, as a runtime reads only `{known}`"))
        })
    }

    fn original(&mut self, content: Content, native: Native) -> Original {
        let Audience { owners, readers } = self.audience.clone();
        let (path, notes) = (self.path.to_owned(), std::mem::take(&mut self.notes));
        Original {
            path,
            source: self.source,
            owners,
            readers,
            native,
            content,
            is_pointer: false,
            notes,
        }
    }
}

/// Removes `key`, and returns its text unless that is blank.
fn take_text(keys: &mut Map<String, Json>, key: &str) -> Option<String> {
    keys.remove(key)?.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned)
}

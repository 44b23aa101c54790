//! A three-way merge of what we wrote last time, what we want now, and what the file holds.
//!
//! An entry is a top-level value, or a member of a top-level table. There are three sorts:
//! a *preference* yields to the user's own value; a *table*, such as an MCP server, is owned field by
//! field; a *hook* is one handler in an event's list.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json, json};

use super::OnConflict;
use super::hook::HOOKS;
use crate::lock::Shared;
use crate::settings::{Document, SettingsRules, Step, ordered};

#[derive(Default)]
pub(super) struct Outcome {
    /// The entries that are now ours.
    pub(super) owned: Map<String, Json>,
    /// See [`Shared::found`].
    pub(super) found: BTreeMap<String, String>,
    /// See [`Shared::displaced`].
    pub(super) displaced: BTreeMap<String, Json>,
    /// Entries where a user's value conflicts with ours.
    pub(super) edited: Vec<String>,
    /// Preferences that the user set otherwise.
    pub(super) yielded: Vec<String>,
}

pub(super) fn merge(
    document: &mut Document,
    before: Option<&Shared>,
    wanted: &Json,
    rules: &SettingsRules,
    on_conflict: OnConflict,
) -> Outcome {
    let recorded = before.map_or(&Json::Null, |before| &before.entries);
    let Shared { found, displaced, .. } = before.cloned().unwrap_or_default();
    let mut merger = Merger {
        document,
        rules,
        overwrites: on_conflict == OnConflict::Adopt,
        outcome: Outcome { found, displaced, ..Outcome::default() },
    };
    for section in keys(Some(recorded), Some(wanted)) {
        let ours = Ours { recorded: recorded.get(section), wanted: wanted.get(section) };
        let owned = if ours.wanted.or(ours.recorded).is_some_and(Json::is_object) {
            merger.section(section, ours)
        } else {
            merger.preference(&[Step::Key(section)], section, ours)
        };
        merger.outcome.owned.extend(owned.map(|owned| (section.to_owned(), owned)));
    }
    merger.outcome
}

/// One entry as we wrote it last time, and as we want it now.
#[derive(Clone, Copy)]
pub(super) struct Ours<'a> {
    pub(super) recorded: Option<&'a Json>,
    pub(super) wanted: Option<&'a Json>,
}

pub(super) struct Merger<'a> {
    pub(super) document: &'a mut Document,
    rules: &'a SettingsRules,
    overwrites: bool,
    outcome: Outcome,
}

/// Each method merges one entry and returns what to record as ours.
impl Merger<'_> {
    fn section(&mut self, section: &str, ours: Ours) -> Option<Json> {
        let Ours { recorded, wanted } = ours;
        let path = [Step::Key(section)];
        match self.document.get(&path) {
            None => return wanted.inspect(|wanted| self.document.set(&path, wanted)).cloned(),
            Some(Json::Object(_)) => {}
            Some(_) => return self.replace(&path, section, ours),
        }
        self.note_if_empty(&path, section, recorded);
        let mut owned = Map::new();
        for key in keys(recorded, wanted) {
            let [recorded, wanted] = [recorded, wanted].map(|section| section?.get(key));
            let ours = Ours { recorded, wanted };
            let (path, name) = ([Step::Key(section), Step::Key(key)], format!("{section}.{key}"));
            let entry = match (self.document.get(&path), wanted.or(recorded)) {
                (None, _) => wanted.inspect(|wanted| self.document.set(&path, wanted)).cloned(),
                (Some(Json::Array(groups)), Some(Json::Array(_))) if section == HOOKS => {
                    self.hook(&path, &name, &groups, ours)
                }
                (Some(Json::Object(_)), Some(Json::Object(_))) => {
                    self.named_table(&path, &name, ours)
                }
                (Some(_), Some(Json::Object(_) | Json::Array(_))) => {
                    self.replace(&path, &name, ours)
                }
                (Some(_), _) => self.preference(&path, &name, ours),
            };
            owned.extend(entry.map(|entry| (key.to_owned(), entry)));
        }
        self.prune(&path, section);
        (!owned.is_empty()).then_some(Json::Object(owned))
    }

    fn preference(&mut self, path: &[Step], name: &str, ours: Ours) -> Option<Json> {
        let Ours { recorded, wanted } = ours;
        let live = self.document.get(path);
        if live.is_some() && live.as_ref() != recorded {
            // The user set this. Do not own it even if it equals ours, or uninstalling would remove
            // it.
            self.outcome.yielded.extend(
                wanted.filter(|wanted| live.as_ref() != Some(wanted)).map(|_| name.to_owned()),
            );
            return None;
        }
        self.put(path, wanted);
        wanted.cloned()
    }

    /// Merges a table. If it existed before ours, removal takes out only the fields that we added.
    fn named_table(&mut self, path: &[Step], name: &str, ours: Ours) -> Option<Json> {
        let Ours { recorded, wanted } = ours;
        let added = self.outcome.found.remove(name);
        let was_added =
            |key: &str| added.iter().flat_map(|keys| keys.split(' ')).any(|it| it == key);
        let before = self.document.get(path)?;
        let inside = format!("{name}.");
        self.note_if_empty(path, &inside, recorded);
        if added.is_some() && wanted.is_none() && !self.outcome.displaced.contains_key(name) {
            for key in keys(recorded, None).into_iter().filter(|key| was_added(key)) {
                if before.get(key) == recorded.and_then(|recorded| recorded.get(key)) {
                    self.document.remove(&[path, &[Step::Key(key)]].concat());
                }
            }
            if let Some(padding) =
                self.outcome.found.remove(&inside).filter(|_| self.is_empty(path))
            {
                self.document.set_padding(path, &padding);
            }
            return None;
        }
        let owned = self.table(path, name, ours);
        let after = self.document.get(path).unwrap_or_default();
        let (own_keys, theirs): (Vec<_>, Vec<_>) = keys(Some(&before), Some(&after))
            .into_iter()
            .partition(|key| was_added(key) || before.get(key).is_none());
        let is_intact = theirs.iter().all(|key| before.get(key) == after.get(key));
        if (added.is_some() || recorded.is_none()) && owned.is_some() && is_intact {
            self.outcome.found.insert(name.to_owned(), own_keys.join(" "));
        }
        owned
    }

    /// Merges a table's fields. On removal, restores the user's values that `--adopt` overwrote.
    pub(super) fn table(&mut self, path: &[Step], name: &str, ours: Ours) -> Option<Json> {
        let Ours { recorded, wanted } = ours;
        let (live, edits) = (self.document.get(path)?, self.outcome.edited.len());
        let theirs = self.outcome.displaced.get(name).filter(|_| wanted.is_none()).cloned();
        let owned = self.fields(path, name, Ours { wanted: wanted.or(theirs.as_ref()), ..ours });
        if theirs.is_some() && owned == theirs {
            self.outcome.displaced.remove(name);
            return None;
        }
        if recorded.is_none() && owned.is_some() && self.outcome.edited.len() > edits {
            let fields = keys(None, wanted).into_iter();
            let fields = fields.filter_map(|key| Some((key, live.get(key)?.clone())));
            self.outcome.displaced.insert(name.to_owned(), fields.collect());
        }
        owned
    }

    pub(super) fn fields(&mut self, path: &[Step], name: &str, ours: Ours) -> Option<Json> {
        let Ours { recorded, wanted } = ours;
        let live = self.document.get(path)?;
        let field =
            |table: Option<&Json>, key: &str| table.and_then(|table| table.get(key)).cloned();
        let is_edited = |key: &str| {
            live.get(key).cloned().is_some_and(|live| {
                ![recorded, wanted].iter().any(|table| field(*table, key).as_ref() == Some(&live))
            })
        };
        // To remove the table, everything in it must be ours or the runtime's.
        let affected_keys =
            if wanted.is_some() { keys(recorded, wanted) } else { keys(Some(&live), None) };
        if affected_keys
            .iter()
            .any(|key| is_edited(key) && !self.rules.runtime_keys.iter().any(|own| own == key))
            && !self.may_overwrite(name)
        {
            return recorded.cloned();
        }
        match wanted {
            Some(_) => affected_keys.iter().for_each(|key| {
                self.put(&[path, &[Step::Key(key)]].concat(), field(wanted, key).as_ref())
            }),
            None => self.document.remove(path),
        }
        wanted.cloned()
    }

    /// For a value whose shape is not the one that we wrote.
    fn replace(&mut self, path: &[Step], name: &str, ours: Ours) -> Option<Json> {
        let Ours { recorded, wanted } = ours;
        let live = self.document.get(path);
        let is_ours = live.as_ref() == recorded || live.as_ref() == wanted;
        if is_ours || (wanted.is_some() && self.may_overwrite(name)) {
            self.put(path, wanted);
            return wanted.cloned();
        }
        None
    }

    fn may_overwrite(&mut self, name: &str) -> bool {
        self.outcome.edited.push(name.to_owned());
        self.overwrites
    }

    fn put(&mut self, path: &[Step], value: Option<&Json>) {
        match value {
            Some(value) if self.document.get(path).as_ref() != Some(value) => {
                self.document.set(path, value)
            }
            Some(_) => {}
            None => self.document.remove(path),
        }
    }

    pub(super) fn note_if_empty(&mut self, path: &[Step], name: &str, recorded: Option<&Json>) {
        if recorded.is_none() && self.is_empty(path) {
            self.outcome.found.insert(name.to_owned(), self.document.padding(path));
        }
    }

    /// Removes an empty table or list, unless it was already there and empty before our first
    /// merge.
    pub(super) fn prune(&mut self, path: &[Step], name: &str) {
        if self.is_empty(path) {
            match self.outcome.found.remove(name) {
                Some(padding) => self.document.set_padding(path, &padding),
                None => self.document.remove(path),
            }
        }
    }

    fn is_empty(&self, path: &[Step]) -> bool {
        self.document.get(path).is_some_and(|value| value == json!({}) || value == json!([]))
    }
}

/// The keys of either object, each once.
fn keys<'a>(recorded: Option<&'a Json>, wanted: Option<&'a Json>) -> Vec<&'a str> {
    let of = |json: Option<&'a Json>| {
        json.and_then(Json::as_object).into_iter().flat_map(ordered).map(|(key, _)| key.as_str())
    };
    of(wanted)
        .chain(of(recorded).filter(|key| wanted.is_none_or(|wanted| wanted.get(key).is_none())))
        .collect()
}

//! What the lock file says that we wrote, and so may change or remove.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::settings::SettingsRules;

/// The name, in [`Shared::found`], of the file itself.
pub(crate) const WHOLE_FILE: &str = "";

/// What we wrote, and so may change or remove.
///
/// A user's journal stores this type too, without the fields that only a project has.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Owned {
    /// Digests by path. A merge or a run that was cut short leaves several. A file that gathers rules
    /// has none, since every new rule would change it: its sections are recorded instead.
    pub files: BTreeMap<String, Vec<String>>,
    /// Our entries, by the path of their file.
    pub settings: BTreeMap<String, Shared>,
    /// Further records of those files, from a merge or a run that was cut short.
    #[serde(skip)]
    pub(crate) rival_settings: Vec<(String, Shared)>,
    /// The [gist](crate::gist) of each file that a formatter may take, by its digest.
    #[serde(skip)]
    pub(crate) gists: BTreeMap<String, String>,
    /// The sections of the files that gather rules, by digest.
    #[serde(skip)]
    pub(crate) sections: BTreeMap<String, Part>,
    /// The processes that were cut short, and may have left a draft of a file.
    #[serde(skip)]
    pub(crate) writers: Vec<u32>,
    /// Fingerprints of imported files, which may be backed up and replaced. Stored outside the lock
    /// file.
    #[serde(skip)]
    pub imported: BTreeMap<String, String>,
}

/// One section of a file that gathers rules.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Part {
    /// The id of its rule, or else the first word of its heading. It only places the line.
    pub(crate) of: String,
    pub(crate) gist: String,
}

/// Our part of a settings file.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Shared {
    /// The file as it would be with nothing else in it.
    pub entries: Json,
    /// How the runtime treats the file.
    pub rules: SettingsRules,
    /// Entries that existed before our first merge and must survive uninstalling, by dotted name.
    /// The value is the white space of an empty container, or the keys that we added to a table.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) found: BTreeMap<String, String>,
    /// A user's own fields that ours replaced, by their entry's dotted name. They can be secret, so no project records them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) displaced: BTreeMap<String, Json>,
}

impl Owned {
    /// Our part of the settings file at `path`, which now holds `live`.
    pub(crate) fn shared(&self, path: &str, live: &Json) -> Option<Shared> {
        let mut shared = self.settings.get(path)?.clone();
        for (_, rival) in self.rival_settings.iter().filter(|(other, _)| other == path) {
            shared.absorb_beside(rival.clone(), live);
        }
        Some(shared)
    }

    /// Whether both record the very same bytes.
    pub(crate) fn has_same_files(&self, other: &Owned) -> bool {
        self.files == other.files && self.sections.keys().eq(other.sections.keys())
    }
}

impl Shared {
    /// Keeps the file when our entries are removed, even if it is then empty.
    pub fn keep_file(&mut self) {
        self.found.entry(WHOLE_FILE.to_owned()).or_default();
    }

    /// Adds the other side of a write that was cut short.
    pub fn absorb(&mut self, other: Shared) {
        self.absorb_beside(other, &Json::Null);
    }

    /// Where the two disagree, `other` wins unless the file, `live`, has this one's value.
    fn absorb_beside(&mut self, other: Shared, live: &Json) {
        fn unite(ours: &mut Json, theirs: Json, live: &Json) {
            match (ours, theirs) {
                (Json::Object(ours), Json::Object(theirs)) => {
                    for (key, value) in theirs {
                        let live = &live[&key];
                        unite(ours.entry(key).or_insert(Json::Null), value, live);
                    }
                }
                (ours, theirs) if live.is_null() || ours != live => *ours = theirs,
                _ => {}
            }
        }
        unite(&mut self.entries, other.entries, live);
        self.rules = other.rules;
        self.found.extend(other.found);
        self.displaced.extend(other.displaced);
    }
}

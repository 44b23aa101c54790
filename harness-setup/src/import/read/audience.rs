//! Works out which runtimes load a file.

use std::collections::BTreeMap;

use harness_core::render::Unquoted;
use harness_core::source::under;
use serde_json::{Map, Value as Json};

use crate::import::front_matter::list;
use crate::import::original::Native;
use crate::import::sources::{Holds, Runtimes, SOURCES, Source, Tool};
use crate::import::tree::{Reason, Tree};

/// See the fields of [`super::Original`].
#[derive(Clone, Default)]
pub(super) struct Audience {
    pub(super) owners: Runtimes,
    pub(super) readers: Runtimes,
}

/// What a project's settings add to the table of sources.
pub(super) struct Audiences {
    /// Each tool's targets.
    targets: BTreeMap<&'static str, Runtimes>,
    /// Each glob that a runtime is told to load.
    listed: Vec<(&'static String, String)>,
}

impl Audiences {
    pub(super) fn read(tree: &Tree) -> Audiences {
        let targets = |tool: &Tool| {
            let named = runtimes(&tree.settings(&tool.config).unwrap_or_default()[&tool.key]);
            if named.is_empty() { tool.default.clone() } else { named }
        };
        let mut listed = Vec::new();
        for listing in &SOURCES.listings {
            let settings = tree.settings(&listing.config).unwrap_or_default();
            let globs =
                listing.pointers.iter().filter_map(|at| settings.pointer(at)).flat_map(list);
            listed.extend(globs.map(|glob| (&listing.runtime, glob)));
        }
        let targets = SOURCES.tools.iter().map(|(name, tool)| (name.as_str(), targets(tool)));
        Audiences { targets: targets.collect(), listed }
    }

    pub(super) fn of(&self, tree: &Tree, path: &str, source: &Source) -> Audience {
        if let Some(tool) = &source.tool {
            return Audience {
                owners: self.targets[tool.as_str()].clone(),
                readers: SOURCES.runtimes(),
            };
        }
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let exists = |file: &String| tree.has(file) || tree.has(&under(folder, file));
        let mut audience = Audience::default();
        for row in SOURCES.rows.iter().filter(|row| row.path == source.path) {
            if !row.unless.iter().any(exists) {
                audience.owners.extend(row.owner.clone());
                audience.readers.extend(row.readers.iter().cloned());
            }
        }
        if matches!(source.holds, Holds::Instructions | Holds::Rules) {
            let listed = self.listed.iter().filter(|(_, glob)| {
                *glob == source.path || fast_glob::glob_match(glob.trim_start_matches("./"), path)
            });
            audience.owners.extend(listed.map(|(runtime, _)| (*runtime).clone()));
        }
        audience.readers.extend(audience.owners.iter().cloned());
        audience
    }
}

impl Audience {
    /// Removes the keys with which another generator's source picks its runtimes, and returns its
    /// runtime-specific tables.
    pub(super) fn aim(
        &mut self,
        source: &Source,
        keys: &mut Map<String, Json>,
    ) -> Result<Native, Reason> {
        let mut native = Native::new();
        if source.tool.is_none() {
            return Ok(native);
        }
        let targets = keys.remove("targets").unwrap_or_default();
        if !targets.is_null() && !list(&targets).iter().any(|target| target == "*") {
            self.readers = runtimes(&targets);
            self.owners.retain(|owner| self.readers.contains(owner));
            if self.owners.is_empty() {
                self.owners = self.readers.clone();
            }
        }
        for (alias, runtime) in &SOURCES.aliases {
            if let Some(Json::Object(table)) = keys.remove(alias) {
                native.entry(runtime.clone()).or_default().extend(table);
            }
        }
        // Any other table is for a runtime that `harness` does not support.
        keys.retain(|key, value| {
            !value.is_object() || key == "metadata" || Unquoted::word(value).is_some()
        });
        if source.holds == Holds::Rules {
            native.clear();
        }
        match self.readers.is_empty() {
            true => Err("none of its targets is a runtime that `import` knows".to_owned()),
            false => Ok(native),
        }
    }
}

fn runtimes(names: &Json) -> Runtimes {
    list(names).iter().filter_map(|name| SOURCES.aliases.get(name).cloned()).collect()
}

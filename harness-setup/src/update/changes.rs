//! Which primitives differ between two commits of a source.

use std::collections::{BTreeMap, BTreeSet};

use harness_core::document::Node;
use harness_core::finding::Findings;
use harness_core::model::{Declaration, Key};
use harness_core::pin::Pin;

/// A setting whose values are shown, since a change of it changes what an agent may do.
const SHOWN_KEYS: [&str; 4] = ["enforce", "authority", "default", "overrides"];

/// One primitive that was added, changed or removed.
#[derive(Debug)]
pub struct Difference {
    /// `added`, `changed` or `removed`.
    pub verb: &'static str,
    /// Its name.
    pub key: Key,
    /// The keys and files that differ.
    pub details: Vec<String>,
}

/// Comments and layout make no difference.
pub(super) fn between(before: Option<&Pin>, after: &Pin) -> Vec<Difference> {
    let [before, after] = [before, Some(after)].map(|pin| {
        let declarations = pin.iter().flat_map(|it| it.declarations(&mut Findings::default()));
        BTreeMap::from_iter(declarations.map(|it| (it.key.clone(), it)))
    });
    let keys = BTreeSet::from_iter(before.keys().chain(after.keys()));
    let differences = keys.into_iter().filter_map(|key| {
        let (verb, details) = match (before.get(key), after.get(key)) {
            (Some(old), Some(new)) => {
                ("changed", Some(details(old, new)).filter(|it| !it.is_empty())?)
            }
            (None, Some(new)) => {
                let setting = |key: &&str| Some(format!("{key} = {}", new.get(key)?.to_json()));
                ("added", SHOWN_KEYS.iter().filter_map(setting).collect())
            }
            (_, None) => ("removed", Vec::new()),
        };
        Some(Difference { verb, key: key.clone(), details })
    });
    differences.collect()
}

fn details(old: &Declaration, new: &Declaration) -> Vec<String> {
    let [old, new] = [old, new].map(|declaration| {
        let entries = declaration.document.iter().flat_map(Node::entries).flatten();
        let values = entries.map(|(key, node)| (key.text.clone(), node.to_json().to_string()));
        let files = declaration.files.iter().map(|file| {
            (format!("file {}", file.path), format!("{} {}", file.digest(), file.is_executable))
        });
        BTreeMap::from_iter(values.chain(files))
    });
    let names = BTreeSet::from_iter(old.keys().chain(new.keys()));
    let describe = |name: &String| {
        let [from, to] =
            [&old, &new].map(|values| values.get(name).map_or("unset", String::as_str));
        if SHOWN_KEYS.contains(&name.as_str()) {
            format!("{name} from {from} to {to}")
        } else {
            name.clone()
        }
    };
    names.into_iter().filter(|name| old.get(*name) != new.get(*name)).map(describe).collect()
}

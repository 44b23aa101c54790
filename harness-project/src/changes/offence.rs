//! Remembers which versions of a file broke a rule, as git may still hold one after the file is repaired.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::time::Instant;

use harness_core::detect::Breach;
use serde::{Deserialize, Serialize};

use super::objects::read_named;
use super::status::Blind;
use super::version::{Held, Version};

/// The versions of each file in which a session's own change broke a rule.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Offences(BTreeMap<String, Vec<Offence>>);

/// The first place at which one version of a file broke one rule. It holds no text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Offence {
    version: Version,
    /// The rule's id.
    pub rule: String,
    /// The line's number.
    pub line: Option<usize>,
    /// The [`Breach::key`], by which a person's approval is known.
    pub key: u64,
}

/// What git is about to commit or push.
#[derive(Debug, Clone, Copy)]
pub enum Outgoing<'a> {
    /// The files in which the index differs from `HEAD`.
    Staged,
    /// The commit that the index is about to become.
    NextCommit,
    /// The commit of this name.
    Commit(&'a str),
}

impl Offences {
    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Notes that the files under `root`, as they are now, break `rule` at `breaches`.
    pub fn note<'a>(
        &mut self,
        root: &Path,
        rule: &str,
        breaches: impl Iterator<Item = &'a Breach>,
    ) {
        let mut seen = HashSet::new();
        for breach in breaches {
            let Some(path) = breach.path.as_ref().filter(|path| seen.insert(*path)) else {
                continue;
            };
            let version = Held::at(&root.join(path)).version;
            let known = self.0.entry(path.clone()).or_default();
            known.retain(|it| it.version != version || it.rule != rule);
            let (key, rule) = (breach.key(rule), rule.to_owned());
            known.push(Offence { version, rule, line: breach.line, key });
        }
    }

    /// Forgets what is known of the file at `path` under `root`, as it is now.
    pub fn forget(&mut self, root: &Path, path: &str) {
        if let Some(known) = self.0.get_mut(path) {
            let version = Held::at(&root.join(path)).version;
            known.retain(|it| it.version != version);
        }
    }

    /// Those that `outgoing` holds, each with its path.
    pub fn held_by(
        &self,
        outgoing: Outgoing,
        root: &Path,
        deadline: Instant,
    ) -> Result<Vec<(&str, &Offence)>, Blind> {
        let trees = match outgoing {
            Outgoing::Staged | Outgoing::NextCommit => [String::new(), "HEAD".to_owned()],
            Outgoing::Commit(name) => [name.to_owned(), format!("{name}^")],
        };
        let names =
            self.0.keys().flat_map(|path| trees.each_ref().map(|tree| format!("{tree}:./{path}")));
        let found = read_named(root, names, deadline)?;
        let held = self.0.iter().zip(found.as_chunks::<2>().0).flat_map(|((path, known), pair)| {
            let [now, earlier] =
                pair.each_ref().map(|it| it.as_ref().map_or(Version::Absent, |it| it.version));
            // A commit also lacks each file that git never had, which is no deletion.
            let counts =
                now != earlier || !matches!(outgoing, Outgoing::Staged) && now != Version::Absent;
            known.iter().filter(move |it| counts && it.version == now).map(move |it| (&**path, it))
        });
        Ok(held.collect())
    }
}

//! An adapter together with its manifest and fixtures.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use harness_adapters::port::{Adapter, Hook, Rejection, Reply};
use harness_adapters::runtimes;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::machine::Machine;

pub(crate) struct Runtime {
    pub(crate) name: &'static str,
    /// Sees no variable and no program, whatever the tests themselves run under.
    pub(crate) adapter: Box<dyn Adapter>,
    pub(crate) manifest: Manifest,
    pub(crate) folder: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    pub(crate) format: u32,
    /// The exact version that was recorded; empty where no client was run.
    #[serde(default)]
    pub(crate) client_version: String,
    /// What its `--version` prints.
    #[serde(default)]
    pub(crate) version_output: String,
    /// How the recordings were made.
    pub(crate) recording: String,
    /// The longest context that is sent.
    pub(crate) text_limit: usize,
    /// The word that must accompany a rewrite, if any.
    pub(crate) rewrite_decision: Option<String>,
    /// Which fixtures it cannot have, of `session-start`, `prompt`, `stop`, `read`, `shell`,
    /// `shell-result`, `shell-in-subagent`, `spawn` and `multi-file-edit`.
    #[serde(default)]
    pub(crate) lacks: Vec<String>,
    /// What is printed for no opinion, if anything.
    #[serde(default)]
    pub(crate) silence: String,
    /// Its names for the fields of the common layout.
    #[serde(default)]
    fields: BTreeMap<String, String>,
    pub(crate) replies: Replies,
    /// For each event, the keys that a reply may have. An event that is not listed gets no reply.
    pub(crate) reply_keys: BTreeMap<String, Vec<String>>,
    /// Each payload in `hooks/`, by its file's name.
    pub(crate) fixtures: BTreeMap<String, Fixture>,
}

/// The exact answers that say "why", and the place of a rewritten input.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Replies {
    pub(crate) denial: Json,
    pub(crate) block: Json,
    pub(crate) context: Json,
    pub(crate) rewrite: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fixture {
    pub(crate) event: String,
    pub(crate) provenance: Provenance,
    pub(crate) sha256: String,
    pub(crate) means: Json,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Provenance {
    Recorded,
    Synthetic,
}

static BARE: Machine = Machine::new(&[]);

impl Runtime {
    pub(crate) fn all() -> impl Iterator<Item = Runtime> {
        runtimes::ALL.iter().map(|adapter| Runtime::named(adapter.name()))
    }

    /// Those whose client was run.
    pub(crate) fn tested() -> impl Iterator<Item = Runtime> {
        Runtime::all().filter(Runtime::is_tested)
    }

    /// Those whose payloads and replies are in the common layout and in no other.
    pub(crate) fn common() -> impl Iterator<Item = Runtime> {
        Runtime::all().filter(|runtime| runtime.manifest.fields.is_empty())
    }

    pub(crate) fn having(fixture: &str) -> impl Iterator<Item = Runtime> {
        Runtime::all().filter(move |runtime| runtime.manifest.fixtures.contains_key(fixture))
    }

    pub(crate) fn named(name: &'static str) -> Runtime {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures").join(name);
        let manifest = fs::read_to_string(folder.join("manifest.toml")).unwrap();
        Runtime {
            name,
            adapter: runtimes::by_name(name).unwrap().within(&BARE),
            manifest: toml::from_str(&manifest).unwrap(),
            folder: folder.join("hooks"),
        }
    }

    pub(crate) fn is_tested(&self) -> bool {
        !self.manifest.client_version.is_empty()
    }

    /// Its name for a field of the common layout.
    pub(crate) fn field<'a>(&'a self, name: &'a str) -> &'a str {
        self.manifest.fields.get(name).map_or(name, String::as_str)
    }

    pub(crate) fn fixtures(&self) -> impl Iterator<Item = (&str, &Fixture)> {
        self.manifest.fixtures.iter().map(|(name, fixture)| (name.as_str(), fixture))
    }

    pub(crate) fn event(&self, fixture: &str) -> &str {
        &self.manifest.fixtures[fixture].event
    }

    pub(crate) fn bytes(&self, fixture: &str) -> Vec<u8> {
        fs::read(self.folder.join(fixture).with_extension("json")).unwrap()
    }

    pub(crate) fn json(&self, fixture: &str) -> Json {
        serde_json::from_str(&harness_core::text::decode(&self.bytes(fixture)).unwrap()).unwrap()
    }

    pub(crate) fn hook(&self, fixture: &str) -> Hook {
        let hook = self.adapter.normalize(self.event(fixture), &self.bytes(fixture));
        hook.unwrap_or_else(|rejection| panic!("{}/{fixture}: {rejection}", self.name))
    }

    pub(crate) fn changed(
        &self,
        fixture: &str,
        change: impl FnOnce(&mut Json),
    ) -> Result<Hook, Rejection> {
        let mut payload = self.json(fixture);
        change(&mut payload);
        self.adapter.normalize(self.event(fixture), payload.to_string().as_bytes())
    }

    /// What is printed in answer to a fixture; null for no opinion.
    pub(crate) fn answer(&self, fixture: &str, reply: &Reply) -> Json {
        self.answer_to(self.event(fixture), Some(&self.hook(fixture)), reply)
    }

    pub(crate) fn answer_to(&self, event: &str, hook: Option<&Hook>, reply: &Reply) -> Json {
        match self.adapter.render(event, hook, reply).trim_end() {
            stdout if stdout == self.manifest.silence => Json::Null,
            stdout => serde_json::from_str(stdout).unwrap(),
        }
    }
}

pub(crate) fn remove(object: &mut Json, key: &str) {
    object.as_object_mut().unwrap().remove(key);
}

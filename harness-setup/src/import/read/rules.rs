//! Reads instruction files and rule files.

use harness_core::model::Kind;
use harness_core::secret;
use serde_json::{Map, Value as Json};

use super::Reader;
use crate::import::front_matter::{is_true, list};
use crate::import::original::{Content, Original, Part, Scope};
use crate::import::outline::{self, Block};
use crate::import::sources::{Holds, SOURCES};
use crate::import::tree::Reason;

/// An instruction file with at most this many blocks that names another is treated as a pointer to it.
const LONGEST_POINTER: usize = 8;

impl Reader<'_> {
    pub(super) fn rules(
        &mut self,
        keys: &mut Map<String, Json>,
        body: &str,
    ) -> Result<Content, Reason> {
        let mut take = |key: &Option<String>| keys.remove(key.as_ref()?);
        let is_always = take(&self.source.always).is_some_and(|it| is_true(&it));
        let globs = take(&self.source.scope).filter(|_| !is_always);
        let mut scope = Scope { paths: list(&globs.unwrap_or_default()), ..Scope::default() };
        if self.source.holds == Holds::Instructions {
            self.source.name_in(self.path).unwrap_or_default().clone_into(&mut scope.directory);
        }
        if self.source.on_request && !is_always && scope.paths.is_empty() && !body.trim().is_empty()
        {
            let is_described = keys.get("description").is_some_and(|it| !list(it).is_empty());
            let kind = if is_described { Kind::Skill } else { Kind::Workflow };
            let (path, singular) = (self.path, kind.singular());
            self.notes.push(format!("{path} was loaded only on request, so it is a {singular}"));
            return self.named(kind, keys, body);
        }
        // Rules that always load share one file, which has no front matter.
        if scope.paths.is_empty() || self.source.tool.is_some() {
            keys.clear();
        }
        let mut parts = self.parts(body, &scope);
        self.project.drop_known(self.path, &self.audience.owners, &scope, &mut parts);
        if self.project.generates(self.path) {
            self.notes.push(format!(
                "only the new lines of {} become new rules; if one replaces an old line, take that out of its rule",
                self.path
            ));
        }
        Ok(Content::Rules { scope, parts })
    }

    /// The blocks of `text`, without real credentials or other tools' stamps.
    pub(super) fn blocks(&mut self, file: &str, text: &str) -> Vec<Block> {
        let mut secrets = secret::find(text);
        secrets.retain(|secret| !secret.is_example(text));
        for secret in secrets.iter().take(20) {
            let line = text[..secret.range.start].lines().next_back().unwrap_or_default();
            let (kind, before) = (secret.kind, secret::mask(line.trim()));
            self.notes.push(format!(
                "{file} holds what looks like {kind} after `{}`; the rule says `{}` there, and a real one should be rotated",
                harness_core::text::shorten(&before, 40),
                secret::MASK
            ));
        }
        let mut blocks =
            outline::blocks(&self.tree.anchor_links(&secret::mask_only(text, secrets), file));
        blocks.retain(|block| !SOURCES.stamps.iter().any(|stamp| block.words.starts_with(stamp)));
        blocks
    }
}

/// Gives the readers of a pointer file ("read AGENTS.md") the target's text, since the target will be replaced.
pub(super) fn follow_pointers(originals: &mut [Original]) {
    for pointer in 0..originals.len() {
        let path = originals[pointer].path.clone();
        let Some((scope, parts)) = instructions(&mut originals[pointer]) else { continue };
        let (own, imported): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.file == path);
        let blocks = Vec::from_iter(own.iter().flat_map(|part| &part.blocks));
        if blocks.len() > LONGEST_POINTER {
            continue;
        }
        let imported = Vec::from_iter(imported.iter().map(|part| part.file.clone()));
        let words = String::from_iter(blocks.iter().map(|block| block.text.as_str()));
        let (scope, readers) = (scope.clone(), originals[pointer].readers.clone());
        let mut is_pointer = false;
        for other in originals.iter_mut().filter(|other| other.path != path) {
            let is_imported = imported.contains(&other.path);
            let is_named = !is_imported && words.contains(&other.source.path);
            let parts = instructions(other).filter(|(theirs, _)| **theirs == scope);
            is_pointer |= parts.is_some() && (is_named || is_imported);
            for part in parts.filter(|_| is_named).into_iter().flat_map(|(_, parts)| parts) {
                part.readers.extend(readers.iter().cloned());
            }
        }
        originals[pointer].is_pointer = is_pointer;
    }
}

fn instructions(original: &mut Original) -> Option<(&Scope, &mut Vec<Part>)> {
    match &mut original.content {
        Content::Rules { scope, parts } if original.source.holds == Holds::Instructions => {
            Some((scope, parts))
        }
        _ => None,
    }
}

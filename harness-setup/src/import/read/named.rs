//! Reads roles, skills and workflows.

use harness_core::model::Kind;
use harness_core::parse::is_id;
use harness_core::source::SourceFile;
use harness_core::text::{shorten, single_spaced};
use serde_json::{Map, Value as Json};

use super::{Reader, take_text};
use crate::import::draft::slug;
use crate::import::original::{Content, Named};
use crate::import::sources::{ARGUMENTS, Holds};
use crate::import::tree::Reason;

const LONGEST_BORROWED_DESCRIPTION: usize = 100;

impl Reader<'_> {
    /// Takes from `keys` what every runtime understands, and leaves the rest.
    pub(super) fn named(
        &mut self,
        kind: Kind,
        keys: &mut Map<String, Json>,
        body: &str,
    ) -> Result<Content, Reason> {
        let file_name = self.source.name_in(self.path).unwrap_or_default();
        if self.source.needs_name && !keys.contains_key("name") {
            return Err("it has no `name`, so the runtime skips it".to_owned());
        }
        // Nobody called a rule by its file's name, which need not be valid for a skill.
        let is_renamed = self.source.holds == Holds::Rules && !is_id(file_name);
        let name = slug(file_name).filter(|_| is_renamed).unwrap_or_else(|| file_name.to_owned());
        keys.retain(|key, value| key != "name" || *value != *name);
        let first_line =
            body.lines().map(|line| line.trim_matches(['#', ' '])).find(|it| !it.is_empty());
        let first_line = first_line.ok_or("it has no text")?;
        // With no description, the runtimes show the first line too.
        let description = take_text(keys, "description")
            .unwrap_or_else(|| shorten(first_line, LONGEST_BORROWED_DESCRIPTION));
        let description = single_spaced(&description);

        let mut own = vec![("description", Json::from(description))];
        let body = self.tree.anchor_links(body, self.path);
        let mut text = format!("{}\n", body.trim_start_matches('\n').trim_end());
        match kind {
            Kind::Role => {
                // The role's native keys still restrict it. A narrower authority would register the hook.
                own.push(("class", Json::from("inherit")));
                own.push(("authority", Json::from("workspace-write")));
                if let Some(tools) = keys.get_mut("tools").filter(|tools| tools.is_null()) {
                    *tools = Json::Array(Vec::new());
                }
            }
            Kind::Workflow if text.contains(ARGUMENTS) => {
                return Err(format!("`{ARGUMENTS}` in it would come to stand for its arguments"));
            }
            Kind::Workflow => {
                own.extend(take_text(keys, "argument-hint").map(|it| ("argument_hint", it.into())));
                text = self.source.portable(text);
            }
            _ => {}
        }
        for (key, value) in &self.source.implied {
            keys.entry(key).or_insert_with(|| value.clone());
        }
        own.push(("text", Json::from(text)));
        let files = if self.source.holds == Holds::Skill { self.supporting()? } else { Vec::new() };
        Ok(Content::Named(Named { kind, name, keys: own, files }))
    }

    fn supporting(&self) -> Result<Vec<SourceFile>, Reason> {
        let folder = &self.path[..=self.path.rfind('/').unwrap_or_default()];
        let beside = self.tree.files.range(folder.to_owned()..);
        let beside = beside.take_while(|(path, _)| path.starts_with(folder));
        let mut files = Vec::new();
        for (path, exclusion) in beside.filter(|(path, _)| *path != self.path) {
            let inner = &path[folder.len()..];
            match exclusion {
                // The file would disappear when the link is moved aside, and the skill may need it.
                Some(exclusion) if self.tree.link_to(path).is_some_and(|link| link != path) => {
                    return Err(format!("`{inner}` beside it cannot be imported: {exclusion}"));
                }
                Some(_) => {}
                None => {
                    let file = self.tree.file(path).map_err(|why| format!("`{inner}`: {why}"))?;
                    files.push(SourceFile { path: inner.to_owned().into(), ..file });
                }
            }
        }
        Ok(files)
    }
}

//! Reads MCP server entries. They stay in their settings files, where `generate` finds them again.

use harness_core::model::Kind;
use harness_core::secret;
use serde_json::{Map, Value as Json};

use super::Reader;
use crate::import::original::{Content, Named, Native, Original};
use crate::import::report::Report;
use crate::import::tree::Reason;

/// Each key of the primitive, and the runtimes' names for it.
const KEYS: [(&str, &[&str]); 7] = [
    ("command", &["command"]),
    ("args", &["args"]),
    ("env", &["env", "environment"]),
    ("pass_env", &["env_vars"]),
    ("url", &["url", "httpUrl"]),
    ("headers", &["headers", "http_headers"]),
    ("token_env", &["bearer_token_env_var"]),
];
/// Values of `type` that `command` or `url` already implies.
const USUAL_TYPES: [&str; 4] = ["stdio", "http", "local", "remote"];
const CREDENTIALS: [&str; 7] =
    ["key", "token", "secret", "password", "passwd", "pat", "authorization"];

impl Reader<'_> {
    pub(super) fn servers(&mut self, report: &mut Report) -> Result<Vec<Original>, Reason> {
        let settings = self.tree.settings(self.path)?;
        if let Some(reason) = settings.as_object().and_then(|keys| self.key_in_other_case(keys)) {
            report.leave(self.path, reason);
        }
        let mut originals = Vec::new();
        for (name, entry) in settings[&self.source.table].as_object().into_iter().flatten() {
            if self.project.has_server(name) {
                continue;
            }
            match self.server(name, entry.as_object().cloned().unwrap_or_default()) {
                Ok(original) => originals.push(original),
                Err(reason) => report.leave(&format!("{} (server `{name}`)", self.path), reason),
            }
        }
        Ok(originals)
    }

    fn server(&mut self, name: &str, mut entry: Map<String, Json>) -> Result<Original, Reason> {
        if entry.iter().any(|(key, value)| holds_secret(key, value)) {
            return Err("it seems to hold a credential; name an environment variable in its place, then import again".to_owned());
        }
        if self.source.address.is_some() && entry.contains_key("url") {
            return Err("a primitive cannot say which transport this `url` uses".to_owned());
        }
        if Json::Object(entry.clone()).to_string().contains("${input:") {
            return Err("it asks the editor for an input".to_owned());
        }
        if let Some(Json::Array(words)) = entry.get("command").cloned()
            && let Some((command, args)) = words.split_first()
        {
            entry.extend([("command".into(), command.clone()), ("args".into(), args.into())]);
        }
        entry.retain(|key, value| {
            let is_empty = *value == Json::Array(Vec::new()) || *value == Json::Object(Map::new());
            let is_usual = match key.as_str() {
                "type" => USUAL_TYPES.iter().any(|usual| value == usual),
                "enabled" => *value == true,
                // A table of tools holds one user's approvals.
                "tools" => value.is_object(),
                _ => false,
            };
            !is_empty && !is_usual && !value.is_null()
        });
        // Codex names a header's variable in a table of its own.
        if let Some(Json::Object(passed)) = entry.remove("env_http_headers") {
            let headers = entry.entry("http_headers").or_insert_with(|| Map::new().into());
            let passed = passed.iter().filter_map(|(header, variable)| {
                Some((header.clone(), format!("${{{}}}", variable.as_str()?).into()))
            });
            headers.as_object_mut().ok_or("its `http_headers` is not a table")?.extend(passed);
        }
        let keys = KEYS.iter().filter_map(|(key, spellings)| {
            let mut value = spellings.iter().find_map(|spelling| entry.remove(*spelling))?;
            self.source.variable.iter().for_each(|opening| respell(&mut value, opening));
            Some((*key, value))
        });
        let keys = keys.collect();
        let owners =
            self.audience.owners.iter().filter(|_| self.source.tool.is_none() && !entry.is_empty());
        let native = Native::from_iter(owners.map(|owner| (owner.clone(), entry.clone())));
        let server = Named { kind: Kind::Mcp, name: name.to_owned(), keys, files: Vec::new() };
        Ok(self.original(Content::Named(server), native))
    }
}

/// Rewrites each variable that starts with a runtime's own `opening` as `${NAME}`.
fn respell(value: &mut Json, opening: &str) {
    match value {
        Json::String(text) => *text = text.replace(opening, "${"),
        Json::Array(items) => items.iter_mut().for_each(|item| respell(item, opening)),
        Json::Object(entries) => entries.values_mut().for_each(|item| respell(item, opening)),
        _ => {}
    }
}

/// Whether a value is shaped like a credential, or stands where one would.
fn holds_secret(key: &str, value: &Json) -> bool {
    match value {
        // These hold the names of variables.
        _ if key.starts_with("env_") || key.ends_with("_env_var") => false,
        Json::Object(entries) => entries.iter().any(|(key, value)| holds_secret(key, value)),
        Json::Array(words) => words.iter().enumerate().any(|(index, word)| {
            let flag = index.checked_sub(1).and_then(|before| words[before].as_str());
            holds_secret(flag.filter(|flag| flag.starts_with('-')).unwrap_or_default(), word)
        }),
        Json::String(text) => {
            let mut pairs = text.split(['?', '&']).filter_map(|pair| pair.split_once(['=', ':']));
            !secret::find(&format!("{key} = {text}")).is_empty()
                || is_credential(key, text)
                || pairs.any(|(key, text)| is_credential(key, text))
        }
        _ => false,
    }
}

fn is_credential(key: &str, value: &str) -> bool {
    let key = key.to_ascii_lowercase();
    let last_word = key.rsplit(['_', '-']).next().unwrap_or_default();
    let is_reference = value.is_empty() || names_a_variable(value) || value.contains("{env:");
    !is_reference && CREDENTIALS.iter().any(|word| last_word.ends_with(word))
}

/// Whether a `$` in `value` starts `${…}` or a word. A password may have one anywhere else.
fn names_a_variable(value: &str) -> bool {
    let starts_a_name =
        |rest: &str| rest.starts_with(|first: char| first.is_ascii_uppercase() || first == '_');
    value.contains("${")
        || value.split(' ').filter_map(|word| word.strip_prefix('$')).any(starts_a_name)
}

//! Applies a primitive's `native` keys to rendered output, and warns about keys that grant
//! permissions.

use serde_json::{Map, Value as Json};
use toml_edit::DocumentMut;

use super::filters::{Unquoted, yaml_value};
use super::runtime::{Runtime, strings};
use super::templates::{Templates, check_runtime_names};
use crate::document::{Node, Spanned};
use crate::finding::{Finding, Findings, Lint};
use crate::model::{Aim, Authority, Catalog, Declaration, Primitive, Rule};

/// Native keys, by name.
pub(super) type Keys = Map<String, Json>;

/// The keys for a file that `writers` share. Where two disagree, their files differ, which is reported.
pub(super) fn keys<'a>(
    aim: &Aim,
    runtime: &'a Runtime,
    writers: impl Iterator<Item = &'a Runtime>,
) -> Keys {
    let tables = writers.chain([runtime]).filter_map(|writer| aim.native(&writer.name));
    let entries = tables.flat_map(|table| table.entries().unwrap_or_default());
    let mut keys: Keys = entries.map(|(key, value)| (key.text.clone(), value.to_json())).collect();
    keys.sort_keys();
    keys
}

/// `text` with `keys` in its front matter, or at its top level if `path` is a TOML file's.
pub(super) fn overlay(text: String, path: &str, keys: &Keys) -> String {
    match text.trim_start().strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")) {
        _ if keys.is_empty() => text,
        Some((front_matter, body)) => format!("---\n{}---\n{body}", over_yaml(front_matter, keys)),
        None if path.ends_with(".toml") => over_toml(&text, keys).unwrap_or(text),
        None => text,
    }
}

/// Gives each entry of a settings file's table of `servers` its keys from `native`.
pub(super) fn overlay_servers(servers: &mut Json, native: &Keys) {
    for (id, keys) in native {
        if let (Some(Json::Object(entry)), Json::Object(keys)) = (servers.get_mut(id), keys) {
            entry.extend(keys.clone());
        }
    }
}

fn over_yaml(front_matter: &str, keys: &Keys) -> String {
    let mut is_replaced = false;
    let kept = front_matter.lines().filter(|line| {
        if !line.starts_with([' ', '-']) {
            is_replaced = line.split_once(':').is_some_and(|(key, _)| keys.contains_key(key));
        }
        !is_replaced
    });
    let added = keys.iter().map(|(key, value)| {
        format!("{}: {}\n", yaml_value(&Json::from(key.as_str())), yaml_value(value))
    });
    kept.map(|line| format!("{line}\n")).chain(added).collect()
}

fn over_toml(text: &str, keys: &Keys) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    for (key, value) in keys {
        document[key] = toml_value(value).into();
    }
    Some(document.to_string())
}

fn toml_value(value: &Json) -> toml_edit::Value {
    if let Some(word) = Unquoted::word(value) {
        return word.parse().unwrap_or_else(|_| word.into());
    }
    match value {
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into)
        }
        Json::Array(items) => items.iter().map(toml_value).collect(),
        Json::Object(entries) => {
            entries.iter().map(|(key, each)| (key, toml_value(each))).collect()
        }
        Json::String(_) | Json::Null => value.as_str().unwrap_or_default().into(),
    }
}

/// Native keys to warn about, each with the values that trigger the warning. An empty list means
/// any value.
#[derive(Debug, Default)]
pub(super) struct RiskyKeys(Vec<(String, Vec<String>)>);

impl RiskyKeys {
    pub(super) fn read(node: &Node) -> Result<RiskyKeys, Finding> {
        let entries = node.entries()?.iter();
        let entries = entries.map(|(key, words)| Ok((key.text.clone(), strings(words)?)));
        entries.collect::<Result<_, _>>().map(RiskyKeys)
    }

    fn matches(&self, (key, value): &(Spanned, Node)) -> bool {
        let written = value.to_json().to_string();
        let is_written = |word: &String| {
            let is_break = |next: char| !next.is_alphanumeric() && !"_-*".contains(next);
            written.split(is_break).any(|each| each == word)
        };
        let mut watched = self.0.iter().filter(|(name, _)| *name == key.text);
        watched.any(|(_, words)| words.is_empty() || words.iter().any(is_written))
    }
}

/// Checks the `runtimes` and `native` keys of every primitive.
pub(super) fn check_aims(catalog: &Catalog, templates: &Templates, findings: &mut Findings) {
    fn aims<T>(primitives: &[Primitive<T>]) -> impl Iterator<Item = (&Declaration, &Aim)> {
        primitives.iter().map(|primitive| (&*primitive.declaration, &primitive.aim))
    }
    let agents = aims(&catalog.roles).chain(aims(&catalog.skills)).chain(aims(&catalog.workflows));
    for (declaration, aim) in aims(&catalog.rules).chain(agents).chain(aims(&catalog.servers)) {
        if declaration.is_own() {
            let names = aim.runtimes.iter().chain(aim.native.iter().map(|(name, _)| name));
            check_runtime_names(names, &templates.known, findings);
        }
        // Runtimes read one another's files, so a key counts whichever it was written for.
        let grants = |entry: &_| templates.runtimes.iter().any(|each| each.grants.matches(entry));
        for runtime in &templates.runtimes {
            check_keys(aim, runtime, grants, "lets an agent act without asking the user", findings);
        }
    }
    for rule in catalog.rules.iter().filter(|rule| rule.is_own()) {
        check_enforced_everywhere(rule, &templates.runtimes, findings);
    }
    for role in catalog.roles.iter().filter(|role| role.authority == Authority::ReadOnly) {
        for runtime in &templates.runtimes {
            let widens = |entry: &_| runtime.widens.matches(entry);
            check_keys(&role.aim, runtime, widens, "lets a read-only role change things", findings);
        }
    }
}

/// `import` aims a rule at the runtimes that had its text, which is easy to miss when enforcing it later.
fn check_enforced_everywhere(
    rule: &Primitive<Rule>,
    runtimes: &[Runtime],
    findings: &mut Findings,
) {
    let skipped = runtimes.iter().filter(|it| it.has_hook() && !rule.aim.includes(&it.name));
    let skipped = Vec::from_iter(skipped.map(|it| format!("{} (`{}`)", it.title, it.name)));
    if let Some(aim) = rule.declaration.get("runtimes")
        && rule.enforce.is_some()
        && !skipped.is_empty()
    {
        let (id, skipped) = (rule.id(), skipped.join(", "));
        let message =
            format!("rule `{id}` is not enforced in {skipped}, which `runtimes` leaves out");
        let help =
            "delete `runtimes`, or accept it with `partly-enforced = \"allow\"` under `[lints]`";
        findings.report(Lint::PartlyEnforced, &aim.span, message, help);
    }
}

fn check_keys(
    aim: &Aim,
    runtime: &Runtime,
    is_risky: impl Fn(&(Spanned, Node)) -> bool,
    effect: &str,
    findings: &mut Findings,
) {
    let entries = aim.native(&runtime.name).and_then(|keys| keys.entries().ok());
    for (key, _) in entries.unwrap_or_default().iter().filter(|entry| is_risky(entry)) {
        let message = format!("`{}` goes into {}'s file, and {effect}", key.text, runtime.title);
        let help = "remove it, or accept it with `native-grant = \"allow\"` under `[lints]`";
        findings.report(Lint::NativeGrant, &key.span, message, help);
    }
}

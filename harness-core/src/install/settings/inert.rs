//! Finds what else in a settings file would make the runtime skip our hook, which it does in silence.

use serde_json::Value as Json;

use super::document::Document;
use super::hook::HOOKS;
use crate::finding::{Findings, Lint, Span};
use crate::render::SettingsRules;
use crate::text::position;

pub(super) fn check(
    path: &str,
    document: &Document,
    rules: &SettingsRules,
    findings: &mut Findings,
) {
    let (text, settings) = (document.text(), document.to_json());
    let mut report = |(line, column): (usize, usize), cause: String, help: &str| {
        let message =
            format!("{cause}, so the runtime runs no hook from this file and no rule is enforced");
        findings.report(Lint::InertHook, &Span::at(path, line, column), message, help);
    };
    let place_of = |key: &str, value: &Json| {
        let (key, value) = (format!("\"{key}\""), value.to_string());
        let is_followed = |offset: &usize| {
            text[offset + key.len()..].trim_start_matches([' ', ':']).starts_with(&value[..1])
        };
        position(
            text,
            text.match_indices(&key).map(|(offset, _)| offset).find(is_followed).unwrap_or(0),
        )
    };
    if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text) {
        report(
            (error.line(), error.column().max(1)),
            "this is not strict JSON".to_owned(),
            "remove comments and trailing commas",
        );
    }
    for (key, value) in settings.as_object().into_iter().flatten() {
        if !rules.only_keys.is_empty() && !rules.only_keys.contains(key) {
            report(place_of(key, value), format!("`{key}` is not allowed here"), "remove it");
        } else if rules.hooks_off_key.as_ref() == Some(key) && *value == true {
            report(place_of(key, value), format!("`{key}` is set"), "remove it");
        }
    }
    let groups = settings[HOOKS]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(_, groups)| groups.as_array())
        .flatten();
    for entry in groups.flat_map(|group| {
        std::iter::once(group).chain(group[HOOKS].as_array().into_iter().flatten())
    }) {
        let types = [
            ("matcher", "a string", Json::is_string as fn(&Json) -> bool),
            (HOOKS, "a list", Json::is_array),
            ("command", "a string", Json::is_string),
            ("timeout", "a number", Json::is_number),
        ];
        for (key, expected, has_type) in types {
            if let Some(value) = entry.get(key).filter(|value| !has_type(value) && !value.is_null())
            {
                report(
                    place_of(key, value),
                    format!("a hook's `{key}` is not {expected}"),
                    &format!("make it {expected}"),
                );
            }
        }
    }
}

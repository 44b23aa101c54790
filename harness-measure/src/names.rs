//! Which of a transcript's words the ledger may keep.

use std::path::Path;

use harness_core::text::{one_line, shorten};
use serde_json::Value as Json;

/// Ids come from the transcript, so their length is bounded.
const LONGEST_ID: usize = 128;

pub(super) fn id(text: &str) -> String {
    one_line(&shorten(text, LONGEST_ID))
}

/// A role's or a model's name. Text that looks like prose may be private, so it becomes `other`.
pub(super) fn name(text: &str) -> String {
    if is_name(text) { text } else { "other" }.to_owned()
}

/// Whether every string in `json` looks like a name, or is the session's `folder`.
pub(super) fn has_only_names(json: &Json, folder: Option<&Path>) -> bool {
    match json {
        Json::String(text) => text.is_empty() || is_name(text) || folder == Some(Path::new(text)),
        Json::Array(items) => items.iter().all(|item| has_only_names(item, folder)),
        Json::Object(fields) => fields
            .iter()
            .all(|(key, value)| (key.is_empty() || is_name(key)) && has_only_names(value, folder)),
        _ => true,
    }
}

fn is_name(text: &str) -> bool {
    (1..=LONGEST_ID).contains(&text.len())
        && text.matches(' ').count() <= 2
        && text.chars().all(|each| each.is_alphanumeric() || " -_.:/@[]".contains(each))
}

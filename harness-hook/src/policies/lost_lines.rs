//! The lines that a call would remove from a file, as far as the call shows.

use std::collections::HashSet;

use serde_json::Value as Json;

use crate::context::HookContext;

/// Bounds the work, because each quoted line is searched for in every line of the file.
const MOST_QUOTED_LINES: usize = 256;

/// Those of the file's `text`, trimmed.
pub(super) fn of<'a>(context: &HookContext, text: &'a str) -> Vec<&'a str> {
    let Some(call) = context.call() else { return Vec::new() };
    let written = call.writes.iter().filter_map(|write| write.content.as_deref());
    let written = Vec::from_iter(written).join("\n");
    // An edit quotes what it replaces, and a patch does so behind a minus sign.
    let (mut pending, mut quoted) = (vec![&call.input], Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            Json::String(text) => quoted.extend(text.lines().filter(|it| !it.starts_with(' '))),
            Json::Array(values) => pending.extend(values),
            Json::Object(fields) => pending.extend(fields.values()),
            _ => {}
        }
    }
    let kept = HashSet::<&str>::from_iter(written.lines());
    let quoted = quoted.into_iter().filter(|it| !kept.contains(it));
    let quoted = quoted.map(|it| it.strip_prefix('-').unwrap_or(it).trim());
    let quoted = Vec::from_iter(quoted.filter(|it| it.len() > 3).take(MOST_QUOTED_LINES));
    let kept = HashSet::<&str>::from_iter(kept.into_iter().map(str::trim));
    let lines = Vec::from_iter(text.lines().map(str::trim).filter(|it| !it.is_empty()));
    let absent = Vec::from_iter(lines.iter().copied().filter(|it| !kept.contains(it)));
    let replaced = absent.iter().copied().filter(|line| quoted.iter().any(|it| line.contains(it)));
    let replaced = Vec::from_iter(replaced);
    // A call that writes the whole file quotes nothing, and starts as the file does.
    let is_whole = replaced.is_empty() && lines.first().is_some_and(|it| kept.contains(it));
    if is_whole && written.lines().count() * 2 > lines.len() { absent } else { replaced }
}

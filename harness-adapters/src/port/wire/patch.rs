//! Every file that a `*** Begin Patch` text adds, updates, deletes or moves.

use harness_core::event::{Step, Write};

use super::check_write_count;
use super::edit::Changes;
use crate::port::Rejection;

/// The writes cover whatever any client may make of the patch. It has steps only if all read it alike.
pub(crate) fn changes(patch: &str) -> Result<Changes, Rejection> {
    Ok(Changes { writes: writes(patch)?, steps: Step::of_envelope(patch).unwrap_or_default() })
}

/// One write per path, with the added lines. A deleted or moved file's content is empty.
fn writes(patch: &str) -> Result<Vec<Write>, Rejection> {
    let mut files: Vec<(&str, String)> = Vec::new();
    let (mut is_in_update, mut may_move) = (false, false);
    for line in patch.lines().filter(|line| !line.trim().is_empty()) {
        let is_move = std::mem::take(&mut may_move) && line.trim().starts_with("*** Move to:");
        if let Some(added) = line.strip_prefix('+') {
            if let Some((_, content)) = files.last_mut() {
                content.extend([added, "\n"]);
            }
            continue;
        }
        // Headers may be padded, but inside an update a leading space marks a line of context.
        // Copilot (1.0.102) accepts an indented move header on an update's first line, though.
        if is_in_update && !is_move && line.starts_with(' ') {
            continue;
        }
        let line = line.trim();
        is_in_update &= line != "*** End of File";
        let Some((verb, path)) = line.strip_prefix("*** ").and_then(|rest| rest.split_once(':'))
        else {
            continue;
        };
        match verb {
            "Add File" | "Delete File" => is_in_update = false,
            "Update File" | "Move to" => is_in_update = true,
            _ if verb.ends_with("File") || verb.ends_with(" to") => {
                return Err(Rejection::AmbiguousPath("the patch has an unknown header"));
            }
            _ => continue,
        }
        may_move = verb == "Update File";
        files.push((path.strip_prefix(' ').unwrap_or(path), String::new()));
        check_write_count(files.len())?;
    }
    if files.is_empty() {
        return Err(Rejection::AmbiguousPath("the patch names no file"));
    }
    Ok(files.into_iter().flat_map(|(path, content)| under_each_name(path, content)).collect())
}

/// Codex keeps the space around a name, where Copilot and OpenCode trim it as JavaScript does.
fn under_each_name(path: &str, content: String) -> impl Iterator<Item = Write> {
    let trimmed = path.trim_matches(|it: char| it.is_whitespace() || it == '\u{FEFF}');
    let write = |path: &str, content| Write { path: Some(path.into()), content: Some(content) };
    let alias = (trimmed != path).then(|| write(trimmed, content.clone()));
    [write(path, content)].into_iter().chain(alias)
}

//! Every file that a `*** Begin Patch` text adds, updates, deletes or moves.

use harness_core::event::Write;

use super::check_write_count;
use crate::port::Rejection;

/// One write a path, holding the added lines; a deleted or moved file's is empty.
pub(crate) fn writes(patch: &str) -> Result<Vec<Write>, Rejection> {
    let mut files: Vec<(&str, String)> = Vec::new();
    let mut is_in_update = false;
    for line in patch.lines() {
        if let Some(added) = line.strip_prefix('+') {
            if let Some((_, content)) = files.last_mut() {
                content.extend([added, "\n"]);
            }
            continue;
        }
        // Headers may be padded, but inside an update a leading space marks a line of context.
        if is_in_update && line.starts_with(' ') {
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
        files.push((path.strip_prefix(' ').unwrap_or(path), String::new()));
        check_write_count(files.len())?;
    }
    if files.is_empty() {
        return Err(Rejection::AmbiguousPath("the patch names no file"));
    }
    let write =
        |(path, content): (&str, _)| Write { path: Some(path.into()), content: Some(content) };
    Ok(files.into_iter().map(write).collect())
}

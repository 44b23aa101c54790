//! Points out hard-to-see characters that come with text pasted from a web page, and merge conflicts.

/// The help for a syntax error on `line` of `text`: the `usual` one, with any sign of pasting there.
pub fn syntax_help(text: &str, line: usize, usual: &str) -> String {
    let line = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    if crate::conflict::sides(text).is_some() {
        "resolve the merge conflict in this file, and remove its markers".to_owned()
    } else if line.starts_with("```") || text.starts_with("```") {
        "remove the Markdown fence".to_owned()
    } else if line.contains(|character: char| character.is_whitespace() && !character.is_ascii()) {
        format!("{usual}; this line has a no-break space, where it may need a plain one")
    } else if line.contains(['“', '”', '‘', '’']) {
        format!("{usual}; this line has curly quotes, where it may need straight ones")
    } else {
        usual.to_owned()
    }
}

//! The files that a unified diff changes, and the text that it adds to each.

/// Each changed file with its added lines. `strip` leading folders are dropped from names, as by `patch -p`.
pub(super) fn changes(diff: &str, strip: usize) -> Vec<(String, String)> {
    let name = |line: &str| {
        let name = line.split('\t').next().unwrap_or(line).trim().trim_matches('"');
        (name != "/dev/null").then(|| name.splitn(strip + 1, '/').last().unwrap_or(name).to_owned())
    };
    let mut changes: Vec<(String, String)> = Vec::new();
    let mut lines = diff.lines().peekable();
    while let Some(line) = lines.next() {
        let old = line.strip_prefix("--- ");
        // An added line can start with `++ ` too, but only a header has a hunk after it.
        if let Some(new) = lines.next_if(|next| old.is_some() && next.starts_with("+++ ")) {
            if lines.peek().is_some_and(|next| next.starts_with("@@")) {
                let (old, new) = (old.and_then(name), name(&new["+++ ".len()..]));
                let gone = old.filter(|old| Some(old) != new.as_ref());
                changes.extend(gone.into_iter().chain(new).map(|path| (path, String::new())));
            } else if let Some((_, added)) = changes.last_mut() {
                added.extend([&new[1..], "\n"]);
            }
        } else if let Some(path) =
            ["rename from ", "rename to "].iter().find_map(|mark| line.strip_prefix(mark))
        {
            changes.push((path.to_owned(), String::new()));
        } else if let (Some(text), Some((_, added))) = (line.strip_prefix('+'), changes.last_mut())
        {
            added.extend([text, "\n"]);
        }
    }
    changes
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_file_gets_its_own_added_lines() {
        let diff = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+new\n--- gone\n+++ kept\n context\n\
                    --- a/y\t2026\n+++ /dev/null\n@@ -1 +0,0 @@\n-y\nrename from p\nrename to q\n";
        let expected = [("x", "new\n++ kept\n"), ("y", ""), ("p", ""), ("q", "")];
        assert_eq!(
            super::changes(diff, 1),
            expected.map(|(path, added)| (path.to_owned(), added.to_owned()))
        );
    }
}

//! The files that a unified diff changes, and the text that it adds to each.

/// Each changed file with its added lines. `strip` leading folders are dropped from names, as by `patch -p`.
pub(super) fn changes(diff: &str, strip: usize) -> Vec<(String, String)> {
    let name = |line: &str| {
        let name = line.split('\t').next().unwrap_or(line).trim().trim_matches('"');
        (name != "/dev/null")
            .then(|| name.splitn(strip.saturating_add(1), '/').last().unwrap_or(name).to_owned())
    };
    let mut changes: Vec<(String, String)> = Vec::new();
    let mut lines = diff.lines().peekable();
    let mut hunk = Hunk::default();
    while let Some(line) = lines.next() {
        // A hunk that ends by changing `-- a` to `++ b` looks just like the next file's header.
        let old = line.strip_prefix("--- ").filter(|_| (hunk.old, hunk.new) != (1, 1));
        hunk.count(line);
        // An added line can start with `++ ` too, but only a header has a hunk after it.
        if let Some(new) = lines.next_if(|next| old.is_some() && next.starts_with("+++ ")) {
            hunk.count(new);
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

/// How many old and new lines a hunk has yet to show.
#[derive(Default)]
struct Hunk {
    old: usize,
    new: usize,
}

impl Hunk {
    fn count(&mut self, line: &str) {
        let Hunk { old, new } = *self;
        (self.old, self.new) = match line.bytes().next() {
            None | Some(b' ') => (old.saturating_sub(1), new.saturating_sub(1)),
            Some(b'-') => (old.saturating_sub(1), new),
            Some(b'+') => (old, new.saturating_sub(1)),
            Some(b'\\') => (old, new),
            _ => Hunk::lengths(line).unwrap_or_default(),
        };
    }

    /// The lengths in `@@ -7,2 +7,3 @@`, where one that is left out is 1.
    fn lengths(header: &str) -> Option<(usize, usize)> {
        let mut ranges = header.strip_prefix("@@ ")?.split(' ');
        let mut length =
            || ranges.next()?.split_once(',').map_or(Some(1), |(_, length)| length.parse().ok());
        length().zip(length())
    }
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

    #[test]
    fn changed_lines_that_look_like_a_header_stay_with_their_file() {
        let diff = "--- x\n+++ x\n@@ -1,2 +1,2 @@\n kept\n--- a\n+++ b\n@@ -9,0 +9 @@\n+end\n";
        for strip in [0, usize::MAX] {
            assert_eq!(super::changes(diff, strip), [("x".to_owned(), "++ b\nend\n".to_owned())]);
        }
    }
}

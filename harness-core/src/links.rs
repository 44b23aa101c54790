//! Keeps a text's links to the project's files working, whichever folder the text lands in.

use std::ops::Range;

use crate::markdown::{Code, lines};

/// Starts a link's target that is written from the project's root.
pub const PROJECT: &str = "project:";

/// What stands before a target: in Markdown, in HTML and in a prompt file of VS Code.
const OPENINGS: [&str; 5] = ["](", "]:", " href=\"", " src=\"", "#file:"];

/// `text` as it must read in a file at `path`: each `project:` link becomes relative to that file.
///
/// ```
/// use harness_core::links::localize;
///
/// let text = "See [the style](project:docs/style.md).";
/// assert_eq!(localize(text, ".claude/CLAUDE.md"), "See [the style](../docs/style.md).");
/// assert_eq!(localize(text, "docs/AGENTS.md"), "See [the style](style.md).");
/// ```
pub fn localize(text: &str, path: &str) -> String {
    if !text.contains(PROJECT) {
        return text.to_owned();
    }
    rewrite(text, |target| {
        let (mut target, mut path) = (target.strip_prefix(PROJECT)?, path);
        while let (Some((left, below)), Some((right, rest))) =
            (path.split_once('/'), target.split_once('/'))
            && left == right
        {
            (path, target) = (below, rest);
        }
        let target = target.trim_start_matches('/');
        Some(match path.matches('/').count() {
            0 if target.is_empty() => "./".to_owned(),
            0 => target.to_owned(),
            depth => "../".repeat(depth) + target.trim_start_matches("./"),
        })
    })
}

/// The `project:` link for `target` as it is written in `folder`; `None` if it is not relative, or
/// leaves the project. [`localize`] gives the same spelling back in that folder.
pub fn anchor(target: &str, folder: &str) -> Option<String> {
    if target.starts_with(['/', '#', '~']) || target.split(['/', '#']).next()?.contains(':') {
        return None;
    }
    let (mut target, mut folder) = (target, folder);
    while let Some(rest) = target.trim_start_matches("./").strip_prefix("../") {
        folder = folder.rsplit_once('/').map(|it| it.0).or((!folder.is_empty()).then_some(""))?;
        target = rest;
    }
    Some(format!("{PROJECT}{}", crate::source::under(folder, target)))
}

/// `text`, with each link's target outside code replaced where `replace` gives another.
pub fn rewrite(text: &str, mut replace: impl FnMut(&str) -> Option<String>) -> String {
    let (mut rewritten, mut copied) = (String::with_capacity(text.len()), 0);
    for range in targets(text) {
        if range.start >= copied
            && let Some(target) = replace(&text[range.clone()])
        {
            rewritten.extend([&text[copied..range.start], &target]);
            copied = range.end;
        }
    }
    rewritten + &text[copied..]
}

fn targets(text: &str) -> Vec<Range<usize>> {
    /// No path is longer, and the limit keeps a line full of openings from taking quadratic time.
    const LONGEST_TARGET: usize = 1024;
    let (code, mut targets) = (Code::of(text), Vec::new());
    for (line_start, line) in lines(text) {
        for (at, opening) in OPENINGS.iter().flat_map(|opening| line.match_indices(opening)) {
            let rest = line[at + opening.len()..].trim_start_matches(' ');
            let (rest, ends): (_, &[char]) = match rest.strip_prefix('<') {
                Some(rest) => (rest, &['>', '\n']),
                None if opening.ends_with('"') => (rest, &['"', '\n']),
                None => (rest, &[')', '"', ' ', '\n']),
            };
            // A path may hold pairs of parentheses, as `app/(shop)/page.tsx` does.
            let mut depth = 0_usize;
            let target = rest.chars().take(LONGEST_TARGET).take_while(|next| {
                let closes_pair = *next == ')' && depth > 0;
                depth = depth + usize::from(*next == '(') - usize::from(closes_pair);
                closes_pair || !ends.contains(next)
            });
            let start = line_start + line.len() - rest.len();
            let end = start + target.map(char::len_utf8).sum::<usize>();
            if start < end && !code.contains(start) {
                targets.push(start..end);
            }
        }
    }
    targets.sort_by_key(|range| range.start);
    targets
}

#[cfg(test)]
mod tests {
    use super::{localize, rewrite};

    #[test]
    fn a_doubled_slash_makes_no_link_absolute() {
        assert_eq!(localize("[a](project:docs//a.md)", "docs/AGENTS.md"), "[a](a.md)");
    }

    #[test]
    fn a_target_holds_its_pairs_of_parentheses() {
        let text = "See [a](app/(shop)/a.tsx) (or [b](b(1).md)).";
        let rewritten = rewrite(text, |target| Some(format!("<{target}>")));
        assert_eq!(rewritten, "See [a](<app/(shop)/a.tsx>) (or [b](<b(1).md>)).");
    }
}

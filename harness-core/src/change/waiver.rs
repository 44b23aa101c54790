//! The comment with which a person excuses one line from one rule.

use std::collections::BTreeSet;

use super::Change;
use super::file::{FileChange, Side};

const MARK: &str = "harness-allow ";

/// A comment such as `// harness-allow no-console: this is the logger itself`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Waiver<'a> {
    /// The id of the rule.
    pub rule: &'a str,
    /// The file.
    pub path: &'a str,
    /// The number of its line, if the whole file is known.
    pub line: Option<usize>,
    /// Its whole line.
    pub text: &'a str,
}

impl Change {
    /// The rules that a waiver in one of its files names, whether that is new or not.
    pub fn waived_rules(&self) -> BTreeSet<&str> {
        let texts = self.files().filter_map(|file| Some(file.texts()?[Side::After as usize]));
        texts.filter(|it| it.contains(MARK)).flat_map(|it| it.lines().flat_map(waived_by)).collect()
    }

    /// The waivers that it brings in.
    pub fn new_waivers(&self) -> Vec<Waiver<'_>> {
        let mut waivers = Vec::new();
        for each in self.each() {
            let file = each.file();
            let Some([_, after]) = file.texts().filter(|[_, it]| it.contains(MARK)) else {
                continue;
            };
            let new_lines = each.new_lines();
            for &number in &new_lines {
                // A waiver above a line that is new excuses new text, however old it is itself.
                let text = after.line(number - 1).trim();
                let above = number.checked_sub(2).map(|index| after.line(index));
                let is_under_old = |line: &&str| {
                    stands_alone(line) && new_lines.binary_search(&(number - 1)).is_err()
                };
                let rules = waived_by(text)
                    .chain(above.filter(is_under_old).into_iter().flat_map(waived_by));
                let line = (!file.is_partial()).then_some(number);
                waivers.extend(rules.map(|rule| Waiver { rule, path: file.path(), line, text }));
            }
        }
        waivers
    }
}

impl FileChange {
    /// Whether a waiver of `rule` stands on the line at `index`, or alone above it. With no line, it may stand anywhere.
    pub(crate) fn waives(&self, rule: &str, index: Option<usize>) -> bool {
        let Some([_, after]) = self.texts() else { return false };
        let names_it = |line: &str| waived_by(line).any(|waived| waived == rule);
        let Some(index) = index else { return after.contains(MARK) && after.lines().any(names_it) };
        let above = index.checked_sub(1).map(|index| after.line(index));
        names_it(after.line(index)) || above.is_some_and(|it| stands_alone(it) && names_it(it))
    }
}

/// The rules that a line names with a reason.
fn waived_by(line: &str) -> impl Iterator<Item = &str> {
    line.split(MARK).skip(1).filter_map(|rest| {
        let (rule, reason) = rest.split_once(':')?;
        // Code after the end of the comment is no reason.
        let end = ["*/", "-->"].into_iter().filter_map(|end| reason.find(end)).min();
        reason[..end.unwrap_or(reason.len())].contains(char::is_alphanumeric).then(|| rule.trim())
    })
}

/// Whether only a comment's punctuation comes before the waiver.
fn stands_alone(line: &str) -> bool {
    line.split_once(MARK).is_some_and(|(before, _)| !before.contains(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use crate::change::{Change, Content, FileChange};

    #[test]
    fn a_waiver_that_moves_above_a_new_line_is_new() {
        let waiver = "# harness-allow a: why\n";
        let [old, new] = [format!("{waiver}old\n"), format!("{waiver}new\n")].map(Content::text);
        let change = Change::from_iter([
            FileChange::new("from", old, Content::Absent),
            FileChange::new("to", Content::Absent, new),
        ]);
        let found = change.new_waivers().into_iter().map(|it| (it.rule, it.path, it.line));
        assert_eq!(Vec::from_iter(found), [("a", "to", Some(2))]);
    }
}

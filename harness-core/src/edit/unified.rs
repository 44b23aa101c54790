//! Reads a unified diff, as `patch` and `git apply` do.

use std::iter::Peekable;
use std::str::Lines;

use super::{Edit, Hunk, Place, Step, joined};

/// The starts of lines after which git changes a file in a way that is not followed here.
const UNREAD: [&str; 4] = ["GIT binary patch", "Binary files ", "copy from ", "new file mode 12"];

impl Step {
    /// The steps of a diff; `None` if it is not exact. `strip` leading folders are dropped from names, as by `patch -p`.
    pub(crate) fn of_diff(diff: &str, strip: usize) -> Option<Vec<Step>> {
        let name = |line: &str| {
            let name = line.split('\t').next().unwrap_or(line).trim();
            (name != "/dev/null").then(|| {
                name.splitn(strip.saturating_add(1), '/').last().unwrap_or(name).to_owned()
            })
        };
        let mut lines = diff.lines().peekable();
        let mut steps = Vec::new();
        while let Some(line) = lines.next() {
            if let Some(from) = line.strip_prefix("rename from ") {
                let to = lines.next()?.strip_prefix("rename to ")?;
                steps.extend(Step::moving(from, to));
            } else if let Some(old) = line.strip_prefix("--- ") {
                let (old, new) = (name(old), name(lines.next()?.strip_prefix("+++ ")?));
                let hunks = read_hunks(&mut lines)?;
                steps.push(match (old, new) {
                    (old, None) => Step::new(old?, Edit::Delete),
                    (None, Some(new)) => {
                        let added = hunks.iter().flat_map(|hunk| &hunk.new).map(String::as_str);
                        Step::new(new, Edit::Set(joined(added)))
                    }
                    (Some(old), Some(new)) => {
                        // Given two names and no rename, `patch` chooses by what is on the disk.
                        let is_moved = steps.last() == Some(&Step::new(&old, Edit::Delete));
                        (old == new || is_moved).then(|| Step::new(new, Edit::Patch(hunks)))?
                    }
                });
            } else if line.starts_with(['+', '@']) || UNREAD.iter().any(|it| line.starts_with(it)) {
                return None;
            }
        }
        // Git quotes a name that has escapes.
        (!steps.is_empty() && !steps.iter().any(|step| step.path.contains('"'))).then_some(steps)
    }
}

impl Edit {
    /// The edit of one file's diff, whose header is skipped; `None` if it is not exact.
    pub fn of_hunks(diff: &str) -> Option<Edit> {
        let mut lines = diff.lines().peekable();
        while lines.next_if(|line| !line.starts_with("@@")).is_some() {}
        let hunks = read_hunks(&mut lines)?;
        lines.all(|line| !line.starts_with(['+', '-', '@'])).then_some(Edit::Patch(hunks))
    }
}

fn read_hunks(lines: &mut Peekable<Lines>) -> Option<Vec<Hunk>> {
    let mut hunks = Vec::new();
    while let Some(header) = lines.next_if(|line| line.starts_with("@@ -")) {
        let mut ranges = header["@@ -".len()..].split(' ').map(read_range);
        let ((start, old), (_, new)) = (ranges.next()??, ranges.next()??);
        // An empty range names the line before it.
        let place = Place::Near(start.saturating_sub(usize::from(old > 0)));
        let mut hunk = Hunk { place, ..Hunk::default() };
        while hunk.old.len() < old || hunk.new.len() < new {
            hunk.push(lines.next()?)?;
            lines.next_if(|line| line.starts_with('\\'));
        }
        hunks.push(hunk);
    }
    (!hunks.is_empty()).then_some(hunks)
}

/// The start and the length in `7,2`. A length that is left out is 1.
fn read_range(range: &str) -> Option<(usize, usize)> {
    let (start, length) = range.split_once(',').unwrap_or((range, "1"));
    start.parse().ok().zip(length.parse().ok())
}

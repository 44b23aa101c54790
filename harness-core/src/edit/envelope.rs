//! Reads the `*** Begin Patch` format of `apply_patch` tools.

use super::{Edit, Hunk, Place, Step, joined};

impl Step {
    /// The steps of a patch; `None` if it strays from the format, where clients differ in what they accept.
    pub fn of_envelope(patch: &str) -> Option<Vec<Step>> {
        let body = patch.trim().strip_prefix("*** Begin Patch")?.strip_suffix("*** End Patch")?;
        let mut lines = body.lines().peekable();
        let mut steps = Vec::new();
        while let Some(header) = lines.find(|line| !line.is_empty()) {
            let (verb, path) = read_header(header)?;
            let is_inside = |line: &&str| !line.starts_with("*** ") || *line == END_OF_FILE;
            let moved =
                lines.next_if(|line| verb == "Update File" && line.starts_with("*** Move to:"));
            let mut section = Vec::from_iter(std::iter::from_fn(|| lines.next_if(is_inside)));
            match verb {
                "Update File" => {
                    let target = moved.map_or(Some(path), |line| Some(read_header(line)?.1))?;
                    steps.extend(Step::moving(path, target));
                    let hunks = read_hunks(&section)?;
                    steps
                        .extend((!hunks.is_empty()).then(|| Step::new(target, Edit::Patch(hunks))));
                }
                "Add File" => {
                    while section.pop_if(|line| line.is_empty()).is_some() {}
                    let added: Option<Vec<_>> =
                        section.iter().map(|it| it.strip_prefix('+')).collect();
                    steps.push(Step::new(path, Edit::Set(joined(added?.into_iter()))));
                }
                "Delete File" if section.iter().all(|line| line.is_empty()) => {
                    steps.push(Step::new(path, Edit::Delete));
                }
                _ => return None,
            }
        }
        Some(steps)
    }
}

const END_OF_FILE: &str = "*** End of File";

/// The verb and the path. Some clients trim a padded path, and others do not.
fn read_header(line: &str) -> Option<(&str, &str)> {
    let (verb, path) = line.strip_prefix("*** ")?.split_once(": ")?;
    let trimmed = path.trim_matches(|it: char| it.is_whitespace() || it == '\u{FEFF}');
    (!path.is_empty() && trimmed == path).then_some((verb, path))
}

fn read_hunks(lines: &[&str]) -> Option<Vec<Hunk>> {
    let mut hunks: Vec<Hunk> = Vec::new();
    for line in lines {
        let is_open = hunks.last().is_some_and(|hunk| hunk.place != Place::End);
        if let Some(anchor) = line.strip_prefix("@@") {
            let anchor = anchor.strip_prefix(' ').filter(|anchor| !anchor.trim().is_empty());
            let place = anchor.map_or(Place::Next, |anchor| Place::After(anchor.to_owned()));
            hunks.push(Hunk { place, ..Hunk::default() });
        } else if *line == END_OF_FILE {
            hunks.last_mut()?.place = Place::End;
        } else if is_open {
            hunks.last_mut()?.push(line)?;
        } else if !line.is_empty() {
            // Only the first hunk may go without `@@`, and some clients take an indented header there.
            if !hunks.is_empty() || line.trim_start().starts_with("*** ") {
                return None;
            }
            hunks.push(Hunk::default());
            hunks.last_mut()?.push(line)?;
        }
    }
    Some(hunks)
}

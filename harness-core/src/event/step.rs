//! What a call does to one file, where the call shows it exactly.

/// One operation on one file. A call's steps happen in order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    /// The file. For a deletion or a copy it may be a folder, or a shell's glob.
    pub path: String,
    /// What happens to it.
    pub edit: Edit,
}

/// What a [`Step`] does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    /// The file gets this text, whatever it held.
    Set(String),
    /// This text is added at the end.
    Append(String),
    /// One text takes the place of another.
    Replace {
        /// What is there now.
        old: String,
        /// What takes its place.
        new: String,
        /// Whether every occurrence is replaced, and not just the only one.
        is_everywhere: bool,
    },
    /// Runs of lines are replaced, in order.
    Patch(Vec<Hunk>),
    /// The file, or all in the folder, is deleted.
    Delete,
    /// The file or folder at this path, which may be a glob, is copied here, or into here if a folder is here already.
    /// A move is a copy and a deletion.
    CopyOf(String),
    /// The file is written, and only running the call would tell with what.
    Hidden,
}

/// One run of lines in a patch. Both sides include the lines of context.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hunk {
    /// A line that comes before it in the file.
    pub anchor: Option<String>,
    /// The lines that are there now.
    pub old: Vec<String>,
    /// The lines that take their place.
    pub new: Vec<String>,
}

/// How a call ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    /// It ran to its end, and reported success.
    Succeeded,
    /// It reported a failure, or was interrupted.
    Failed,
    /// It goes on in the background.
    Running,
    /// The runtime does not say.
    #[default]
    Unknown,
}

impl Edit {
    /// What becomes of a file that holds `text`; `None` if the edit does not fit it, or does not show.
    pub fn apply(&self, text: &str) -> Option<String> {
        match self {
            Edit::Set(new) => Some(new.clone()),
            Edit::Append(added) => Some(format!("{text}{added}")),
            Edit::Replace { old, new, .. } if old.is_empty() => {
                text.is_empty().then(|| new.clone())
            }
            Edit::Replace { old, new, is_everywhere } => {
                let count = text.matches(old).count();
                (count == 1 || count > 1 && *is_everywhere).then(|| text.replace(old, new))
            }
            Edit::Patch(hunks) => patched(text, hunks),
            Edit::Delete | Edit::CopyOf(_) | Edit::Hidden => None,
        }
    }

    /// The text that it takes away and the text that it puts there, as far as it shows them without the file.
    pub fn shown(&self) -> [String; 2] {
        match self {
            Edit::Set(new) | Edit::Append(new) => [String::new(), new.clone()],
            Edit::Replace { old, new, .. } => [old.clone(), new.clone()],
            Edit::Patch(hunks) => [
                joined(hunks.iter().flat_map(|hunk| &hunk.old).map(String::as_str)),
                joined(hunks.iter().flat_map(|hunk| &hunk.new).map(String::as_str)),
            ],
            Edit::Delete | Edit::CopyOf(_) | Edit::Hidden => Default::default(),
        }
    }
}

fn patched(text: &str, hunks: &[Hunk]) -> Option<String> {
    let lines = Vec::from_iter(text.lines());
    let (mut result, mut done) = (Vec::new(), 0);
    for Hunk { anchor, old, new } in hunks {
        let from = match anchor {
            Some(anchor) => find(&lines, std::slice::from_ref(anchor), done)?,
            None => done,
        };
        let start = if old.is_empty() { lines.len() } else { find(&lines, old, from)? };
        result.extend(&lines[done..start]);
        result.extend(new.iter().map(String::as_str));
        done = start + old.len();
    }
    Some(joined(result.into_iter().chain(lines[done..].iter().copied())))
}

/// Where `wanted` starts, at or after line `from`. As in the clients, an exact match wins over one that differs in padding.
fn find(lines: &[&str], wanted: &[String], from: usize) -> Option<usize> {
    let search = |tidy: fn(&str) -> &str| {
        let is_same = |(line, wanted): (&&str, &String)| tidy(line) == tidy(wanted);
        lines[from..].windows(wanted.len()).position(|run| run.iter().zip(wanted).all(is_same))
    };
    Some(from + search(|line| line).or_else(|| search(str::trim))?)
}

fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(|line| [line, "\n"]).collect()
}

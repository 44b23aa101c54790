//! What a runtime would load in one folder of this machine, read from its files. No client is run.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value as Json;

use super::Environment;

/// Far above any real settings or instruction file.
const LARGEST_FILE: u64 = 16 << 20;
/// As deep as any runtime follows imports.
const DEEPEST_IMPORT: usize = 4;
const DEEPEST_FOLDER: usize = 6;

/// One runtime's way of finding its files.
pub trait Setup: Sync {
    /// The runtime's id.
    fn name(&self) -> &'static str;

    /// Whether its client is installed here, or has been used.
    fn is_in_use(&self, environment: &dyn Environment) -> bool;

    /// The instruction files that a session in `folder` starts with; one that loads twice is listed twice.
    fn instructions(&self, environment: &dyn Environment, folder: &Path) -> Vec<PathBuf>;

    /// The file that the runtime reads in place of `file`, if there is one.
    fn replacement_of(&self, _file: &Path) -> Option<PathBuf> {
        None
    }

    /// The folders whose skills a session in `folder` lists, where two of one name get in each other's way.
    fn skill_folders(&self, _environment: &dyn Environment, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Each registration of our hook for a tool call, as a session in `folder` finds them.
    fn registrations(&self, environment: &dyn Environment, folder: &Path) -> Vec<Registered>;

    /// The line that its plugin runs, if it has no hook lines of its own.
    fn plugin_line(&self) -> Option<&'static str> {
        None
    }

    /// How often the hook then runs for one event.
    fn firings(&self, registrations: &[Registered]) -> usize {
        registrations.iter().filter(|registered| registered.obstacle.is_none()).count()
    }

    /// The payload with which it would put a shell line to the hook.
    fn shell_call(&self, line: &str, folder: &Path) -> Json;
}

/// Our hook, in one of a runtime's files.
#[derive(Debug, Clone)]
pub struct Registered {
    /// Whose file it is.
    pub level: Level,
    /// The file.
    pub file: PathBuf,
    /// The shell line that the runtime runs.
    pub line: String,
    /// Whether the user has given the runtime the consent that it asks for; true if it asks for none.
    pub is_trusted: bool,
    /// Why the runtime would not run it.
    pub obstacle: Option<Obstacle>,
}

/// Whose a file is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The user's.
    User,
    /// A project's.
    Project,
}

impl std::fmt::Display for Level {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(if *self == Level::User { "user" } else { "project" })
    }
}

/// Something that is wrong, and its fix.
#[derive(Debug, Clone)]
pub struct Obstacle {
    /// What is wrong.
    pub problem: String,
    /// What to do about it.
    pub fix: String,
}

impl Obstacle {
    pub(crate) fn new(problem: impl Into<String>, fix: impl Into<String>) -> Obstacle {
        Obstacle { problem: problem.into(), fix: fix.into() }
    }
}

/// One handler of ours, and its place in an event's list.
pub(crate) struct Handler<'a> {
    pub(crate) place: (usize, usize),
    pub(crate) matcher: Option<&'a str>,
    pub(crate) fields: &'a Json,
    pub(crate) line: &'a str,
}

/// Our handlers among an event's `groups`. A group that lists no handlers is one itself.
pub(crate) fn our_handlers(groups: &Json) -> impl Iterator<Item = Handler<'_>> {
    groups.as_array().into_iter().flatten().enumerate().flat_map(|(index, group)| {
        let handlers = group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice);
        handlers.iter().enumerate().filter_map(move |(inner, fields)| {
            let line = fields["command"].as_str().filter(|line| line.contains("harness hook "))?;
            Some(Handler {
                place: (index, inner),
                matcher: group["matcher"].as_str(),
                fields,
                line,
            })
        })
    })
}

impl Handler<'_> {
    /// A matcher that someone added, which keeps some tools from the hook.
    pub(crate) fn narrowing(&self) -> Option<Obstacle> {
        let matcher = self.matcher.filter(|matcher| !["", "*", ".*"].contains(matcher))?;
        let problem = format!("it sees only the tools that match `{matcher}`");
        Some(Obstacle::new(problem, "remove that `matcher`"))
    }
}

/// A file's text; `None` if there is no such file, or it is too large.
pub(crate) fn read_text(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= LARGEST_FILE)?;
    let text = String::from_utf8_lossy(&fs::read(path).ok()?).into_owned();
    Some(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"))
}

/// A file's JSON; null if it has none.
pub(crate) fn read_json(path: &Path) -> Json {
    read_text(path).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

pub(crate) fn has_text(path: &Path) -> bool {
    read_text(path).is_some_and(|text| !text.trim().is_empty())
}

/// The folders from the root of `folder`'s repository down to it; outside one, only itself.
pub(crate) fn from_repository_root(folder: &Path) -> Vec<&Path> {
    let is_root = |it: &Path| it.join(".git").is_file() || it.join(".git/HEAD").exists();
    let depth = folder.ancestors().position(is_root).unwrap_or(0);
    let mut folders = Vec::from_iter(folder.ancestors().take(depth + 1));
    folders.reverse();
    folders
}

/// The Markdown files at or under `folder` whose front matter does not scope them by `key`.
pub(crate) fn unscoped_rules(folder: &Path, key: &str) -> Vec<PathBuf> {
    let (mut rules, mut pending) = (Vec::new(), vec![(folder.to_owned(), 0)]);
    let is_scoped = |text: String| {
        let front = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
        front.is_some_and(|(front, _)| front.lines().any(|line| line.starts_with(key)))
    };
    while let Some((next, depth)) = pending.pop() {
        for path in fs::read_dir(next).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if path.is_dir() {
                pending.extend((depth < DEEPEST_FOLDER).then_some((path, depth + 1)));
            } else if path.extension().is_some_and(|end| end == "md")
                && !read_text(&path).is_none_or(is_scoped)
            {
                rules.push(path);
            }
        }
    }
    rules.sort();
    rules
}

/// `files` that exist, and those that they import with `@path`, each once.
pub(crate) fn with_imports(files: impl IntoIterator<Item = PathBuf>, home: &Path) -> Vec<PathBuf> {
    let mut loaded = Vec::new();
    let mut pending = std::collections::VecDeque::from_iter(files.into_iter().map(|it| (it, 0)));
    while let Some((file, depth)) = pending.pop_front() {
        let Some(real) = file.canonicalize().ok().filter(|real| !loaded.contains(real)) else {
            continue;
        };
        let Some(text) = read_text(&file) else { continue };
        loaded.push(real);
        // Between two backticks lies code, in a span or a fence.
        let words = text.split('`').step_by(2).flat_map(str::split_whitespace);
        for import in
            words.filter_map(|word| word.strip_prefix('@')).filter(|_| depth < DEEPEST_IMPORT)
        {
            let beside = || file.with_file_name("").join(import);
            pending.push_back((
                import.strip_prefix("~/").map_or_else(beside, |it| home.join(it)),
                depth + 1,
            ));
        }
    }
    loaded
}

/// Where `program` is on `PATH`.
pub fn find_program(environment: &dyn Environment, program: &str) -> Option<PathBuf> {
    let ends: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let path = environment.variable("PATH")?;
    let folders = std::env::split_paths(&path);
    let mut files =
        folders.flat_map(|it| ends.iter().map(move |end| it.join(format!("{program}{end}"))));
    files.find(|file| file.is_file())
}

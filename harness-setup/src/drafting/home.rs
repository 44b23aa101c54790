//! Finds the files that a path or a noun stands for, from the folder of an instruction file.

use std::cell::OnceCell;
use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use harness_core::source::{entries_in, read_lossy, under};

use super::files::Files;
use super::phrases::PHRASES;

/// Bounds the search for the files that a noun stands for.
const MOST_LISTED: usize = 30_000;
/// Where the folder of a part of a repository may lie.
const AREA_PARENTS: [&str; 4] = ["", "apps", "packages", "src"];

/// The folder of an instruction file, from which its paths start.
#[derive(Clone, Copy)]
pub(super) struct Home<'a> {
    pub(super) root: &'a Path,
    pub(super) directory: &'a str,
    /// The paths below it, listed when first needed.
    pub(super) listing: &'a OnceCell<Vec<String>>,
}

impl<'a> Home<'a> {
    /// The files that `span` names; `None` if it may well be no path.
    pub(super) fn files(self, span: &str) -> Option<Files> {
        let is_ending = |it: &String| {
            it.ends_with(span) && it.rsplit('/').next().is_some_and(|name| !name.starts_with('.'))
        };
        let is_extension = PHRASES.get("extension").is_match(span)
            || PHRASES.says("unknown_extension", span)
                && !PHRASES.get("file_name").is_match(span)
                && !self.root.join(self.directory).join(span).exists()
                && self.paths().iter().any(is_ending);
        let span = if is_extension { format!("*{span}") } else { span.to_owned() };
        let written = PHRASES.get("path_placeholder").replace_all(&span, "*");
        let is_anchored = written.starts_with("./") || written.starts_with('/');
        let path = written.trim_start_matches("./").trim_start_matches('/');
        let is_folder = PHRASES.get("folder").is_match(path);
        let path = path.trim_end_matches("/**").trim_end_matches("/*").trim_end_matches('/');
        (PHRASES.get("path").is_match(path) && !path.contains("..")).then_some(())?;
        let own = PHRASES.get("glob_mark").replace_all(self.directory, r"\$0");
        let path = path.strip_prefix(&format!("{}/", self.directory)).unwrap_or(path);
        let here = self.root.join(self.directory);
        let exists = here.join(path).exists();
        let is_named_as_one = is_extension || PHRASES.get("file_name").is_match(path);
        let is_file = !is_folder && !here.join(path).is_dir() && is_named_as_one;
        let is_likely =
            is_folder || is_file || path.contains('/') || PHRASES.get("output").is_match(path);
        // `/etc` is no folder of the project, and a nested file may mean a path from the root.
        let is_elsewhere = written.starts_with('/') && !PHRASES.get("output").is_match(path)
            || path.contains('/') && self.root.join(path).exists();
        // A project has many files called `index.md`, and only one is meant.
        let is_ambiguous = || {
            !path.contains(['/', '*'])
                && PHRASES.get("common_name").is_match(path)
                && self.paths().iter().filter(|it| Path::new(it).ends_with(path)).nth(1).is_some()
        };
        (exists || is_likely && !is_elsewhere && !is_ambiguous()).then_some(())?;

        let is_name = !path.contains('/');
        let is_anywhere = is_name && (is_file || PHRASES.get("output").is_match(path));
        let is_pinned =
            is_anchored || exists && (!is_anywhere || PHRASES.get("common_name").is_match(path));
        let glob = match (is_pinned || path.starts_with("**"), is_name && is_file, own.is_empty()) {
            (true, true, true) => format!("./{path}"),
            (true, ..) => under(&own, path),
            (false, true, true) => path.to_owned(),
            (false, ..) => under(&own, &format!("**/{path}")),
        };
        let sample =
            PHRASES.get("braces").replace_all(path, "$1").replace("**/", "").replace('*', "a");
        let sample = under(self.directory, &sample);
        Some(match is_file || here.join(path).is_file() {
            true => Files { globs: vec![glob], example: sample },
            false => Files { globs: vec![format!("{glob}/**")], example: format!("{sample}/a") },
        })
    }

    /// The one file that `span` names, which may leave out its folders or differ in case.
    pub(super) fn document(self, span: &str) -> Option<Files> {
        let exact = self.files(span).filter(|it| self.root.join(&it.example).is_file());
        exact.or_else(|| self.files(&format!("./{}", self.nearest_that_ends_in(span)?)))
    }

    /// The translations beside `span`, if that is the English original.
    pub(super) fn translations(self, span: &str) -> Option<Files> {
        let path = self.nearest_that_ends_in(span)?;
        let language = PHRASES.get("source_language").captures(path)?.get(1)?.range();
        let with = |other| {
            under(self.directory, &[&path[..language.start], other, &path[language.end..]].concat())
        };
        let globs = vec![
            with("[a-z][a-z]"),
            with("[a-z][a-z][-_]*"),
            format!("!{}", under(self.directory, path)),
        ];
        path.contains('/').then(|| Files { globs, example: with("de") })
    }

    /// The first such of [`Self::paths`], unless the next is as near.
    fn nearest_that_ends_in(self, span: &str) -> Option<&'a str> {
        let end = span.trim_start_matches("./").to_lowercase();
        let mut found =
            self.paths().iter().filter(|it| Path::new(&it.to_lowercase()).ends_with(&end));
        let depth = |path: &str| path.matches('/').count();
        let first = found.next()?;
        found.next().is_none_or(|it| depth(it) > depth(first)).then_some(first)
    }

    /// The files that `noun` stands for: a language such as "Rust", a thing that has its usual place, or a folder.
    pub(super) fn topic(self, noun: &str) -> Option<Files> {
        if let Some((kind, _)) = PHRASES.topics.iter().find(|(_, it)| it.regex().is_match(noun)) {
            return self.kind(kind);
        }
        let Some(place) = PHRASES.places.iter().find(|it| it.noun.regex().is_match(noun)) else {
            return self
                .area(noun)
                .or_else(|| self.beside_frontend(noun))
                .or_else(|| self.namesake(noun))
                .or_else(|| self.with_extension(noun));
        };
        let own = PHRASES.get("glob_mark").replace_all(self.directory, r"\$0");
        let found = |glob: &String| {
            let path = self.paths().iter().find(|it| fast_glob::glob_match(glob, it))?;
            Some(Files { globs: vec![under(&own, glob)], example: under(self.directory, path) })
        };
        Files::union(place.globs.iter().filter_map(found).collect())
    }

    /// The files that `command` looks at, if it is a tool for one language.
    pub(super) fn checked_by(self, command: &str) -> Option<Files> {
        self.kind(PHRASES.checkers.iter().find(|(_, it)| it.regex().is_match(command))?.0)
    }

    /// A backend with no folder of its own is the code outside the frontend's.
    fn beside_frontend(self, noun: &str) -> Option<Files> {
        let frontend = PHRASES.says("backend", noun).then(|| self.area("frontend"))??;
        let mut files = self.kind("not_prose")?;
        files.globs.extend(frontend.globs.iter().map(|it| format!("!{it}")));
        Some(files)
    }

    /// The one folder of source that is called `noun`, as `web/api/handlers/` is "API handlers".
    fn namesake(self, noun: &str) -> Option<Files> {
        let stems = Vec::from_iter(noun.split(' ').map(|it| it.trim_end_matches('s')));
        (!PHRASES.says("vague_noun", noun)).then_some(())?;
        let is_it = |start: &str| {
            let start = start.to_lowercase();
            let words = start.rsplit(['/', '-', '_']).filter(|it| *it != "src").take(stems.len());
            let words = words.map(|it| it.trim_end_matches('s'));
            let name = start.rsplit('/').next().unwrap_or_default().trim_end_matches('s');
            stems.contains(&name) && stems.iter().all(|stem| words.clone().any(|it| it == *stem))
        };
        let named = |path: &'a String| {
            let (end, _) = path.match_indices('/').find(|(end, _)| is_it(&path[..*end]))?;
            let found = &path[..=end];
            (stems.contains(&"test") || !PHRASES.says("beside_source", found)).then_some(found)
        };
        let near = self.paths().iter().filter(|it| it.to_lowercase().contains(stems[0]));
        let mut found = BTreeSet::from_iter(near.filter_map(named));
        // A folder at the top is the one that people mean.
        if let Some(top) = found.iter().copied().find(|it| it.matches('/').count() == 1) {
            found = BTreeSet::from([top]);
        }
        self.files(&format!("./{}", found.first().filter(|_| found.len() == 1)?))
    }

    /// The files that end in `noun`, as `a.scala` is "Scala".
    fn with_extension(self, noun: &str) -> Option<Files> {
        let ending = format!(".{noun}");
        self.paths()
            .iter()
            .find(|it| it.ends_with(&ending) && !it.ends_with(&format!("/{ending}")))?;
        let (example, glob) =
            (under(self.directory, &format!("a{ending}")), format!("**/*{ending}"));
        Some(Files { globs: vec![glob], example })
    }

    /// The folder of the part of the repository that `name` names, such as "frontend".
    pub(super) fn area(self, name: &str) -> Option<Files> {
        let paths = |folder: String| AREA_PARENTS.map(|parent| under(parent, &folder));
        let path = folders_of(name).flat_map(paths).find(|it| self.has_folder(it))?;
        self.files(&format!("./{path}/"))
    }

    /// Whether this is that folder, or lies in it.
    pub(super) fn is_area(self, name: &str) -> bool {
        folders_of(name).any(|folder| self.directory.split('/').any(|it| it == folder))
    }

    pub(super) fn has_folder(self, path: &str) -> bool {
        self.root.join(self.directory).join(path).is_dir()
    }

    pub(super) fn has_file(self, path: &str) -> bool {
        self.root.join(self.directory).join(path).is_file()
    }

    /// The target that the Makefile here names as its default.
    pub(super) fn default_target(self) -> Option<String> {
        let text = read_lossy(&self.root.join(self.directory).join("Makefile"))?;
        Some(PHRASES.get("default_goal").captures(&text)?[1].to_owned())
    }

    /// The commands that the justfile here makes the same as `command`.
    pub(super) fn other_names(self, command: &str) -> Vec<String> {
        let Some(recipe) = command.strip_prefix("just ") else { return Vec::new() };
        let read = |name| read_lossy(&self.root.join(self.directory).join(name));
        let text = read("justfile").or_else(|| read("Justfile")).unwrap_or_default();
        let pairs = PHRASES.get("alias").captures_iter(&text).map(|it| it.extract().1);
        let other = |[alias, own]: [&str; 2]| {
            [(alias, own), (own, alias)]
                .into_iter()
                .find(|it| it.0 == recipe)
                .map(|it| format!("just {}", it.1))
        };
        pairs.filter_map(other).collect()
    }

    /// The files below, nearest first.
    fn paths(self) -> &'a [String] {
        self.listing.get_or_init(|| {
            let (mut paths, mut folders) = (Vec::new(), VecDeque::from([String::new()]));
            while let Some(folder) = folders.pop_front().filter(|_| paths.len() < MOST_LISTED) {
                for entry in entries_in(self.root.join(self.directory).join(&folder)) {
                    let name = entry.file_name().to_string_lossy().into_owned();
                    if !entry.file_type().is_ok_and(|it| it.is_dir()) {
                        paths.push(under(&folder, &name));
                    } else if name == ".github" || !PHRASES.says("foreign_folder", &name) {
                        folders.push_back(under(&folder, &name));
                    }
                }
            }
            // The order of a folder's entries must not decide a rule's example.
            paths.sort_by_cached_key(|it| (it.matches('/').count(), it.clone()));
            paths
        })
    }

    /// The entry `name` of the table of files.
    pub(super) fn kind(self, name: &str) -> Option<Files> {
        let globs = PHRASES.files.get(name)?.clone();
        let first = globs.iter().find(|glob| !glob.starts_with('!')).map_or("*.c", String::as_str);
        let example =
            PHRASES.get("braces").replace_all(first, "$1").replace("**/", "").replace('*', "a");
        Some(Files { example: under(self.directory, &example), globs })
    }
}

/// The names that the folder of the part `name` may have, likeliest first.
fn folders_of(name: &str) -> impl Iterator<Item = String> {
    let areas = PHRASES.areas.iter().filter(|it| it.name.regex().is_match(name));
    [name.replace(' ', "-")].into_iter().chain(areas.flat_map(|it| it.folders.clone()))
}

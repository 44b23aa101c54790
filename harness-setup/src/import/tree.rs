//! Finds a project's agent files, and reads nothing outside it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use harness_core::event::path::slashed;
use harness_core::links;
use harness_core::model::Config;
use harness_core::source::{Ignores, SourceFile, entries_in, is_contained, is_litter, under};
use harness_core::text::decode;
use harness_project::paths::canonical;
use serde_json::Value as Json;

use super::sources::{Holds, SOURCES};

const DEEPEST_FOLDER: usize = 32;
/// Bounds the search, since links can lead to one folder many times.
const MOST_FILES: usize = 50_000;
/// The size limit of one text file, about thirty times what Codex would load.
const LARGEST_TEXT: usize = 1 << 20;
/// The limit on all bytes read, which stay in memory until the import is planned.
const MOST_BYTES: usize = 256 << 20;
/// Other people's files, and build products. Inside a skill these are ordinary names.
const NEVER_SEARCHED: [&str; 5] = ["target", "vendor", ".venv", ".harness", "third_party"];

/// Why something is not imported, to follow its path in a sentence.
pub(super) type Reason = String;

pub(super) const IGNORED: &str = "git ignores it";
const PERSONAL: &str = "it is personal";

pub(super) struct Tree {
    pub(super) root: PathBuf,
    /// Every file that an agent may read, with the reason if it is excluded from the import.
    pub(super) files: BTreeMap<String, Option<&'static str>>,
    /// The first folder that was left unsearched, for its depth or for the number of files.
    pub(super) unsearched: Option<(String, Reason)>,
    pub(super) ignores: Ignores,
    bytes_read: Cell<usize>,
}

impl Tree {
    pub(super) fn walk(root: &Path) -> Tree {
        let root = canonical(root);
        let (ignores, files) = (Ignores::within_project(&root), BTreeMap::new());
        let mut tree = Tree { root, files, unsearched: None, ignores, bytes_read: Cell::new(0) };
        tree.enter("", &mut Vec::new());
        tree
    }

    /// `above` holds the real path of each folder on the way here.
    fn enter(&mut self, folder: &str, above: &mut Vec<PathBuf>) {
        let Ok(real) = self.root.join(folder).canonicalize() else { return };
        if above.contains(&real) {
            return;
        }
        if above.len() > DEEPEST_FOLDER {
            let reason =
                format!("it lies more than {DEEPEST_FOLDER} folders deep; move its agent files up");
            self.unsearched.get_or_insert((folder.to_owned(), reason));
            return;
        }
        let names =
            Vec::from_iter(entries_in(&real).filter_map(|it| it.file_name().into_string().ok()));
        above.push(real);
        for name in names.iter().filter(|name| !is_litter(name)) {
            if self.files.len() >= MOST_FILES {
                let reason =
                    format!("the search stopped here, at {MOST_FILES} agent files; move some away");
                self.unsearched.get_or_insert((folder.to_owned(), reason));
                break;
            }
            let path = under(folder, name);
            let on_disk = self.root.join(&path);
            let is_at_home = SOURCES.home_of(&path).is_some();
            let is_outside = || on_disk.is_symlink() && self.real(&path).is_none();
            if !on_disk.is_dir() || (is_at_home && is_outside()) {
                if SOURCES.concerns(&path) || SOURCES.of_any_case(&path).is_some() {
                    self.files.insert(path.clone(), self.exclusion(&path));
                }
            } else if self.is_searched(&path, name, is_at_home) {
                self.enter(&path, above);
            } else if is_at_home {
                self.files.insert(path, Some("it is a checkout or project of its own"));
            }
        }
        above.pop();
    }

    fn is_searched(&self, path: &str, name: &str, is_at_home: bool) -> bool {
        let on_disk = self.root.join(path);
        let is_project = [".git", Config::FILE].iter().any(|mark| on_disk.join(mark).exists());
        let is_foreign = on_disk.is_symlink()
            || NEVER_SEARCHED.contains(&name)
            || path == harness_core::parse::files::FOLDER
            || self.is_ignored(path);
        let is_scratch = SOURCES.scratch.iter().any(|scratch| scratch == path);
        !is_project && !is_scratch && (is_at_home || !is_foreign)
    }

    /// What keeps the file at `path` out of the primitives, if anything does.
    pub(super) fn exclusion(&self, path: &str) -> Option<&'static str> {
        let Some(real) = self.real(path) else {
            return Some("it is a link that leads nowhere, or out of the project");
        };
        let is_personal = |path: &str| path.ends_with(".local.md") || path.ends_with(".local.json");
        if is_personal(path) || is_personal(&real) {
            Some(PERSONAL)
        } else if self.is_ignored(&real) || self.is_ignored(self.link_to(path).unwrap_or(path)) {
            Some(IGNORED)
        } else {
            None
        }
    }

    pub(super) fn is_ignored(&self, path: &str) -> bool {
        let is_folder = self.root.join(path).symlink_metadata().is_ok_and(|it| it.is_dir());
        self.ignores.ignores(path, is_folder)
    }

    /// Where `path` leads, if that is in the project.
    pub(super) fn real(&self, path: &str) -> Option<String> {
        let real = self.root.join(path).canonicalize().ok()?;
        Some(slashed(real.strip_prefix(&self.root).ok()?)).filter(|real| is_contained(real))
    }

    /// The first link on the way to `path`, which may be `path` itself.
    pub(super) fn link_to<'a>(&self, path: &'a str) -> Option<&'a str> {
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        ends.map(|end| &path[..end]).find(|part| self.root.join(part).is_symlink())
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    pub(super) fn file(&self, path: &str) -> Result<SourceFile, Reason> {
        self.real(path).ok_or("it is not in the project")?;
        if self.bytes_read.get() > MOST_BYTES {
            return Err(format!(
                "one import reads {} MiB; move large files away, and import again",
                MOST_BYTES >> 20
            ));
        }
        let file = SourceFile::read(&self.root, path).map_err(|finding| finding.message)?;
        let file = file.ok_or("it is gone")?;
        self.bytes_read.set(self.bytes_read.get() + file.bytes.len());
        Ok(file)
    }

    pub(super) fn text(&self, path: &str) -> Result<String, Reason> {
        let text = decode(&self.file(path)?.bytes)
            .ok_or("it is not UTF-8 or UTF-16 text; save it as UTF-8, and import again")?;
        if text.len() > LARGEST_TEXT {
            return Err(format!(
                "it is larger than {} MiB; split it, and import again",
                LARGEST_TEXT >> 20
            ));
        }
        Ok(text)
    }

    /// `text` from `file`, with each link that leads to something in the project written from its root.
    pub(super) fn anchor_links(&self, text: &str, file: &str) -> String {
        let source = SOURCES.of(file);
        let is_skill = source.is_some_and(|it| it.holds == Holds::Skill);
        // Instructions and other generators' rules often have links that are meant from the root.
        let is_read_at_root = source.is_some_and(|it| {
            it.holds == Holds::Instructions || (it.tool.is_some() && it.holds == Holds::Rules)
        });
        let real = self.real(file).unwrap_or_default();
        let folders = [file, &real].map(|path| path.rsplit_once('/').map_or("", |it| it.0));
        let exists = |anchored: &String| {
            let path =
                anchored[links::PROJECT.len()..].split(['#', '?']).next().unwrap_or_default();
            self.root.join(path.replace("%20", " ")).exists()
        };
        links::rewrite(text, |target| {
            // A skill's own files and the skills beside it move with it.
            if is_skill && !target.starts_with("../../") {
                return None;
            }
            let folders = folders.into_iter().chain(is_read_at_root.then_some(""));
            folders.filter_map(|folder| links::anchor(target, folder)).find(exists)
        })
    }

    /// A TOML or JSON file's values.
    pub(super) fn settings(&self, path: &str) -> Result<Json, Reason> {
        harness_core::settings::read_settings(path, &self.text(path)?)
            .map_err(|finding| format!("line {}: {}", finding.span.line, finding.message))
    }
}

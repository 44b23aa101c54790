//! Where a line starts, and so which of its paths are inside the working tree.
//!
//! Paths are compared as text. Only `Place::is_scratch_folder` follows symbolic links.

use std::cell::OnceCell;
use std::path::{Component, Path, PathBuf};

use harness_core::event::path::slashed;
use harness_core::shell::internal::{Anchor, Location};
use harness_project::worktrees;

use super::pattern::glob;

/// Placeholders for an unknown tree or home. No real path contains NUL, and the tree is deep enough
/// that `..` does not reach a known directory.
const UNNAMED_TREE: [&str; 16] = ["\0tree"; 16];
const UNNAMED_HOME: [&str; 2] = ["\0home"; 2];

const TEMPORARY: [&[&str]; 5] =
    [&["tmp"], &["var", "tmp"], &["var", "folders"], &["dev", "shm"], &["data", "local", "tmp"]];

/// Where a line is run. The default is the root of an unnamed working tree.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    /// The root of the working tree. Without it, `cwd` is taken for the root.
    pub root: Option<PathBuf>,
    /// The directory that relative paths start at. Without it, they start at `root`.
    pub cwd: Option<PathBuf>,
    /// The directory that `~` and `$HOME` name.
    pub home: Option<PathBuf>,
    /// The top folder of each worktree of the repository that holds `root`. Unless it is set, git's
    /// files are read when a grade first depends on a path outside `root`.
    pub worktrees: OnceCell<Vec<PathBuf>>,
}

/// What a path is to the project.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Zone {
    /// A named path inside the working tree.
    Inside,
    /// A named path inside a temporary directory.
    Temporary,
    /// The working tree, all that is in it, or a directory that holds it.
    WholeTree,
    /// A `.git` directory or something in one.
    Repository,
    Outside,
    Unknown,
}

type Components<'a> = Vec<&'a str>;

impl Place {
    /// A line that starts at `cwd` in the project at `root`, for this user.
    pub fn in_project(root: &Path, cwd: Option<PathBuf>) -> Place {
        Place { root: Some(root.to_owned()), cwd, home: std::env::home_dir(), ..Place::default() }
    }

    pub(super) fn zone(&self, location: &Location) -> Zone {
        let Some(path) = self.resolve(location).map(unaliased) else { return Zone::Unknown };
        let (tree, home) = (unaliased(self.tree()), unaliased(self.home()));
        // If the tree contains the home directory, its files are not treated as restorable.
        let zone_in = |tree: &[&str]| {
            path.strip_prefix(tree).filter(|_| !home.starts_with(tree)).map(zone_inside)
        };
        if let Some(zone) = zone_in(&tree) {
            return zone;
        }
        let holds = |directory: &[&str]| {
            path.len() <= directory.len() && path.iter().zip(directory).all(|(a, b)| glob(a, b))
        };
        let worktrees = self.worktrees().iter().map(|top| unaliased(followed(Vec::new(), top)));
        if holds(&home) || holds(&tree) {
            return Zone::Outside;
        } else if let Some(zone) = worktrees.clone().find_map(|top| zone_in(&top)) {
            return zone;
        }
        // The tree or the home directory may itself be under a temporary one, so a path that leaves
        // them through `..` does not count as scratch.
        let is_named = match location.anchor {
            Anchor::Root => true,
            Anchor::Start => path.starts_with(&unaliased(self.cwd())),
            _ => false,
        };
        let is_scratch = TEMPORARY
            .iter()
            .filter_map(|it| path.strip_prefix(*it))
            .any(|inside| inside.first().is_some_and(|name| !matches_everything(name)));
        let mut ours = worktrees.chain([home.clone()]);
        let is_ours = ours.any(|top| path.starts_with(&top) || holds(&top));
        if is_named && is_scratch && !is_ours { Zone::Temporary } else { Zone::Outside }
    }

    /// Whether the absolute `path` is in a temporary directory, and is no part of the repository or the home folder.
    pub(crate) fn is_temporary(&self, path: &Path) -> bool {
        self.zone(&Location { anchor: Anchor::Root, path: slashed(path) }) == Zone::Temporary
    }

    /// The absolute path of `location`, if the line decides where it starts. It may be a glob.
    pub(crate) fn absolute(&self, location: &Location) -> Option<PathBuf> {
        let cwd = self.cwd.as_deref().or(self.root.as_deref())?;
        let base = match location.anchor {
            Anchor::Start => cwd,
            Anchor::Tree => worktrees::top_of(cwd)?,
            Anchor::Home => self.home.as_deref()?,
            Anchor::Root => Path::new("/"),
            Anchor::Unknown => return None,
        };
        Some(base.join(location.path.trim_start_matches('/')))
    }

    /// Whether the folder is temporary, and no link to one that is not.
    pub(super) fn is_scratch_folder(&self, location: &Location) -> bool {
        let behind_links = || {
            let path = self.resolve(location).filter(|_| self.root.is_some())?;
            let real = Path::new("/").join(path.join("/")).canonicalize().ok()?;
            Some(Location { anchor: Anchor::Root, path: real.to_str()?.to_owned() })
        };
        self.zone(location) == Zone::Temporary
            && behind_links().is_none_or(|real| self.zone(&real) == Zone::Temporary)
    }

    /// The ways to write a path: from the tree's root, from `~`, and from `/`.
    pub(super) fn spellings(&self, location: &Location) -> Vec<String> {
        let Some(path) = self.resolve(location) else { return Vec::new() };
        let bases = [("", self.tree()), ("~/", self.home()), ("/", Vec::new())];
        let spellings = bases.iter().filter_map(|(prefix, base)| {
            Some(format!("{prefix}{}", path.strip_prefix(&**base)?.join("/")))
        });
        let spellings = spellings.filter(|spelling| !spelling.contains('\0'));
        spellings
            .map(|spelling| if spelling.is_empty() { ".".to_owned() } else { spelling })
            .collect()
    }

    /// The top folder of each worktree of the repository.
    pub(crate) fn worktrees(&self) -> &[PathBuf] {
        self.worktrees.get_or_init(|| {
            let Some(root) = &self.root else { return Vec::new() };
            let top = |folder: PathBuf| worktrees::top_of(&folder).map(Path::to_owned);
            [root.clone()].into_iter().chain(worktrees::others(root)).filter_map(top).collect()
        })
    }

    fn resolve<'a>(&'a self, location: &'a Location) -> Option<Components<'a>> {
        let base = match location.anchor {
            Anchor::Start => self.cwd(),
            Anchor::Tree => self.tree(),
            Anchor::Home => self.home(),
            Anchor::Root => Vec::new(),
            Anchor::Unknown => return None,
        };
        Some(followed(base, Path::new(&location.path)))
    }

    fn tree(&self) -> Components<'_> {
        let root = self.root.as_ref().or(self.cwd.as_ref()).filter(|root| root.has_root());
        root.map_or_else(|| UNNAMED_TREE.to_vec(), |root| followed(Vec::new(), root))
    }

    fn cwd(&self) -> Components<'_> {
        match &self.cwd {
            Some(cwd) if cwd.has_root() => followed(Vec::new(), cwd),
            Some(cwd) => followed(self.tree(), cwd),
            None => self.tree(),
        }
    }

    fn home(&self) -> Components<'_> {
        let home = self.home.as_ref().filter(|home| home.has_root());
        home.map_or_else(|| UNNAMED_HOME.to_vec(), |home| followed(Vec::new(), home))
    }
}

fn followed<'a>(mut base: Components<'a>, path: &'a Path) -> Components<'a> {
    for component in path.components() {
        match component {
            Component::Normal(name) => base.push(name.to_str().unwrap_or("\0")),
            Component::ParentDir => _ = base.pop(),
            Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
        }
    }
    base
}

/// On macOS `/tmp` and `/var` are links into `/private`, and a line may use either spelling.
fn unaliased(mut path: Components<'_>) -> Components<'_> {
    if let ["private", "tmp" | "var", ..] = path[..] {
        path.remove(0);
    }
    path
}

fn zone_inside(path: &[&str]) -> Zone {
    if path.iter().all(|name| matches_everything(name)) {
        Zone::WholeTree
    } else if path.iter().any(|name| name.starts_with(".g") && glob(name, ".git")) {
        Zone::Repository
    } else {
        Zone::Inside
    }
}

/// Whether a shell pattern names nothing in particular: `*`, `.*`, `.[!.]*`, `!(keep)`.
fn matches_everything(name: &str) -> bool {
    name.starts_with("!(") || name.contains('*') && name.chars().all(|it| "*?.[]!^".contains(it))
}

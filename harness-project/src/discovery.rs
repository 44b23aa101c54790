//! Finds the project that governs a folder. Other tools have a `harness.toml` too, so the name is not enough.

use std::collections::BTreeSet;
use std::env;
use std::io::Read;
use std::path::{Path, PathBuf};

use harness_core::compile::is_root;
use harness_core::conflict;
use harness_core::document::{Node, parse_toml};
use harness_core::finding::Findings;
use harness_core::keyword::Keyword;
use harness_core::lock;
use harness_core::model::{Config, Kind};
use harness_core::parse::{config, files};
use harness_core::source::{self, SourceFile, read_lossy};
use harness_core::text::decode_utf8_lossy;

use crate::paths::real;
use crate::project::{compile_lock, nowhere};
use crate::user;

/// A project whose settings have been read, and whose guards have not.
pub struct Found {
    /// The folder with `harness.toml`, or else the one in which the session started.
    pub root: PathBuf,
    /// The root against which the user's own guards resolve paths. It is the project's root only if
    /// the project was generated and the session started in it.
    pub users_root: PathBuf,
    /// Where its primitives and lock file are: the root, or [`nowhere`].
    pub(crate) sources: PathBuf,
    /// Its settings.
    pub config: Config,
    /// The mistakes in its settings.
    pub findings: Findings,
    /// The lock file's text, if the project had to be compiled during discovery.
    pub(crate) compiled: Option<String>,
    /// Whether `harness.toml` has no key.
    is_blank: bool,
}

impl Found {
    /// Finds the project of a session. Outside any project, the user's install or the stock catalog applies.
    ///
    /// The launch folder comes first: the agent can `cd` anywhere, and chooses the payload's `cwd` itself.
    /// A generated project wins over a nearer one that was never generated. With a user-level
    /// install, a project that was never generated counts only if it compiles.
    pub fn for_session(
        launch: Option<PathBuf>,
        of_call: Option<PathBuf>,
        stock: &[SourceFile],
    ) -> Found {
        let starts =
            Vec::from_iter([launch, env::current_dir().ok(), of_call].into_iter().flatten());
        let first = starts.first().cloned().unwrap_or_default();
        let mut drafts: Vec<Found> = Vec::new();
        // Packs are skipped: their rules are for their dependents, and the enclosing project applies.
        for found in starts.iter().flat_map(|it| candidates(it)).filter(|it| !it.config.is_pack) {
            if drafts.iter().any(|draft| draft.root == found.root) {
                continue;
            }
            if found.was_generated(stock) {
                let is_around =
                    first.starts_with(&found.root) || real(&first).starts_with(&found.root);
                return if is_around { found } else { Found { users_root: first, ..found } };
            }
            drafts.push(found);
        }
        // With no user-level install, the hook can only have been registered by hand for this project.
        if !drafts.is_empty() && !user::folder().is_ok_and(|it| it.join(lock::FILE).exists()) {
            return drafts.swap_remove(0);
        }
        let has_content = |it: &Found| {
            !it.is_blank
                || Kind::words().any(|kind| it.root.join(files::FOLDER).join(kind).is_dir())
        };
        let draft = drafts.into_iter().filter(has_content).find_map(|it| it.compiled(stock));
        Found { users_root: first.clone(), ..draft.unwrap_or_else(|| Found::outside(first)) }
    }

    /// No project, in a session that started at `root`.
    pub(crate) fn outside(root: PathBuf) -> Found {
        Found {
            users_root: root.clone(),
            root,
            sources: nowhere(),
            config: Config::default(),
            findings: Findings::default(),
            compiled: None,
            is_blank: true,
        }
    }

    pub(crate) fn at(root: PathBuf) -> Found {
        let mut findings = Findings::default();
        let written = config::load(&root, Config::FILE)
            .or_else(|mistake| before_the_merge(&root).map(Some).ok_or(mistake));
        let written = findings.take(written).flatten();
        let is_blank = written.iter().flat_map(Node::entries).all(<[_]>::is_empty);
        let config =
            written.map(|written| config::read_config(&written, &mut findings)).unwrap_or_default();
        Found { sources: root.clone(), config, findings, is_blank, ..Found::outside(root) }
    }

    /// Whether `harness` has generated here. The lock file may since have been damaged or deleted.
    pub(crate) fn was_generated(&self, stock: &[SourceFile]) -> bool {
        let lock = self.root.join(lock::FILE);
        (!self.findings.has_errors() && lock.exists())
            || has_our_header(&lock)
            || registers_the_hook(&self.root.join(&self.config.out), stock)
    }

    /// Compiles the project; `None` if it has an error.
    fn compiled(self, stock: &[SourceFile]) -> Option<Found> {
        if self.findings.has_errors() {
            return None;
        }
        Some(Found { compiled: Some(compile_lock(&self.root, stock).ok()?), ..self })
    }
}

/// The nearest project at or above `folder` that was generated or that compiles.
pub fn nearest_root(folder: &Path, stock: &[SourceFile]) -> Option<PathBuf> {
    candidates(folder).find_map(|found| match found.was_generated(stock) {
        true => Some(found.root),
        false => found.compiled(stock).map(|found| found.root),
    })
}

/// Whether `harness` has generated from the `harness.toml` in `folder`.
pub fn was_generated(folder: &Path, stock: &[SourceFile]) -> bool {
    Found::at(folder.to_owned()).was_generated(stock)
}

/// Whether `folder` holds the user's own configuration, which has a `harness.toml` but is not a project.
pub fn is_the_users(folder: &Path) -> bool {
    folder.ends_with("harness") && user::sources().is_some_and(|own| real(&own) == real(folder))
}

fn candidates(start: &Path) -> impl Iterator<Item = Found> {
    let roots = start.ancestors().filter(|folder| is_root(folder) && !is_the_users(folder));
    roots.map(|root| Found::at(root.to_owned()))
}

/// Our side of a `harness.toml` with a merge conflict, which holds until the conflict is resolved.
fn before_the_merge(root: &Path) -> Option<Node> {
    let [ours, _] = conflict::sides(&read_lossy(&root.join(Config::FILE))?)?;
    parse_toml(Config::FILE, &ours).ok()
}

fn has_our_header(lock: &Path) -> bool {
    let mut start = Vec::new();
    source::open(lock).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok()
        && decode_utf8_lossy(&start).contains("\"harness-lock\"")
}

/// Whether a file that some runtime's templates write under `out` calls our hook.
fn registers_the_hook(out: &Path, stock: &[SourceFile]) -> bool {
    // The registrations in the home folder are the user's install.
    if env::home_dir().is_some_and(|home| real(&home) == real(out)) {
        return false;
    }
    let manifests = stock.iter().filter(|file| file.path.ends_with("/runtime.toml"));
    let manifests = Vec::from_iter(
        manifests.filter_map(|file| parse_toml(&file.path, &file.text(&file.path).ok()?).ok()),
    );
    let outputs = manifests.iter().filter_map(|it| it.get("output")).flat_map(Node::one_or_many);
    let paths = BTreeSet::from_iter(outputs.filter_map(|it| it.get("path")?.string().ok()));
    let settings = paths.into_iter().filter(|path| !path.contains('{') && !path.contains(".md"));
    settings.filter_map(|path| read_lossy(&out.join(path))).any(|it| it.contains("harness hook"))
}

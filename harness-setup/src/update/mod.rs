//! `harness update`: fetches the repositories that `include` names, and pins them.
//!
//! Making an [`Update`] only fetches and compares. [`Update::commit`] alone writes, and only `harness.pins`.

mod changes;
mod notable;
mod repository;
mod tree;

use std::fmt;
use std::path::PathBuf;

use harness_core::compile::{Request, UserRequest, compile_user_with, compile_with};
use harness_core::document::Node;
use harness_core::finding::{Finding, Findings, Lint, suggest};
use harness_core::install::WriteError;
use harness_core::model::{Config, GitInclude, GitSource, Reference};
use harness_core::parse::config;
use harness_core::pin::{self, Pin, Pins};
use harness_core::secret::{mask, mask_urls};
use harness_core::source::{LARGEST_FILE, SourceFile};

pub use self::changes::Difference;
pub use self::notable::Notable;
use self::repository::Repository;

/// Whose includes to update.
#[derive(Debug)]
pub enum Owner {
    /// The project at this root.
    Project(PathBuf),
    /// The user, whose own sources are in this folder.
    User(PathBuf),
}

/// A configuration's git includes, and their pins as they stand.
#[derive(Debug)]
pub struct Includes {
    /// Whose they are.
    pub owner: Owner,
    written: Option<Node>,
    entries: Vec<GitInclude>,
    pins: Pins,
}

/// What an update would do.
#[derive(Debug)]
pub struct Update {
    before: Includes,
    /// The pins afterwards, by source.
    pins: Vec<Pin>,
    /// What becomes of each include that was fetched.
    pub fetched: Vec<Fetched>,
    /// The pins that `include` no longer names.
    pub dropped: Vec<GitSource>,
}

/// One include, after its fetch.
#[derive(Debug)]
pub struct Fetched {
    /// What it asks for.
    pub source: GitSource,
    /// The start of the commit that was pinned.
    pub from: Option<String>,
    /// The start of the commit that will be; `None` if the pin stays.
    pub to: Option<String>,
    /// The primitives that differ.
    pub differences: Vec<Difference>,
    /// What the new commit can run, and the old one could not.
    pub notable: Vec<Notable>,
}

/// Why a source could not be pinned.
#[derive(Debug)]
pub struct Error {
    message: String,
    help: String,
}

impl Owner {
    /// The folder with their `harness.toml`.
    pub fn folder(&self) -> &PathBuf {
        let (Owner::Project(folder) | Owner::User(folder)) = self;
        folder
    }
}

impl Includes {
    /// Fails on any mistake in `harness.toml`, since an entry that was left out would lose its pin.
    pub fn read(owner: Owner) -> Result<Includes, Findings> {
        let shown_as = match &owner {
            Owner::Project(_) => Config::FILE.to_owned(),
            Owner::User(folder) => folder.join(Config::FILE).display().to_string(),
        };
        let written = config::load(owner.folder(), &shown_as)?;
        let mut findings = Findings::default();
        let config = written.as_ref().map(|it| config::read_config(it, &mut findings));
        findings.settle(Lint::default_level);
        if findings.has_errors() {
            return Err(findings);
        }
        let pins = match &owner {
            Owner::Project(root) => Pins::of_project(root)?,
            Owner::User(folder) => Pins::of_user(folder)?,
        };
        Ok(Includes { owner, written, entries: config.unwrap_or_default().git_includes, pins })
    }

    /// Whether there is nothing to fetch, and no pin to drop.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && !self.owner.folder().join(pin::FILE).exists()
    }

    /// The finding for pins that somebody has edited. A merge conflict is no edit: an update resolves it.
    pub fn edit(&self) -> Option<&Finding> {
        self.pins.fault.as_ref().filter(|_| !self.pins.has_conflict)
    }

    /// Fetches the repositories with these `names`, or all of them, and any that has no pin.
    pub fn fetch(self, names: &[String], may_move_tags: bool) -> Result<Update, Error> {
        let known = || self.entries.iter().map(|include| include.source.name());
        if let Some(name) = names.iter().find(|name| known().all(|it| it != *name)) {
            return Err(Error::new(
                format!("no include is named `{name}`"),
                suggest(name, known()),
            ));
        }
        let is_unused = |pin: &&Pin| self.entries.iter().all(|it| it.source != pin.source);
        let mut unused = Vec::from_iter(self.pins.intact.iter().filter(is_unused));
        let (mut pins, mut fetched) = (Vec::new(), Vec::new());
        for include in &self.entries {
            let source = &include.source;
            let pinned = self.pins.get(source);
            let is_named = names.is_empty() || names.iter().any(|name| name == source.name());
            if let Some(pin) = pinned.filter(|_| !is_named) {
                pins.push(pin.clone());
                continue;
            }
            let latest =
                self.download(include, may_move_tags).map_err(|error| error.about(source))?;
            // After a change of branch or tag, the pin of the old one is what the user knows.
            let earlier = pinned.or_else(|| {
                let is_same =
                    |it: &&Pin| it.source.url == source.url && it.source.path == source.path;
                Some(unused.remove(unused.iter().position(is_same)?))
            });
            // A branch's commit that changes none of these files leaves the pin alone.
            let kept = pinned.filter(|pin| {
                pin.has_files_of(&latest) && (pin.commit == latest.commit || !is_tag(source))
            });
            fetched.push(Fetched {
                source: source.clone(),
                from: earlier.map(|pin| pin.short_commit().to_owned()),
                to: kept.is_none().then(|| latest.short_commit().to_owned()),
                differences: changes::between(earlier, &latest),
                notable: notable::new_in(&latest, earlier),
            });
            pins.push(kept.cloned().unwrap_or(latest));
        }
        pins.sort_by(|left, right| left.source.cmp(&right.source));
        if pin::draft(&pins).bytes.len() as u64 > LARGEST_FILE {
            let message =
                format!("`{}` would be larger than {} MiB", pin::FILE, LARGEST_FILE >> 20);
            return Err(Error::new(message, "move data out of the sources' skills"));
        }
        let dropped = unused.iter().map(|pin| pin.source.clone()).collect();
        Ok(Update { before: self, pins, fetched, dropped })
    }

    fn download(&self, include: &GitInclude, may_move_tags: bool) -> Result<Pin, Error> {
        let source = include.source.clone();
        let (repository, commit) = Repository::fetch(include, self.owner.folder())?;
        let earlier = self.pins.intact.iter().chain(&self.pins.broken);
        let earlier = Vec::from_iter(earlier.filter(|pin| pin.source == source));
        let has_moved = is_tag(&source) && earlier.iter().all(|pin| pin.commit != commit);
        if let Some(pinned) = earlier.first().filter(|_| has_moved && !may_move_tags) {
            return Err(Error::new(
                format!("the tag has moved from {} to {commit}", pinned.commit),
                "ask the source's owners why; `harness update --check --force` shows what differs, \
                 and `harness update --force` accepts it",
            ));
        }
        let files = tree::read(&repository, &commit, &source.path)?;
        Ok(Pin { source, commit, files })
    }

    /// What a build would find, with `drafts` in place of the files on disk.
    fn findings(&self, stock: &[SourceFile], drafts: &[SourceFile]) -> Findings {
        match (&self.owner, &self.written) {
            (Owner::Project(root), _) => {
                let compiled =
                    compile_with(Request { root, stock, packs: None, plan: None }, drafts);
                compiled.map_or_else(Findings::from, |compilation| compilation.findings)
            }
            (Owner::User(folder), Some(written)) => {
                let home = &std::env::home_dir().unwrap_or_default();
                compile_user_with(&UserRequest { folder, written, home, stock }, drafts).findings
            }
            (Owner::User(_), None) => Findings::default(),
        }
    }
}

impl Update {
    /// Whether `harness.pins` would stay as it is.
    pub fn is_current(&self) -> bool {
        self.before.pins.fault.is_none()
            && self.dropped.is_empty()
            && self.fetched.iter().all(|it| it.to.is_none())
    }

    /// The findings that the new pins bring. One that is there already does not count, since its
    /// repair may need the pins.
    pub fn new_findings(&self, stock: &[SourceFile]) -> Findings {
        let known = self.before.findings(stock, &[]);
        let is_known = |new: &Finding| {
            known.iter().any(|it| it.span.path == new.span.path && it.message == new.message)
        };
        let mut findings = Findings::default();
        let after = self.before.findings(stock, &[pin::draft(&self.pins)]);
        after.iter().filter(|it| !is_known(it)).for_each(|it| findings.push(it.clone()));
        findings
    }

    /// Writes the pins, in one step.
    pub fn commit(&self) -> Result<(), WriteError> {
        pin::store(&self.pins, false).apply(self.before.owner.folder())
    }
}

fn is_tag(source: &GitSource) -> bool {
    matches!(source.reference, Some(Reference::Tag(_)))
}

impl Error {
    /// The message may quote git, and so a URL that the user's settings gave a token.
    fn new(message: impl AsRef<str>, help: impl Into<String>) -> Error {
        Error { message: mask(&mask_urls(message.as_ref())).into_owned(), help: help.into() }
    }

    fn about(self, source: &GitSource) -> Error {
        Error::new(format!("cannot pin {source}: {}", self.message), self.help)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}; nothing was changed; help: {}", self.message, self.help)
    }
}

impl std::error::Error for Error {}

//! `harness.pins`: a copy of each git repository that `include` names, at one commit.
//!
//! `harness update` writes it, and every build reads it in place of the network. The copies share one
//! file, so that they change in one step, and no formatter, linter, ignore pattern or git attribute
//! takes a file of the source's for the project's own.

mod format;

use std::path::Path;

use crate::finding::{Finding, Findings, Lint, Span};
use crate::install::{Action, Change};
use crate::model::{Declaration, GitInclude, GitSource, Origin};
use crate::parse::include::declare_included;
use crate::render::Templates;
use crate::source::{SourceFile, leads_inside};
use crate::text::hex;

/// The name of the file, which lies beside `harness.toml`.
pub const FILE: &str = "harness.pins";
/// The digits of a hash that messages show.
const SHORT_HASH: usize = 12;

/// The files of one source at one commit.
#[derive(Debug, Clone)]
pub struct Pin {
    /// What `include` asked for.
    pub source: GitSource,
    /// The commit's whole hash.
    pub commit: String,
    /// Its primitives and templates, by their paths in the source's folder.
    pub files: Vec<SourceFile>,
}

/// What the file holds.
#[derive(Debug, Default)]
pub struct Pins {
    /// The pins that match their digests.
    pub intact: Vec<Pin>,
    /// Those that do not. Only their source and commit mean anything.
    pub broken: Vec<Pin>,
    /// What is wrong with the file.
    pub fault: Option<Finding>,
    /// Whether the fault is an unresolved merge, and not an edit.
    pub has_conflict: bool,
}

impl Pins {
    /// Reads the user's file in `folder`. A missing file holds no pin.
    pub fn of_user(folder: &Path) -> Result<Pins, Finding> {
        Pins::parse(SourceFile::read(folder, FILE)?.as_ref())
    }

    /// Reads a project's file, which must not be a link that leads out of it.
    pub fn of_project(root: &Path) -> Result<Pins, Finding> {
        let path = root.join(FILE);
        if path.is_symlink() && !leads_inside(root, &path) {
            let message = format!("`{FILE}` is a link that leads out of the project");
            let help = "delete it, and run `harness update`";
            return Err(Finding::new(Lint::UnreadableFile, &Span::unquoted(FILE), message, help));
        }
        Pins::of_user(root)
    }

    /// Fails only on a later release's format. Any other damage is its [`fault`](Pins::fault).
    pub(crate) fn parse(file: Option<&SourceFile>) -> Result<Pins, Finding> {
        file.map_or_else(|| Ok(Pins::default()), |file| format::read(&file.bytes))
    }

    /// The intact pin of `source`.
    pub fn get(&self, source: &GitSource) -> Option<&Pin> {
        self.intact.iter().find(|pin| pin.source == *source)
    }

    /// The change that drops the pins which `includes` no longer name, if there are any.
    pub(crate) fn prune(mut self, includes: &[GitInclude]) -> Option<Change> {
        let count = self.intact.len();
        self.intact.retain(|pin| includes.iter().any(|include| include.source == pin.source));
        (self.fault.is_none() && self.intact.len() < count).then(|| store(&self.intact, false))
    }
}

/// The change that leaves the file with these pins alone, or removes it if there are none.
pub fn store(pins: &[Pin], is_new: bool) -> Change {
    let action =
        if pins.is_empty() { Action::Remove } else { Action::write(draft(pins).bytes, is_new) };
    Change { path: FILE.to_owned(), action }
}

/// The file as it would be with these pins, for a trial compilation.
pub fn draft(pins: &[Pin]) -> SourceFile {
    let bytes = format::write(pins).into_bytes().into();
    SourceFile { path: FILE.into(), bytes, is_executable: false }
}

impl Pin {
    /// The start of the commit's hash.
    pub fn short_commit(&self) -> &str {
        self.commit.get(..SHORT_HASH).unwrap_or(&self.commit)
    }

    /// Whether `other` has the same files, at whichever commit.
    pub fn has_files_of(&self, other: &Pin) -> bool {
        self.fields_of_files().eq(other.fields_of_files())
    }

    /// Its primitives.
    pub fn declarations(&self, findings: &mut Findings) -> Vec<Declaration> {
        let files = self.files.iter().filter(|file| !is_template(file)).cloned().collect();
        let source = format!("{}, at {}", self.source, self.short_commit()).into();
        let origin = |folder| Origin::Pinned { folder, source };
        declare_included(&self.source.folder(), files, origin, findings)
    }

    /// The files of the runtimes that it adds.
    pub fn templates(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().filter(|file| is_template(file))
    }

    /// The SHA-256 of all that it holds.
    fn digest(&self) -> String {
        let (source, mut hash) = (self.source.to_string(), hmac_sha256::Hash::new());
        let heading = [source.as_bytes(), self.commit.as_bytes()];
        for field in heading.into_iter().chain(self.fields_of_files()) {
            hash.update((field.len() as u64).to_be_bytes());
            hash.update(field);
        }
        hex(&hash.finalize())
    }

    fn fields_of_files(&self) -> impl Iterator<Item = &[u8]> {
        self.files.iter().flat_map(|file| {
            let mode: &[u8] = if file.is_executable { b"755" } else { b"644" };
            [file.path.as_bytes(), mode, &*file.bytes]
        })
    }
}

fn is_template(file: &SourceFile) -> bool {
    file.path.starts_with(Templates::FOLDER)
}

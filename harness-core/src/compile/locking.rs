//! Reads what earlier runs recorded, and plans the change to the lock file.

use std::path::Path;

use crate::finding::{Finding, Findings, Lint, Span};
use crate::gist::sections;
use crate::install::{Action, Change, Plan};
use crate::lock::{self, Lock, Owned};
use crate::model::Catalog;
use crate::source::{LARGEST_FILE, SourceFile, content_digest};
use crate::text::decode_lossy;

/// The lock file on disk, and the record of any run that was cut short.
#[derive(Default)]
pub(super) struct Previous {
    pub(super) lock: Lock,
    file: Option<SourceFile>,
    unfinished: Option<SourceFile>,
}

impl Previous {
    pub(super) fn read(root: &Path) -> Result<Previous, Finding> {
        let read = |path: &'static str| {
            if root.join(path).is_symlink() {
                let message = "the lock file is a link";
                return Err(Finding::new(
                    Lint::UnreadableFile,
                    &Span::file(path),
                    message,
                    "delete it",
                ));
            }
            SourceFile::read(root, path)
        };
        let (file, unfinished) = (read(lock::FILE)?, read(lock::UNFINISHED)?);
        let mut lock = Lock::default();
        file.iter().chain(&unfinished).try_for_each(|file| lock.absorb(file))?;
        Ok(Previous { lock, file, unfinished })
    }

    /// Ends `plan` by making `next` the lock file. `has_same_files` says that it records the same bytes.
    pub(super) fn replace(&self, plan: &mut Plan, next: &str, has_same_files: bool) {
        if !plan.changes.is_empty() {
            let earlier = self.unfinished.as_ref().map(|it| decode_lossy(&it.bytes));
            let text = lock::unfinished_text(&earlier.unwrap_or_default(), next);
            let action = Action::write(text, self.unfinished.is_none());
            plan.announcement = Some(Change { path: lock::UNFINISHED.to_owned(), action });
        }
        let live = self.file.as_ref().map(|file| &*file.bytes);
        if !live.is_some_and(|live| is_current(live, next.as_bytes())) {
            // A primitive can change in ways that reach no file, and no formatter does that.
            plan.is_cosmetic &= !has_same_files
                && live.is_some_and(|live| lock::have_one_gist(&decode_lossy(live), next));
            let action = Action::write(next, live.is_none());
            plan.changes.push(Change { path: lock::FILE.to_owned(), action });
        }
        plan.is_cosmetic &= self.unfinished.is_none();
        plan.changes.extend(self.unfinished.iter().map(removal));
    }

    /// The changes that remove the lock file, and the record beside it.
    pub(super) fn removals(&self) -> impl Iterator<Item = Change> {
        self.unfinished.iter().chain(&self.file).map(removal)
    }
}

fn removal(file: &SourceFile) -> Change {
    Change { path: file.path.to_string(), action: Action::Remove }
}

/// Names the rule of each section that starts at a heading of the rule's own text.
pub(super) fn name_sections(owned: &mut Owned, catalog: &Catalog) {
    let has_heading = |text: &str| text.starts_with('#') || text.contains("\n#");
    for rule in catalog.rules.iter().filter(|rule| has_heading(rule.text.text())) {
        for section in sections(rule.text.text()) {
            if let Some(part) = owned.sections.get_mut(&content_digest(section.as_bytes())) {
                rule.id().clone_into(&mut part.of);
            }
        }
    }
}

/// Whether the lock file on disk needs no rewrite. Other line endings are fine, as long as the hook
/// can still read the file.
fn is_current(live: &[u8], wanted: &[u8]) -> bool {
    live == wanted
        || (content_digest(live) == content_digest(wanted)
            && lock::read_enforcement(live, |_| false).is_ok())
}

/// Reports a lock file that would be too large for the hook and the next build to read.
pub(super) fn check_size(lock: &str, findings: &mut Findings) {
    if lock.len() as u64 > LARGEST_FILE {
        let message = format!("this would be larger than {} MiB", LARGEST_FILE >> 20);
        let help = "shorten the longest rules and detectors, or the files that packs bring";
        findings.report(Lint::InvalidValue, &Span::file(lock::FILE), message, help);
    }
}

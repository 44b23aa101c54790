//! Decides which files may be sources, so that nothing private reaches a committed file.

use std::path::{Path, PathBuf};

use super::{Ignores, SourceFile, folder, leads_inside};
use crate::finding::{Finding, Findings, Lint, Span};

/// A folder that holds `primitives/` and `templates/`.
pub(crate) struct Sources {
    pub(crate) root: PathBuf,
    /// Whether the output is committed, so that links must stay inside.
    pub(crate) is_project: bool,
    ignores: Option<Ignores>,
}

impl Sources {
    /// A project's, whose output is committed. Ignored files are left out, and links must stay inside.
    pub(crate) fn of_project(root: &Path) -> Sources {
        // A packaged crate has no git index, and Cargo has already left out the ignored files.
        let is_packaged = root.join("Cargo.toml.orig").exists();
        let ignores = (!is_packaged).then(|| Ignores::within_project(root));
        Sources { root: root.to_owned(), is_project: true, ignores }
    }

    /// Every file, wherever its links lead: a user's own sources often lie in their dotfiles.
    pub(crate) fn unrestricted(root: &Path) -> Sources {
        Sources { root: root.to_owned(), is_project: false, ignores: None }
    }

    /// The sources of an included folder, with the same restrictions as these.
    pub(crate) fn included(&self, root: &Path) -> Sources {
        if self.is_project { Sources::of_project(root) } else { Sources::unrestricted(root) }
    }

    /// Every source under `folder`, by path. A missing folder is empty.
    pub(crate) fn read_folder(&self, folder: &str, findings: &mut Findings) -> Vec<SourceFile> {
        folder::read(self, folder, findings)
    }

    /// Whether there is a file at `path` that every clone would have.
    pub(crate) fn has(&self, path: &str) -> bool {
        self.root.join(path).is_file() && !self.ignores(Path::new(path), false)
    }

    /// `real` is the path from the root, through no link.
    pub(super) fn ignores(&self, real: &Path, is_folder: bool) -> bool {
        self.ignores.as_ref().is_some_and(|ignores| ignores.ignores(real, is_folder))
    }

    /// Where the link at `path` leads, from the root. A link that leads nowhere is left to its reader.
    pub(crate) fn follow(&self, path: &str) -> Result<PathBuf, Finding> {
        let link = self.root.join(path);
        let (true, Ok(root), Ok(target)) =
            (self.is_project, self.root.canonicalize(), link.canonicalize())
        else {
            return Ok(path.into());
        };
        let refusal = |place: &str, help: &str| {
            let message = format!("`{path}` is a link that leads {place}");
            Finding::new(Lint::UnreadableFile, &Span::unquoted(path), message, help)
        };
        match target.strip_prefix(&root).ok().filter(|_| leads_inside(&root, &link)) {
            None => Err(refusal(
                "out of the project",
                "replace it with a copy, or share the primitives through `include`",
            )),
            Some(real) if self.ignores(real, target.is_dir()) => Err(refusal(
                "to something that git ignores",
                "have git ignore the link too, or commit what it leads to",
            )),
            Some(real) => Ok(real.to_owned()),
        }
    }
}

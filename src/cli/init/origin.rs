//! Where `harness` comes from. The public registry's `harness` is somebody else's, so it is always git or a path.

use std::path::Path;
use std::{env, fs};

use toml_edit::{DocumentMut, InlineTable};

use super::Flags;

pub(super) enum Origin {
    Git(String),
    Path(String),
}

impl Origin {
    /// What the flags say, or else where this binary was installed or built from.
    pub(super) fn of(flags: &Flags) -> Option<Origin> {
        let named =
            flags.git.clone().map(Origin::Git).or_else(|| flags.path.clone().map(Origin::Path));
        let checkout = || {
            Path::new(crate::CHECKOUT)
                .join("Cargo.toml")
                .is_file()
                .then(|| Origin::Path(crate::CHECKOUT.to_owned()))
        };
        named.or_else(|| installed_from_git().map(Origin::Git)).or_else(checkout)
    }

    pub(super) fn dependency(&self) -> InlineTable {
        let (key, value) = match self {
            Origin::Git(url) => ("git", url),
            Origin::Path(path) => ("path", path),
        };
        let mut dependency = InlineTable::from_iter([(key, value)]);
        dependency.insert("default-features", false.into());
        dependency
    }

    /// The install command, if it would work for a teammate too.
    pub(super) fn shareable_install(&self) -> Option<String> {
        let Origin::Git(url) = self else { return None };
        harness_core::compile::install_from_git(url, None)
    }
}

/// `cargo install` keeps a record beside `bin/`, with keys such as `harness 0.1.0 (git+<url>#<commit>)`.
fn installed_from_git() -> Option<String> {
    let record = env::current_exe().ok()?.parent()?.with_file_name(".crates.toml");
    let record: DocumentMut = fs::read_to_string(record).ok()?.parse().ok()?;
    let (key, _) =
        record.get("v1")?.as_table()?.iter().find(|(key, _)| key.starts_with("harness "))?;
    key.split_once("(git+")?.1.split(['?', '#', ')']).next().map(str::to_owned)
}

//! Where `harness` comes from. The public registry's `harness` is somebody else's, so it is always git or a path.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use harness_core::compile::install_from_git;
use toml_edit::{DocumentMut, InlineTable, Value};

pub(super) enum Origin {
    /// A `pin` is a key of a dependency and its value, such as `tag` and `v1`.
    Git {
        url: String,
        pin: Option<(String, String)>,
    },
    Path(String),
}

impl Origin {
    /// Where this binary was installed or built from, if a crate can depend on that.
    pub(super) fn of_this_binary() -> Option<Origin> {
        let has = |file| Path::new(crate::CHECKOUT).join(file).is_file();
        // An unpacked package would take `harness-core` from the public registry.
        let is_checkout = has("Cargo.toml") && !has("Cargo.toml.orig");
        installed_from_git()
            .or_else(|| is_checkout.then(|| Origin::Path(crate::CHECKOUT.to_owned())))
    }

    pub(super) fn dependency(&self) -> InlineTable {
        let mut dependency = match self {
            Origin::Git { url, pin } => {
                let pin = pin.iter().map(|(key, value)| (key.as_str(), value));
                InlineTable::from_iter([("git", url)].into_iter().chain(pin))
            }
            Origin::Path(path) => InlineTable::from_iter([("path", path)]),
        };
        dependency.insert("default-features", false.into());
        dependency
    }

    /// The install command, if there is one that would work for a teammate too.
    pub(super) fn shareable_install(&self) -> Option<String> {
        match self {
            Origin::Git { url, pin } => {
                install_from_git(url, pin.as_ref().map(|(key, value)| (&**key, &**value)))
            }
            Origin::Path(path) => install_from_git(&cloned_from(Path::new(path))?, None),
        }
    }
}

/// The end of a new `harness.toml`: the install command, or else the place for it.
pub(super) fn install_setting(origin: Option<&Origin>) -> String {
    let setting = match origin.and_then(Origin::shareable_install) {
        Some(command) => format!("[hook]\ninstall = {}", Value::from(command)),
        None => "# [hook]\n# install = \"cargo install --locked --git <url> harness\"".to_owned(),
    };
    format!("\n# What the hook tells a teammate who has no `harness` to run.\n{setting}\n")
}

/// `cargo install` keeps a record beside `bin/`, with keys such as `harness 0.1.0 (git+<url>?tag=v1#<commit>)`.
fn installed_from_git() -> Option<Origin> {
    let record = env::current_exe().ok()?.parent()?.with_file_name(".crates.toml");
    let record: DocumentMut = fs::read_to_string(record).ok()?.parse().ok()?;
    let (key, _) =
        record.get("v1")?.as_table()?.iter().find(|(key, _)| key.starts_with("harness "))?;
    let source = key.split_once("(git+")?.1.split(['#', ')']).next()?;
    let (url, query) = source.split_once('?').unwrap_or((source, ""));
    let pin = query.split_once('=').map(|(key, name)| (key.to_owned(), name.replace("%2F", "/")));
    Some(Origin::Git { url: url.to_owned(), pin })
}

/// The URL that `checkout` was cloned from, as Cargo spells it; `None` for a folder on this machine.
fn cloned_from(checkout: &Path) -> Option<String> {
    let mut git = Command::new("git");
    git.args(["config", "--file"]).arg(checkout.join(".git/config")).arg("remote.origin.url");
    let printed = String::from_utf8(git.output().ok()?.stdout).ok()?;
    let url = printed.trim();
    match url.strip_prefix("git@").and_then(|rest| rest.split_once(':')) {
        Some((host, path)) => Some(format!("ssh://git@{host}/{}", path.trim_start_matches('/'))),
        None => url.contains("://").then(|| url.to_owned()),
    }
}

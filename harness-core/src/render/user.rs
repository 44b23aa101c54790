//! What a runtime reads in the user's own folders: the `[user]` section of its `runtime.toml`.

use std::collections::BTreeMap;
use std::env;
use std::path::{self, Path, PathBuf};

use super::output::{Each, Output};
use super::runtime::{Feature, Runtime, keyed, string};
use crate::document::{Node, Table};
use crate::finding::Findings;

/// Starts an output's path that lies under the user's home folder, not the runtime's.
const FROM_HOME: &str = "~/";

/// A runtime's user-level install.
#[derive(Debug)]
pub struct UserLevel {
    /// The runtime's home folder, under the user's.
    home: String,
    /// The variable that moves it.
    variable: Option<String>,
    /// Where it lies in the folder that the variable names, if it is not that folder.
    under_variable: Option<String>,
    activation: Option<String>,
    lacks: BTreeMap<Feature, String>,
    outputs: Vec<Output>,
}

impl UserLevel {
    pub(super) fn read(runtime: &str, node: &Node, findings: &mut Findings) -> Option<UserLevel> {
        let keys = ["home", "variable", "under_variable", "activation", "lacks", "output"];
        let mut table = Table::open(node, &keys, findings);
        Some(UserLevel {
            variable: table.optional("variable", string),
            under_variable: table.optional("under_variable", string),
            activation: table.optional("activation", string),
            lacks: table.optional("lacks", keyed).unwrap_or_default(),
            outputs: Output::read_all(runtime, &mut table),
            home: table.required("home", string)?,
        })
    }

    /// The runtime's home folder on this machine, which may not exist.
    pub fn home(&self, user_home: &Path) -> PathBuf {
        // `path::absolute` rejects an empty value, which the runtimes also treat as unset.
        let named = self.variable.as_ref().and_then(env::var_os);
        match named.and_then(|folder| path::absolute(folder).ok()) {
            Some(folder) => self.under_variable.iter().fold(folder, |at, name| at.join(name)),
            None => join(user_home, &self.home),
        }
    }
}

impl Runtime {
    /// Puts the user-level outputs in place of the project's. [`locate`] says where each then lies.
    pub(crate) fn switch_to_user_level(&mut self, user_home: &Path) {
        let Some(user) = &mut self.user else { return };
        self.activation = user.activation.take();
        self.is_user_level = true;
        self.reads.clear();
        self.lacks.append(&mut user.lacks);
        self.outputs = std::mem::take(&mut user.outputs);
        for output in self.outputs.iter_mut().filter(|it| !it.path.starts_with(FROM_HOME)) {
            output.path = format!("{}/{}", self.name, output.path);
        }
        let (prefix, home) = (format!("{}/", self.name), user.home(user_home));
        self.adopt_other_names(|path| {
            path.strip_prefix(&prefix).is_some_and(|path| join(&home, path).is_file())
        });
    }

    /// Where it reads the always-loaded text.
    pub fn instructions_path(&self) -> Option<&str> {
        let output = self.outputs.iter().find(|output| output.each == Each::Instructions);
        output.map(|output| output.path.as_str())
    }
}

/// Where the output at `path`, of one of `runtimes` after [`Runtime::switch_to_user_level`], lies on this machine.
pub(crate) fn locate(path: &str, runtimes: &[Runtime], user_home: &Path) -> PathBuf {
    let (first, rest) = path.split_once('/').unwrap_or(("", path));
    let user = runtimes.iter().find(|it| it.name == first).and_then(|it| it.user.as_ref());
    join(&user.map_or_else(|| user_home.to_owned(), |user| user.home(user_home)), rest)
}

/// Joins a path that has forward slashes, with the platform's own.
fn join(folder: &Path, path: &str) -> PathBuf {
    path.split('/').fold(folder.to_owned(), |folder, name| folder.join(name))
}

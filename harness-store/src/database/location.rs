//! Where a project's database is.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use harness_project::state;
use harness_project::worktrees::identity;

use super::StoreError;

const VARIABLE: &str = "HARNESS_DATABASE_URL";
const FOLDER: &str = "databases";
const EXTENSION: &str = "sqlite";

/// Where a database is. Printing it never shows a URL, which may hold a password.
#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    /// An SQLite file.
    Sqlite(PathBuf),
    /// A PostgreSQL server's URL.
    Postgres(String),
}

impl Location {
    /// What `HARNESS_DATABASE_URL` names, or else the file that the project at `root` shares with its worktrees.
    pub fn of_project(root: Option<&Path>) -> Result<Location, StoreError> {
        let Some(url) = env::var_os(VARIABLE).filter(|url| !url.is_empty()) else {
            let name = root.map_or(Ok("no-project".to_owned()), state::databases::name_of)?;
            return Ok(Location::Sqlite(folder()?.join(name).with_extension(EXTENSION)));
        };
        Ok(match Location::parse(&url.to_string_lossy())? {
            // A hook and a terminal seldom have the same working folder.
            Location::Sqlite(path) => {
                Location::Sqlite(root.map(identity).unwrap_or_default().join(path))
            }
            server => server,
        })
    }

    /// Reads `postgres://…`, `sqlite:PATH` or a path.
    pub fn parse(url: &str) -> Result<Location, StoreError> {
        let url = url.trim();
        let path = match url.split_once(':') {
            Some(("postgres" | "postgresql", _)) => return Ok(Location::Postgres(url.to_owned())),
            Some(("sqlite", path)) => path.strip_prefix("//").unwrap_or(path),
            _ => url,
        };
        // What looks like a mistyped URL must not become the name of a file.
        let is_url = path.contains("://") || path.contains(':') && path.contains('@');
        if is_url || path.contains('=') || ["", ":memory:"].contains(&path) {
            let help = "write `postgres://user:password@host/database`, or an SQLite file's path";
            return Err(StoreError::unavailable(VARIABLE, "it names no database", help));
        }
        Ok(Location::Sqlite(path.into()))
    }

    /// Every default database of this user's.
    pub fn all_local() -> Vec<Location> {
        let entries = folder().into_iter().flat_map(fs::read_dir).flatten().flatten();
        let mut paths = Vec::from_iter(entries.map(|entry| entry.path()));
        paths.retain(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        paths.sort();
        paths.into_iter().map(Location::Sqlite).collect()
    }
}

fn folder() -> Result<PathBuf, StoreError> {
    Ok(state::folder()?.join(FOLDER))
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Location::Sqlite(path) => path.display().fmt(formatter),
            Location::Postgres(_) => write!(formatter, "the PostgreSQL database of {VARIABLE}"),
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

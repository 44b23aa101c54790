//! The real transcripts that the user has given the benchmark, if any.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::Result;
use crate::table::Table;

/// Names a folder with Claude Code and Codex transcripts, at any depth.
pub(crate) const VARIABLE: &str = "HARNESS_BENCH_SESSIONS";

pub(crate) struct Sessions {
    pub(crate) folder: PathBuf,
    /// Every `.jsonl` file under the folder, in the order of their names.
    pub(crate) paths: Vec<PathBuf>,
}

impl Sessions {
    /// `None` if there are none, which a row of `table` then says.
    pub(crate) fn given(table: &mut Table) -> Result<Option<Sessions>> {
        let Some(folder) = env::var_os(VARIABLE).map(PathBuf::from) else {
            table.row("Real sessions", None).result(format!("not measured; set `{VARIABLE}`"));
            return Ok(None);
        };
        let mut paths = find(&folder).map_err(|error| unreadable(&folder, &error))?;
        paths.sort();
        Ok(Some(Sessions { folder, paths }))
    }
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {error}", path.display())
}

fn find(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            paths.extend(find(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "jsonl") {
            paths.push(path);
        }
    }
    Ok(paths)
}

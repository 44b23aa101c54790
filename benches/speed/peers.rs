//! The programs that `harness` is measured against, at fixed versions and outside the checkout.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Result;
use crate::race::succeed;

/// Names a folder whose `node_modules` already holds the peers.
const VARIABLE: &str = "HARNESS_BENCH_PEERS";
const NODE: &str = "v22.";
const PACKAGES: &[(&str, &str)] = &[
    ("rulesync", "17.0.0"),
    ("@intellectronica/ruler", "0.3.44"),
    ("cc-safety-net", "2.4.5"),
    ("ccusage", "20.0.24"),
];

/// The folder of the peers' commands, after installing any that the cache lacks.
pub(crate) fn install() -> Result<PathBuf> {
    let node = succeed(Command::new("node").arg("--version")).unwrap_or_default();
    if !node.starts_with(NODE) {
        return Err("the peers are measured on Node 22; help: put it first on `PATH`".into());
    }
    let folder = match env::var_os(VARIABLE) {
        Some(folder) => PathBuf::from(folder),
        None => fill_cache()?,
    };
    match missing(&folder).first() {
        Some(package) => Err(format!(
            "{} lacks `{package}`; help: install it there, or unset `{VARIABLE}`",
            folder.display()
        )
        .into()),
        None => Ok(folder.canonicalize()?.join("node_modules/.bin")),
    }
}

fn fill_cache() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = cache.ok_or("there is no home folder; help: set `HOME`")?.join("harness-bench");
    let packages = missing(&folder);
    if !packages.is_empty() {
        eprintln!("installing {} into {}", packages.join(", "), folder.display());
        fs::create_dir_all(&folder)?;
        let flags = ["install", "--save-exact", "--ignore-scripts", "--no-audit", "--prefix"];
        succeed(Command::new("npm").args(flags).arg(&folder).args(packages))?;
    }
    Ok(folder)
}

fn missing(folder: &Path) -> Vec<String> {
    let installed = |name: &str| {
        let manifest = fs::read(folder.join("node_modules").join(name).join("package.json"));
        serde_json::from_slice::<serde_json::Value>(&manifest.ok()?).ok()
    };
    PACKAGES
        .iter()
        .filter(|(name, version)| installed(name).is_none_or(|found| found["version"] != *version))
        .map(|(name, version)| format!("{name}@{version}"))
        .collect()
}

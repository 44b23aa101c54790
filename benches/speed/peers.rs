//! The programs that `harness` is measured against, at fixed versions and outside the checkout.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Result;
use crate::race::succeed;

const NODE: &str = "v22.";
const PACKAGES: &[(&str, &str)] = &[
    ("rulesync", "17.0.0"),
    ("@intellectronica/ruler", "0.3.44"),
    ("cc-safety-net", "2.4.5"),
    ("ccusage", "20.0.24"),
    ("@modelcontextprotocol/server", "2.6.0"),
    ("zod", "4.6.7"),
];
const RULEPROBE: &str = "0.2.0";

pub(crate) fn node_modules() -> Result<PathBuf> {
    Ok(cache()?.join("node_modules"))
}

pub(crate) fn ruleprobe() -> Result<PathBuf> {
    Ok(cache()?.join("python/bin/ruleprobe"))
}

/// Installs those of npm's packages that the cache lacks.
pub(crate) fn install_packages() -> Result {
    let node = succeed(Command::new("node").arg("--version")).unwrap_or_default();
    if !node.starts_with(NODE) {
        return Err("the peers are measured on Node 22; help: put it first on `PATH`".into());
    }
    let (cache, packages) = (cache()?, missing(&node_modules()?));
    if !packages.is_empty() {
        eprintln!("installing {} into {}", packages.join(", "), cache.display());
        fs::create_dir_all(&cache)?;
        let flags = ["install", "--save-exact", "--ignore-scripts", "--no-audit", "--prefix"];
        succeed(Command::new("npm").args(flags).arg(&cache).args(packages))?;
    }
    Ok(())
}

pub(crate) fn install_ruleprobe() -> Result {
    let version = succeed(Command::new(ruleprobe()?).arg("--version")).unwrap_or_default();
    if !version.contains(RULEPROBE) {
        let (python, package) = (cache()?.join("python"), format!("ruleprobe=={RULEPROBE}"));
        eprintln!("installing {package} into {}", python.display());
        succeed(Command::new("python3").args(["-m", "venv"]).arg(&python))?;
        succeed(Command::new(python.join("bin/pip")).args(["install", &package]))?;
    }
    Ok(())
}

fn cache() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache.ok_or("there is no home folder; help: set `HOME`")?.join("harness-bench"))
}

fn missing(node_modules: &Path) -> Vec<String> {
    let installed = |name: &str| {
        let manifest = fs::read(node_modules.join(name).join("package.json"));
        serde_json::from_slice::<serde_json::Value>(&manifest.ok()?).ok()
    };
    PACKAGES
        .iter()
        .filter(|(name, version)| installed(name).is_none_or(|found| found["version"] != *version))
        .map(|(name, version)| format!("{name}@{version}"))
        .collect()
}

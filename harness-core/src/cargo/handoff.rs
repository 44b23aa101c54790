//! What a build script passes on: to the macros, to a pack's dependents, and to the hook.

use std::env;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Deferred, error, instruct};
use crate::compile::Compilation;
use crate::finding::{Finding, Findings, Lint, Span};
use crate::install::write_atomically;
use crate::lock::Pack;
use crate::model::{Catalog, Config};
use crate::parse::rust::{Manifest, Scan};
use crate::render::Templates;
use crate::source::Sources;
use crate::toolset::Toolset;

/// The file, in the crate's folder, that lists the folders where Cargo may put the binary, one a line.
///
/// Its modification time is that of the newest Rust source, or of a failed build. The hook treats
/// an older binary as out of date.
pub const BINARY_HINT: &str = "target/harness/binary-folder";

/// What the scan of one package saw, for its macros.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Scanned {
    package: String,
    /// The key of every annotated item; `None` if a file did not parse.
    pub keys: Option<Vec<String>>,
    /// The package's own library.
    pub library: Option<String>,
    /// The libraries of its packs, as this package names them.
    pub packs: Vec<String>,
    /// Every function in force, which its binary must hold.
    pub functions: Vec<String>,
    /// Its tools, skills and context sources.
    pub toolset: Toolset,
    /// The errors that its macros are to report.
    pub deferred: Vec<Deferred>,
}

impl Scanned {
    const VARIABLE: &'static str = "HARNESS_SCAN";

    /// What the macros of the project's crate need; `None` if it has no crate.
    pub fn of(compilation: &Compilation) -> Option<Scanned> {
        let Compilation { catalog, config, scan, packs, findings, .. } = compilation;
        let manifest = compilation.manifest.as_ref()?;
        let named =
            |pack: &Pack| manifest.renamed(&pack.name).unwrap_or_else(|| pack.library.clone());
        Some(Scanned {
            packs: packs.iter().map(named).collect(),
            functions: functions(catalog),
            toolset: Toolset::of(catalog, config),
            ..Scanned::of_source(manifest, scan, findings)
        })
    }

    /// What the macros need to report `findings`, where nothing but the crate's source could be read.
    pub(super) fn of_source(manifest: &Manifest, scan: &Scan, findings: &Findings) -> Scanned {
        let keys = scan.declarations.iter().map(|declaration| declaration.key.to_string());
        let errors = findings.iter().filter(|it| it.is_error() && !scan.reports_itself(it));
        Scanned {
            package: manifest.package.clone(),
            keys: (!scan.is_partial).then(|| keys.collect()),
            library: manifest.library.as_ref().map(|library| library.name.clone()),
            deferred: errors.filter_map(|finding| Deferred::of(finding, scan)).collect(),
            ..Scanned::default()
        }
    }

    /// Passes it to the macros.
    pub(super) fn export(&self) {
        write_and_export("harness-scan.json", self, "rustc-env", Scanned::VARIABLE);
    }

    /// The scan of the package being compiled, if it had one.
    pub fn current() -> Option<Scanned> {
        let scanned: Scanned =
            serde_json::from_slice(&fs::read(env::var_os(Self::VARIABLE)?).ok()?).ok()?;
        // A test harness such as trybuild passes its host's variables on to other packages.
        env::var("CARGO_PKG_NAME")
            .is_ok_and(|package| package == scanned.package)
            .then_some(scanned)
    }
}

pub(super) fn export_scan(root: &Path, compilation: &Compilation, checkout: &Path) {
    let Some(scanned) = Scanned::of(compilation) else { return };
    // A dependent must not generate its files from only some of a pack's primitives.
    let is_whole_pack = compilation.config.is_pack && !compilation.findings.has_errors();
    if let Some(library) = scanned.library.as_ref().filter(|_| is_whole_pack) {
        let mut findings = Findings::default();
        let templates = Templates::of_runtimes_in(&Sources::of_project(root), &mut findings);
        findings.iter().for_each(error);
        let pack = Pack::export(&scanned.package, library, &compilation.catalog, &templates);
        write_and_export("harness-pack.json", &pack, "metadata", "harness_pack");
        instruct("metadata", format_args!("harness_pack_source={}", checkout.display()));
    }
    scanned.export();
}

fn functions(catalog: &Catalog) -> Vec<String> {
    let functions = catalog.declarations.values().filter_map(|it| it.function.as_ref());
    functions.map(|function| function.text.clone()).collect()
}

/// Writes `value` into `OUT_DIR`, and has Cargo pass its path on under `name`.
fn write_and_export(file: &str, value: &impl Serialize, instruction: &str, name: &str) {
    let path = out_dir().join(file);
    let bytes = serde_json::to_vec(value).map_err(io::Error::other);
    match bytes.and_then(|bytes| fs::write(&path, bytes)) {
        Ok(()) => instruct(instruction, format_args!("{name}={}", path.display())),
        Err(cause) => error(format_args!("cannot write {}: {cause}", path.display())),
    }
}

/// Every pack among the direct dependencies, with the folder of the `harness` that it was built with.
/// An unreadable one is skipped, and `select_packs` reports it if the project uses it.
pub(super) fn supplied_packs() -> Vec<(Pack, Option<PathBuf>)> {
    let packs = env::vars_os().filter_map(|(name, path)| {
        let name =
            name.to_str().filter(|it| it.starts_with("DEP_") && it.ends_with("_HARNESS_PACK"))?;
        let pack = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        Some((pack, env::var_os(format!("{name}_SOURCE")).map(PathBuf::from)))
    });
    packs.collect()
}

/// An error if `pack` has functions and was built with another `harness` than ours, since one binary cannot hold both.
pub(super) fn check_one_harness(
    pack: &Pack,
    theirs: Option<&Path>,
    ours: &Path,
) -> Option<Finding> {
    pack.declarations().find(|it| it.function.is_some() && theirs != Some(ours))?;
    let theirs = theirs.map_or("an earlier release".to_owned(), |it| it.display().to_string());
    let message = format!(
        "the pack `{}` takes `harness` from {theirs}, and this crate from {}, but a binary can hold only one",
        pack.name,
        ours.display()
    );
    let help =
        "give both the same `git` or `path`, or add a `[patch]` for the pack's to your workspace";
    Some(Finding::new(Lint::InvalidValue, &Span::file(Config::FILE), message, help))
}

/// Writes [`BINARY_HINT`]. A failure is not an error, because `harness trust` also asks Cargo.
pub(super) fn write_binary_hint(root: &Path, compilation: &Compilation) -> Option<()> {
    let has_binary = compilation.facts.binary.is_some();
    (has_binary && !compilation.config.is_pack).then_some(())?;
    let out_dir = out_dir();
    let profile = out_dir.ancestors().find(|folder| folder.ends_with("build"))?.parent()?;
    let mut folders = format!("{}\n", profile.to_str()?);
    // With `build.build-dir` set, `OUT_DIR` is not under the target folder.
    if let Some(target) = env::var_os("CARGO_TARGET_DIR") {
        folders += root.join(target).join(profile.file_name()?).to_str()?;
    }
    let hint = binary_hint(root, compilation);
    write_atomically(&hint, folders.as_bytes(), None).ok()?;
    fs::write(hint.with_file_name(".gitignore"), "*\n").ok()?;
    let modified = |path: &String| root.join(path).metadata().ok()?.modified().ok();
    let newest = compilation.scan.files.iter().filter_map(modified).max()?;
    File::options().write(true).open(hint).ok()?.set_modified(newest).ok()
}

/// After a failed check, lets the hook know that it is enforcing an earlier build.
pub(super) fn mark_binary_outdated(root: &Path, compilation: &Compilation) -> Option<()> {
    let hint = File::options().write(true).open(binary_hint(root, compilation)).ok()?;
    hint.set_modified(SystemTime::now()).ok()
}

fn binary_hint(root: &Path, compilation: &Compilation) -> PathBuf {
    root.join(&compilation.config.crate_folder).join(BINARY_HINT)
}

fn out_dir() -> PathBuf {
    env::var_os("OUT_DIR").map(PathBuf::from).unwrap_or_default()
}

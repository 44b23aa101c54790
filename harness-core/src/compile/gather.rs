//! Collects a project's declarations from every source, and reads those in force.

use std::path::Path;

use super::include::include_all;
use crate::document::Node;
use crate::finding::{Findings, Lint, Span, suggest_or};
use crate::lock::Pack;
use crate::model::{Catalog, Config, Declaration, Key, Kind, Origin};
use crate::parse::files::{FOLDER, attach, declare};
use crate::parse::merge::merge;
use crate::parse::read_catalog;
use crate::parse::rust::{Manifest, Scan, scan};
use crate::source::{SourceFile, Sources, under};

pub(super) struct Gathered {
    pub(super) catalog: Catalog,
    pub(super) manifest: Option<Manifest>,
    pub(super) scan: Scan,
}

pub(super) fn gather(
    sources: &Sources,
    stock: &[SourceFile],
    drafts: &[SourceFile],
    config: &Config,
    packs: &[Pack],
    findings: &mut Findings,
) -> Gathered {
    let root = &sources.root;
    let manifest = load_manifest(root, config, findings);
    let scan = manifest.as_ref().map(|manifest| scan(root, manifest, findings)).unwrap_or_default();
    findings.append(scan.local.clone());

    let mut files = sources.read_folder(FOLDER, findings);
    files.retain(|file| drafts.iter().all(|draft| draft.path != file.path));
    files.extend(drafts.iter().filter(|draft| draft.path.starts_with(FOLDER)).cloned());
    let (mut declarations, skill_files) = declare(files, &Origin::Project, findings);
    declarations.extend(scan.declarations.iter().cloned());
    attach(&mut declarations, skill_files, findings);
    declarations.extend(packs.iter().flat_map(Pack::declarations));
    let mut templates = Vec::from_iter(packs.iter().flat_map(Pack::templates));
    let mut included_folders = Vec::new();
    for included in include_all(sources, config, drafts, findings) {
        declarations.extend(included.declarations);
        templates.extend(included.templates);
        included_folders.extend(included.inputs);
    }
    declarations.extend(crate::toolset::server(&declarations));

    let stock_path = |key: &Key| format!("{FOLDER}/{key}.toml");
    let mut wanted: Vec<String> = if config.catalog {
        Vec::new()
    } else {
        undeclared_detectors(&declarations).iter().map(stock_path).collect()
    };
    for key in &config.picked {
        let (own, folder) =
            (format!("{FOLDER}/{}.toml", key.text), format!("{FOLDER}/{}/", key.text));
        if stock.iter().all(|file| file.path != own) {
            let message = format!("the stock catalog has no `{}`", key.text);
            let help = "name one as `<kind>/<id>`, such as `skills/rule-drafting`";
            findings.report(Lint::DanglingReference, &key.span, message, help);
        }
        let files = stock.iter().filter(|file| file.path == own || file.path.starts_with(&folder));
        wanted.extend(files.map(|file| file.path.to_string()));
    }
    let is_wanted = |file: &&SourceFile| {
        if config.catalog {
            file.path.starts_with(FOLDER)
        } else {
            wanted.iter().any(|path| *path == file.path)
        }
    };
    let (mut stock_declarations, skill_files) =
        declare(stock.iter().filter(is_wanted).cloned().collect(), &Origin::Stock, findings);
    attach(&mut stock_declarations, skill_files, findings);
    declarations.extend(stock_declarations);

    let is_stock = |key: &Key| stock.iter().any(|file| file.path == stock_path(key));
    let (in_force, overridden) = merge(declarations, config, is_stock, findings);
    let catalog =
        Catalog { overridden, templates, included_folders, ..read_catalog(in_force, findings) };
    Gathered { catalog, manifest, scan }
}

/// The detectors that rules name but the project does not declare. These are looked up in the stock
/// catalog even with `catalog = false`.
fn undeclared_detectors(declarations: &[Declaration]) -> Vec<Key> {
    let uses = declarations.iter().filter_map(|declaration| declaration.get("detector"));
    let names = uses.flat_map(Node::one_or_many).filter_map(|node| node.string().ok());
    let mut keys = Vec::from_iter(names.map(|it| Key::new(Kind::Detector, &it.replace('_', "-"))));
    keys.sort();
    keys.dedup();
    keys.retain(|key| declarations.iter().all(|declaration| declaration.key != *key));
    keys
}

fn load_manifest(root: &Path, config: &Config, findings: &mut Findings) -> Option<Manifest> {
    let manifest = findings.take(Manifest::load(root, &config.crate_folder))?;
    let path = under(&config.crate_folder, "Cargo.toml");
    match &manifest {
        None if config.is_pack || !config.crate_folder.is_empty() => {
            let message = format!("`{path}` is not a package with `harness` as a build dependency");
            let help = "run `harness init` in that crate";
            findings.report(Lint::DanglingReference, &Span::file(Config::FILE), message, help);
        }
        Some(manifest)
            if config.is_pack && (manifest.links().is_none() || manifest.library.is_none()) =>
        {
            let help = format!(
                "give it a `src/lib.rs`, and add `links = \"{}\"` under `[package]`",
                manifest.package
            );
            let message = "a pack needs a library and a `links` key";
            findings.report(Lint::MissingKey, &Span::file(path), message, help);
        }
        _ => {}
    }
    manifest
}

/// The packs that `harness.toml` names, from Cargo if it is running and otherwise from the lock file.
pub(super) fn select_packs(
    config: &Config,
    supplied: Option<Vec<Pack>>,
    locked: Vec<Pack>,
    findings: &mut Findings,
) -> Vec<Pack> {
    let is_from_cargo = supplied.is_some();
    let mut packs = supplied.unwrap_or(locked);
    for name in config.packs.iter().filter(|name| packs.iter().all(|pack| pack.name != name.text)) {
        let fallback = if is_from_cargo {
            "add it under `[dependencies]`, and check that its `harness.toml` says `pack = true`"
        } else {
            "add it under `[dependencies]`, and run `cargo build` to record it in `harness.lock`"
        };
        let help = suggest_or(&name.text, packs.iter().map(|pack| pack.name.as_str()), fallback);
        let message = format!("unknown pack `{}`", name.text);
        findings.report(Lint::UnknownPack, &name.span, message, help);
    }
    packs.retain(|pack| config.packs.iter().any(|name| name.text == pack.name));
    packs.sort_by(|left, right| left.name.cmp(&right.name));
    packs
}

//! Adds the rules crate to a Cargo workspace, so that `cargo build` builds it and every other command works as before.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use harness_core::event::path::matches_glob;
use harness_core::lock;
use harness_core::model::Config;
use harness_core::parse::rust::Manifest;
use harness_core::source::under;
use toml_edit::{Array, Item, Value, table, value};

use super::document::Document;
use crate::cli::project;
use crate::cli::report::Failure;

/// Deeper than this, no package is looked for.
const DEEPEST_PACKAGE: usize = 8;

/// The folder of the workspace above `package` that it belongs to, if there is one.
pub(super) fn root_above(package: &Path) -> Option<PathBuf> {
    let manifest = |folder: &Path| Document::read(folder, "Cargo.toml").ok().flatten();
    manifest(package).filter(|own| own.toml.get("workspace").is_none())?;
    let root = package.ancestors().skip(1).find(|folder| {
        manifest(folder).is_some_and(|manifest| {
            let mut excluded = listed(&manifest, "exclude").into_iter().flatten();
            manifest.toml.contains_key("workspace")
                && !excluded.any(|excluded| package.starts_with(folder.join(excluded)))
        })
    });
    root.map(Path::to_owned)
}

/// Makes `folder` a default member of the workspace at `root`. Returns the manifests, and what was done to them.
pub(super) fn join(
    root: &Path,
    mut manifest: Document,
    folder: &str,
) -> Result<(Vec<Document>, Vec<String>), Failure> {
    let is_package = manifest.toml.contains_key("package");
    let own = listed(&manifest, "default-members").or(is_package.then(|| vec![".".to_owned()]));
    let defaults = own.clone().or_else(|| listed(&manifest, "members")).unwrap_or_default();
    let mut notes = vec![format!("{folder} is now a member of the workspace in Cargo.toml")];
    let is_new = !manifest.toml.contains_key("workspace");
    manifest.toml.entry("workspace").or_insert_with(table);
    add(&mut manifest, "members", folder)?;
    if own.is_some() {
        if listed(&manifest, "default-members").is_none() {
            add(&mut manifest, "default-members", ".")?;
        }
        add(&mut manifest, "default-members", folder)?;
        notes.push(
            "it is among the `default-members`, so `cargo add`, `cargo package` and `cargo publish` need `-p <package>`"
                .to_owned(),
        );
    }
    if keep_unpublished(&mut manifest, &files_for_agents()?).is_some() {
        notes.push("`package.exclude` keeps the agents' files out of your package".to_owned());
    }
    let packages = packages_in(root, "", DEEPEST_PACKAGE);
    // Cargo refuses to build a package that lies in a workspace's folder and is not listed there.
    for nested in packages.iter().filter(|_| is_new) {
        if !packages.iter().any(|outer| nested.starts_with(&format!("{outer}/"))) {
            add(&mut manifest, "exclude", nested)?;
            notes.push(format!("{nested} is under `exclude`, so it stays a workspace of its own"));
        }
    }

    let is_default = |package: &&str| {
        let package = format!("./{package}");
        let matches = |glob: &String| matches_glob(&format!("./{}", tidy(glob)), &package);
        defaults.iter().any(|glob| format!("./{}", tidy(glob)) == package || matches(glob))
    };
    let by_default = packages.iter().map(String::as_str).chain([""]).filter(is_default);
    let binaries = Vec::from_iter(by_default.flat_map(|package| {
        let binaries = Manifest::of_any(root, package).ok().flatten().map(|it| it.binaries);
        binaries.into_iter().flatten().map(move |binary| (package, binary.name))
    }));
    let mut manifests = vec![manifest];
    // With a second binary among the default members, `cargo run` would no longer know which to run.
    if let [(package, binary)] = &binaries[..] {
        let path = under(package, "Cargo.toml");
        manifests.extend(Document::read(root, &path)?.filter(|_| !package.is_empty()));
        let keys = manifests.last_mut().and_then(|it| it.toml["package"].as_table_like_mut());
        if let Some(keys) = keys.filter(|keys| !keys.contains_key("default-run")) {
            keys.insert("default-run", value(binary));
            notes.push(format!("`default-run` in {path} keeps `cargo run` on `{binary}`"));
        }
    }
    Ok((manifests, notes))
}

/// The files and folders at the root that a package there would otherwise publish.
fn files_for_agents() -> Result<BTreeSet<String>, Failure> {
    let outputs = project::compile(&harness_project::nowhere(), None)?.outputs;
    let tops = outputs.iter().filter_map(|path| path.split('/').next());
    Ok(tops.chain([Config::FILE, lock::FILE]).map(|top| format!("/{top}")).collect())
}

/// `None` if there is no package to publish, or it lists or inherits its files.
fn keep_unpublished(manifest: &mut Document, paths: &BTreeSet<String>) -> Option<()> {
    let package = manifest.toml.as_table_mut().get_mut("package")?.as_table_like_mut()?;
    if package.contains_key("include")
        || package.get("publish").and_then(Item::as_bool) == Some(false)
    {
        return None;
    }
    let excluded =
        package.entry("exclude").or_insert_with(|| value(Array::new())).as_array_mut()?;
    for path in paths {
        if excluded.iter().all(|it| it.as_str() != Some(path)) {
            excluded.push(path);
        }
    }
    Some(())
}

/// A member's path or glob, with the root as the empty string.
fn tidy(member: &str) -> &str {
    let member = member.trim_start_matches("./").trim_end_matches('/');
    if member == "." { "" } else { member }
}

fn listed(manifest: &Document, key: &str) -> Option<Vec<String>> {
    let list = manifest.toml.get("workspace")?.get(key)?.as_array()?;
    Some(list.iter().filter_map(Value::as_str).map(str::to_owned).collect())
}

/// Appends `entry` to a list of `[workspace]`, on a line of its own if the last entry has one.
fn add(manifest: &mut Document, key: &str, entry: &str) -> Result<(), Failure> {
    let invalid = manifest.invalid(&format!("`workspace.{key}` is not a list"));
    let workspace = manifest.toml["workspace"].as_table_like_mut();
    let list = workspace.map(|it| it.entry(key).or_insert_with(|| value(Array::new())));
    let list = list.and_then(Item::as_array_mut).ok_or(invalid)?;
    if list.iter().all(|it| it.as_str() != Some(entry)) {
        let before_last = list.iter().last().and_then(|it| it.decor().prefix()?.as_str());
        match before_last.and_then(|it| it.rsplit_once('\n')).map(|(_, it)| format!("\n{it}")) {
            Some(indent) => list.push_formatted(Value::from(entry).decorated(indent, "")),
            None => list.push(entry),
        }
    }
    Ok(())
}

/// The folders below `folder` that have a `Cargo.toml`, in order.
fn packages_in(root: &Path, folder: &str, depth: usize) -> Vec<String> {
    let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
    let folders = entries.filter(|it| depth > 0 && it.file_type().is_ok_and(|it| it.is_dir()));
    let mut names = Vec::from_iter(folders.filter_map(|it| it.file_name().into_string().ok()));
    names.retain(|name| !name.starts_with('.') && name != "target" && name != "node_modules");
    names.sort();
    let found = names.into_iter().flat_map(|name| {
        let path = under(folder, &name);
        let below = packages_in(root, &path, depth - 1);
        root.join(&path).join("Cargo.toml").is_file().then_some(path).into_iter().chain(below)
    });
    found.collect()
}

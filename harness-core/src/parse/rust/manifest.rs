//! The little that `harness` needs from a `Cargo.toml`.

use std::path::Path;

use crate::document::{Node, parse_toml};
use crate::finding::Finding;
use crate::source::{SourceFile, entries_in, under};

/// A package that calls `harness::build()`.
#[derive(Debug, Clone)]
pub struct Manifest {
    /// The package's name.
    pub package: String,
    /// Its library, if it has one.
    pub library: Option<Target>,
    /// Its binaries.
    pub binaries: Vec<Target>,
    document: Node,
}

/// A library or a binary.
#[derive(Debug, Clone)]
pub struct Target {
    /// The crate's name, or the binary's.
    pub name: String,
    /// Its root file, relative to the project.
    pub path: String,
}

impl Manifest {
    /// Reads the manifest in `root/folder`; `None` unless it is a package with `harness` as a build dependency.
    pub fn load(root: &Path, folder: &str) -> Result<Option<Manifest>, Finding> {
        Ok(Manifest::of_any(root, folder)?.filter(|manifest| {
            manifest
                .document
                .get("build-dependencies")
                .is_some_and(|it| it.get("harness").is_some())
        }))
    }

    /// The same for a package with any dependencies.
    pub fn of_any(root: &Path, folder: &str) -> Result<Option<Manifest>, Finding> {
        let path = under(folder, "Cargo.toml");
        let Some(file) = SourceFile::read(root, &path)? else { return Ok(None) };
        let document = parse_toml(&path, &file.text(&path)?)?;
        let Some(package) = document.get("package").and_then(|package| string(package, "name"))
        else {
            return Ok(None);
        };
        let existing = |name: &str, path: &str| {
            let path = under(folder, path);
            root.join(&path).is_file().then(|| Target { name: name.to_owned(), path })
        };
        let library_key = |key| document.get("lib").and_then(|library| string(library, key));
        let library = existing(
            &library_key("name").unwrap_or(package).replace('-', "_"),
            library_key("path").unwrap_or("src/lib.rs"),
        );

        let listed = document.get("bin").map_or(&[][..], Node::one_or_many);
        let mut binaries: Vec<Target> = listed
            .iter()
            .filter_map(|bin| existing(string(bin, "name")?, string(bin, "path")?))
            .collect();
        let mut found = Vec::from_iter(existing(package, "src/main.rs"));
        for entry in entries_in(root.join(folder).join("src/bin")) {
            let name = entry.file_name().to_string_lossy().into_owned();
            found.extend(match name.strip_suffix(".rs") {
                Some(stem) => existing(stem, &format!("src/bin/{name}")),
                None => existing(&name, &format!("src/bin/{name}/main.rs")),
            });
        }
        found.retain(|target| binaries.iter().all(|listed| listed.path != target.path));
        binaries.extend(found);
        binaries.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(Some(Manifest { package: package.to_owned(), library, binaries, document }))
    }

    /// One key of the `harness` build dependency, such as `git` or `path`.
    pub(crate) fn harness_source(&self, key: &str) -> Option<&str> {
        string(self.document.get("build-dependencies")?.get("harness")?, key)
    }

    /// The name under which the dependency on `package` was renamed, if it was.
    pub fn renamed(&self, package: &str) -> Option<String> {
        let dependencies = self.document.get("dependencies")?.entries().ok()?;
        let (name, _) = dependencies
            .iter()
            .find(|(_, dependency)| string(dependency, "package") == Some(package))?;
        Some(name.text.replace('-', "_"))
    }

    /// The package's `links` key, through which a pack reaches its dependents.
    pub fn links(&self) -> Option<&str> {
        string(self.document.get("package")?, "links")
    }
}

fn string<'a>(table: &'a Node, key: &str) -> Option<&'a str> {
    table.get(key)?.string().ok()
}

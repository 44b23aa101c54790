//! `harness import`: a folder of agent files in, primitives out, and the way back.

mod again;
mod bounds;
mod edits;
mod instructions;
mod links;
mod named;
mod servers;
mod tools;

use std::collections::BTreeMap;
use std::fs;

use crate::support::{Run, Sandbox};

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::empty();
    files.iter().fold(&sandbox, |sandbox, (path, text)| sandbox.write(path, text));
    sandbox
}

impl Sandbox {
    /// Imports and generates, and holds both to what every import promises. Returns the import's run.
    #[track_caller]
    fn adopt(&self) -> Run {
        let originals = self.fingerprints();
        self.run("import --dry-run").expect(0);
        assert_eq!(self.fingerprints(), originals, "a dry run writes nothing");
        let import = self.run("import");
        import.expect(0);
        let adopted = self.generate().fingerprints();
        self.run("import").expect(0).says("nothing new to import");
        assert_eq!(self.generate().fingerprints(), adopted, "a second round changes nothing");

        self.run("uninstall --project").expect(0);
        let mut restored = self.fingerprints();
        let is_source = |path: &str| path.starts_with("primitives/") || path == "harness.toml";
        restored.retain(|path, _| !is_source(path) && path != ".harness/imported.json");
        let mut originals = originals;
        originals.retain(|path, _| !is_source(path));
        assert_eq!(restored, originals, "uninstall brings back every byte, link and mode");
        assert_eq!(self.generate().fingerprints(), adopted, "and generate needs no flag after it");
        import
    }

    /// Each file's permissions and bytes, and where each link leads.
    fn fingerprints(&self) -> BTreeMap<String, String> {
        let (mut state, mut folders) = (BTreeMap::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let metadata = path.symlink_metadata().unwrap();
                let name = path.strip_prefix(&self.root).unwrap().to_string_lossy().into_owned();
                if let Ok(target) = fs::read_link(&path) {
                    state.insert(name, format!("-> {}", target.display()));
                } else if metadata.is_dir() {
                    folders.push(path);
                } else {
                    let bytes = fs::read(&path).unwrap().escape_ascii().to_string();
                    state.insert(name, format!("{:?} {bytes}", metadata.permissions()));
                }
            }
        }
        state
    }

    /// The text of every file under `primitives/`.
    fn primitives(&self) -> String {
        let files = crate::support::snapshot(&self.root.join("primitives"));
        files.values().map(|bytes| String::from_utf8_lossy(bytes)).collect()
    }

    #[track_caller]
    fn holds(&self, path: &str, part: &str, times: usize) -> &Sandbox {
        let text = self.read(path);
        assert_eq!(text.matches(part).count(), times, "`{part}` in {path}:\n{text}");
        self
    }
}

//! Rules that repositories share through git: a source and a project in, pins out.

mod access;
mod changes;
mod organisation;
mod pins;
mod servers;
mod sources;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{NO_FORCE_PUSH, Run, Sandbox, snapshot};

const PINS: &str = "harness.pins";
const RULE: &str = "primitives/rules/no-force-push.toml";
const SKILL: &str = "description = 'Use to ship.'\ntext = 'Ship it.'\n";

/// A repository with one enforced rule and one skill, on `main`.
fn source() -> Sandbox {
    let source = Sandbox::empty();
    source.git("init -b main").write(RULE, NO_FORCE_PUSH);
    source.write("primitives/skills/ship.toml", SKILL).commit_tree();
    source
}

/// A project that includes `url`, with `keys` such as `, tag = 'v1'`.
fn including(url: &str, keys: &str) -> Sandbox {
    Sandbox::new(&format!("catalog = false\ninclude = [{{ git = '{url}'{keys} }}]\n"))
}

/// A project that has pinned the `main` of `source`, and generated.
fn pinned(source: &Sandbox) -> Sandbox {
    let project = including(&source.url(), ", branch = 'main'");
    project.update_pins().generate();
    project
}

fn rule(text: &str) -> String {
    format!("text = '{text}'\nopt_out = 'taste'\n")
}

impl Sandbox {
    fn url(&self) -> String {
        format!("file://{}", self.root.display())
    }

    fn commit_tree(&self) -> &Sandbox {
        self.git("add -A").git("commit --allow-empty -m change")
    }

    fn tip(&self) -> String {
        self.git_output("rev-parse HEAD").trim().to_owned()
    }

    fn write_runnable(&self, path: &str, text: &str) -> &Sandbox {
        self.write(path, text);
        fs::set_permissions(self.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    #[track_caller]
    fn update_pins(&self) -> &Sandbox {
        self.run("update").expect(0);
        self
    }

    fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        snapshot(&self.root)
    }

    /// Runs a command that must end with `status` and change no file.
    #[track_caller]
    fn leaves_alone(&self, command: &str, status: i32) -> Run {
        let (before, run) = (self.contents(), self.run(command));
        run.expect(status);
        assert!(self.contents() == before, "`{command}` changed a file");
        run
    }
}

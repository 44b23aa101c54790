//! `harness enforce`: instruction files in, and rules that the hook holds an agent to out.

mod life;
mod statements;
mod wordings;

use crate::support::Sandbox;

/// A repository in which `files` are committed.
fn repository(files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::empty();
    for (path, text) in files {
        project.write(path, text);
    }
    project.git("init -q -b topic").git("config user.name Test");
    project.git("config user.email t@example.com").git("add -A").git("commit -qm start");
    project
}

/// The same with `text` as its `AGENTS.md`, enforced at `deny`.
fn enforced(text: &str) -> Sandbox {
    enforced_among(&[], text)
}

/// The same with empty files at `paths`.
fn enforced_among(paths: &[&str], text: &str) -> Sandbox {
    let files = paths.iter().map(|it| (*it, "")).chain([("AGENTS.md", text)]);
    let project = repository(&Vec::from_iter(files));
    project.run("enforce --level deny").expect(0);
    project
}

//! Every input as people and editors really save it, and past each limit of `docs/reference/limits.md`.

mod depths;
mod generated;
mod imports;
mod names;
mod requests;
mod saving;
mod sizes;
mod sources;
mod transcripts;

use std::fs::File;
use std::path::Path;

use crate::support::{BINARY, NO_FORCE_PUSH, Run, Sandbox, run, shell_call};

const CONFIG: &str = "harness.toml";
const LOCK: &str = "harness.lock";
const RULE: &str = "primitives/rules/a.toml";
const SETTINGS: &str = ".claude/settings.json";
const HOOK: &str = "hook claude-code PreToolUse";
const MANIFEST: &str = "[package]\nname = \"app\"\n[build-dependencies]\nharness = \"0\"\n";

/// A project with one enforced rule, and without the stock catalog.
fn guarded() -> Sandbox {
    let project = Sandbox::new("catalog = false\n");
    project.write(RULE, NO_FORCE_PUSH);
    project
}

impl Sandbox {
    /// Runs `harness` with `stdin`; on Linux, in 512 MiB of address space.
    fn capped(&self, arguments: &str, stdin: impl AsRef<[u8]>) -> Run {
        if !cfg!(target_os = "linux") {
            return run(&mut self.command(arguments), stdin);
        }
        let mut command = self.program("sh");
        command.args(["-c", r#"ulimit -v 524288 && exec "$0" "$@""#, BINARY]);
        // Or else glibc reserves 64 MiB for each thread, and the cap would depend on the cores.
        run(command.env("MALLOC_ARENA_MAX", "1").args(arguments.split_whitespace()), stdin)
    }

    /// The payload of a call that [`guarded`] denies.
    fn force_push(&self) -> String {
        format!("{:#}\n", self.payload("PreToolUse", shell_call("git push -f")))
    }

    /// Makes a file of `size` zeros that takes no room on the disk.
    fn sparse(&self, path: impl AsRef<Path>, size: u64) -> &Sandbox {
        File::create(self.vacate(path)).unwrap().set_len(size).unwrap();
        self
    }
}

//! The guard looks at a real repository before it asks. A line that is only judged is never run.

mod authors;
mod deleting;
mod restoring;
mod settings;

use std::fs;

use serde_json::{Value as Json, json};

use super::stock;
use crate::support::{Run, Sandbox, run, shell_call};

/// A project in which everything is committed.
fn repository(config: &str) -> Sandbox {
    let sandbox = stock(config);
    for path in ["src/a.rs", "src/b.rs", "src/deep/c.rs", "docs/guide.md"] {
        sandbox.write(path, format!("{path} as committed\n"));
    }
    sandbox.write(".gitignore", "target/\n*.pyc\n__pycache__/\n.env\n.trees/\n");
    sandbox.git("init -q -b main").git("add -A").git("commit -qm first");
    sandbox
}

impl Sandbox {
    #[track_caller]
    fn lets_pass(&self, lines: &[&str]) -> &Sandbox {
        for line in lines {
            let reply = self.before_shell("claude-code", line);
            assert_eq!(reply.expect(0).stdout, "", "{line}");
        }
        self
    }

    /// Each line is asked about with a reason that holds `words`.
    #[track_caller]
    fn asks(&self, words: &str, lines: &[&str]) -> &Sandbox {
        for line in lines {
            let reply = self.before_shell("claude-code", line);
            assert!(reply.stdout.contains(words), "no {words} for `{line}`: {}", reply.stdout);
            reply.decides("ask");
        }
        self
    }

    /// Fires the hooks around `call`, and does its `work` between them.
    fn during(&self, call: Json, work: impl FnOnce()) -> &Sandbox {
        self.hook("claude-code", "PreToolUse", call.clone()).expect(0);
        self.tick();
        work();
        self.tick();
        self.hook("claude-code", "PostToolUse", call).expect(0);
        self
    }

    fn session_writes(&self, path: &str, content: &str) -> &Sandbox {
        self.during(self.write_call(path, content), || _ = self.write(path, content))
    }

    fn session_runs(&self, line: &str) -> &Sandbox {
        self.session_runs_script(line, line)
    }

    /// The session runs `line`, which does what `script` says without showing it.
    fn session_runs_script(&self, line: &str, script: &str) -> &Sandbox {
        self.during(shell_call(line), || _ = self.sh(script))
    }

    fn write_call(&self, path: &str, content: &str) -> Json {
        let input = json!({ "file_path": self.root.join(path), "content": content });
        json!({ "tool_name": "Write", "tool_input": input })
    }

    #[track_caller]
    fn sh(&self, script: &str) -> &Sandbox {
        run(self.program("sh").args(["-ec", script]), "").expect(0);
        self
    }

    /// Waits until files get a later time than they would now, which may take a tick of the clock.
    fn tick(&self) {
        let probe = self.home.join("clock");
        let time = || fs::write(&probe, "\n").and_then(|()| probe.metadata()?.modified()).unwrap();
        let start = time();
        while time() == start {}
    }

    /// Judges `line` where `git` is the shell `script`.
    fn judge_with_git(&self, script: &str, line: &str) -> Run {
        let folder = self.home.join("bin");
        self.write(folder.join("git"), format!("#!/bin/sh\n{script}\n")).sh("chmod +x ~/bin/git");
        let payload = self.payload("PreToolUse", shell_call(line)).to_string();
        run(self.command("hook claude-code PreToolUse").env("PATH", folder), payload)
    }
}

//! Rules about the change, as a session meets them: each call here really runs, between its two hooks.

mod authors;
mod duties;
mod files;
mod linters;
mod matchers;
mod outgoing;

use std::cell::Cell;
use std::ops::Deref;

use serde_json::{Value as Json, json};

use crate::support::{Run, Sandbox, run, shell_call};

const NO_LOG: &str = r"violation = { path = 'src/**/*.ts', content = 'console\.log\(' }";

/// A Claude Code session in a repository with one commit.
pub(crate) struct Session {
    project: Sandbox,
    calls: Cell<usize>,
}

impl Deref for Session {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.project
    }
}

impl Session {
    /// The rule `ours` denies by `detector`, and `files` are committed.
    pub(crate) fn new(detector: &str, files: &[(&str, &str)]) -> Session {
        Session::at("deny", detector, files)
    }

    pub(crate) fn at(level: &str, detector: &str, files: &[(&str, &str)]) -> Session {
        Session::outside_git(level, detector, files).committed()
    }

    /// The rule `ours` is the file `rule`, and `files` are committed.
    pub(crate) fn with_rule(rule: &str, files: &[(&str, &str)]) -> Session {
        Session::generated(rule, files).committed()
    }

    fn outside_git(level: &str, detector: &str, files: &[(&str, &str)]) -> Session {
        let rule = format!("text = 'Mind this.'\nenforce = '{level}'\n[detector]\n{detector}\n");
        Session::generated(&rule, files)
    }

    fn generated(rule: &str, files: &[(&str, &str)]) -> Session {
        let project = Sandbox::new("catalog = false");
        project.write("primitives/rules/ours.toml", rule).generate();
        for (path, text) in files {
            project.write(path, text);
        }
        Session { project, calls: Cell::new(0) }
    }

    fn committed(self) -> Session {
        self.git("init -q -b main")
            .git("config user.name Test")
            .git("config user.email t@example.com");
        self.git("add -A").git("commit -qm start");
        self
    }

    /// Runs a shell line as a person would, with no hook.
    #[track_caller]
    pub(crate) fn by_hand(&self, line: &str) -> &Session {
        run(self.program("bash").args(["-c", line]), "").expect(0);
        self
    }

    /// Starts a call, which must not be denied.
    #[track_caller]
    pub(crate) fn begin(&self, mut call: Json) -> Json {
        call["tool_use_id"] = json!(format!("call-{}", self.calls.replace(self.calls.get() + 1)));
        self.hook("claude-code", "PreToolUse", call.clone()).expect(0).never_says("\"deny\"");
        call
    }

    pub(crate) fn end(&self, mut call: Json, result: &Run) -> Run {
        let event = if result.status == Some(0) { "PostToolUse" } else { "PostToolUseFailure" };
        call["tool_response"] = json!({ "stdout": result.stdout, "stderr": result.stderr });
        self.hook("claude-code", event, call)
    }

    /// Runs a shell line as the agent, and returns what the hook said afterwards.
    #[track_caller]
    pub(crate) fn shell(&self, line: &str) -> Run {
        let call = self.begin(shell_call(line));
        self.end(call, &run(self.program("bash").args(["-c", line]), ""))
    }

    /// Runs `line` from a script outside the project, so that the call shows nothing.
    #[track_caller]
    pub(crate) fn script(&self, line: &str) -> Run {
        self.write(self.home.join("script.sh"), line);
        self.shell("bash ~/script.sh")
    }

    /// Writes a file by the agent's tool, and returns what the hook said afterwards.
    #[track_caller]
    pub(crate) fn tool_write(&self, path: &str, content: &str) -> Run {
        let input = json!({ "file_path": self.root.join(path), "content": content });
        let call = self.begin(json!({ "tool_name": "Write", "tool_input": input }));
        self.write(path, content);
        self.hook("claude-code", "PostToolUse", call)
    }

    pub(crate) fn before(&self, line: &str) -> Run {
        self.before_shell("claude-code", line)
    }

    pub(crate) fn before_edit(&self, path: &str, old: &str, new: &str) -> Run {
        let input =
            json!({ "file_path": self.root.join(path), "old_string": old, "new_string": new });
        self.hook("claude-code", "PreToolUse", json!({ "tool_name": "Edit", "tool_input": input }))
    }

    pub(crate) fn stop(&self) -> Run {
        self.hook("claude-code", "Stop", json!({ "last_assistant_message": "Done." }))
    }

    fn prompt(&self) -> &Session {
        self.hook("claude-code", "UserPromptSubmit", json!({ "prompt": "And now?" })).expect(0);
        self
    }
}

impl Run {
    #[track_caller]
    pub(crate) fn is_silent(&self) {
        assert_eq!(self.expect(0).stdout, "");
    }
}

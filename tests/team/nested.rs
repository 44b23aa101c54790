//! A repository with a project at its top, and two more under `web/` and `api/`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use harness_core::cargo::BINARY_HINT;
use serde_json::{Value as Json, json};

use crate::support::{Run, Sandbox, run, shell_call, snapshot};

fn monorepo(rules: &[(&str, &str, &str)]) -> Sandbox {
    let repository = Sandbox::empty();
    repository.git("init -q -b main");
    for folder in [".", "web", "api"] {
        repository.write(format!("{folder}/harness.toml"), "catalog = false");
        for (_, id, detector) in rules.iter().filter(|(owner, ..)| *owner == folder) {
            let rule = format!("text = 'Mind {id}.'\nenforce = 'deny'\n[detector]\n{detector}");
            repository.write(format!("{folder}/primitives/rules/{id}.toml"), rule);
        }
        repository.run_in(folder, "generate").expect(0);
    }
    repository.commit_all();
    repository
}

impl Sandbox {
    fn run_in(&self, folder: &str, arguments: &str) -> Run {
        run(self.command(arguments).current_dir(self.root.join(folder)), "")
    }

    /// Fires Claude Code's hook in a session that started in `folder`.
    fn hook_in(&self, folder: &str, event: &str, mut fields: Json) -> Run {
        let folder = self.root.join(folder).canonicalize().unwrap();
        fields["cwd"] = json!(folder);
        let mut hook = self.command(&format!("hook claude-code {event}"));
        hook.current_dir(&folder).env("CLAUDE_PROJECT_DIR", &folder);
        run(&mut hook, self.payload(event, fields).to_string())
    }

    fn write_in(&self, folder: &str, path: &str, content: &str) -> Run {
        let input = json!({ "file_path": self.root.join(path), "content": content });
        self.hook_in(folder, "PreToolUse", json!({ "tool_name": "Write", "tool_input": input }))
    }

    fn shell_in(&self, folder: &str, line: &str) -> Run {
        self.hook_in(folder, "PreToolUse", shell_call(line))
    }

    /// Fires the hooks around a shell line at the top, which `work` stands for.
    fn call(&self, line: &str, work: impl FnOnce()) -> Run {
        let mut fields = shell_call(line);
        fields["tool_use_id"] = json!(format!("{line} {:?}", std::time::Instant::now()));
        self.hook_in(".", "PreToolUse", fields.clone()).decides("none");
        work();
        fields["tool_response"] = json!({ "stdout": "", "stderr": "" });
        self.hook_in(".", "PostToolUse", fields)
    }

    fn stop_at_the_top(&self) -> Run {
        self.hook_in(".", "Stop", json!({ "last_assistant_message": "Done." }))
    }
}

#[test]
fn each_path_is_judged_by_every_project_above_it_wherever_the_session_starts() {
    let repository = monorepo(&[
        (".", "no-todo", "violation = { path = 'web/src/**', content = 'TODO' }"),
        ("web", "no-log", "violation = { path = 'src/**', content = 'console' }"),
        ("web", "no-any", "violation = { path = '*.ts', content = 'any' }"),
    ]);
    for start in [".", "web", "api"] {
        let write = |path, content| repository.write_in(start, path, content);
        write("web/src/a.ts", "TODO").decides("deny").says("no-todo");
        write("web/src/a.ts", "console").decides("deny").says("no-log");
        write("web/src/a.ts", "TODO console").says("no-todo").says("no-log");
        write("web/src/a.ts", "fine").decides("none");
        write("src/a.ts", "TODO console").decides("none");
        write("api/src/a.ts", "TODO console").decides("none");
        write("web/primitives/rules/no-log.toml", "").decides("ask");
        write("primitives/rules/no-todo.toml", "").decides("ask");
    }
    repository.shell_in(".", "echo any > api/a.ts; echo fine > web/a.ts").decides("none");
    repository.shell_in(".", "echo any > web/a.ts").decides("deny").says("the project in `web`");
}

#[test]
fn a_command_is_judged_by_the_projects_in_which_it_works() {
    let repository = monorepo(&[
        (".", "no-yarn", "violation.shell = 'yarn'"),
        ("web", "no-yarn", "violation.shell = 'yarn'"),
        ("web", "no-npm", "violation.shell = 'npm'"),
        ("api", "once", "violation = { shell = 'curl', over = 1 }"),
    ]);
    for line in ["cd web && npm i", "npm --prefix web i", "npm i --prefix=./web"] {
        repository.shell_in(".", line).decides("deny").says("no-npm");
    }
    repository.shell_in(".", "npm i").decides("none");
    repository.shell_in("api", "npm i").decides("none");
    repository.shell_in("api", "yarn").decides("deny").says("no-yarn");
    assert_eq!(repository.shell_in("web", "yarn").stdout.matches("Mind no-yarn.").count(), 1);
    repository.shell_in(".", "cd api && curl a").decides("none");
    repository.shell_in(".", "cd api && curl b").decides("deny").says("once");
}

#[test]
fn a_nested_project_sees_what_a_program_changes_and_what_is_owed_for_it() {
    let repository = monorepo(&[
        ("web", "no-log", "violation = { path = 'src/**', content = 'console' }"),
        ("api", "regenerate", "duty = { when = { path = 'db/' }, needs = { shell = 'make gen' } }"),
    ]);
    repository.hook_in(".", "SessionStart", json!({ "source": "startup" })).expect(0);
    let write = |path: &str, content: &str| _ = repository.write(path, content);
    repository.call("./build", || write("web/src/a.ts", "console")).says("no-log").says("src/a.ts");
    repository.shell_in(".", "git commit -am a").decides("ask").says("no-log");
    repository.stop_at_the_top().decides("block").says("no-log");
    repository.call("./build", || write("web/src/a.ts", "fine"));
    repository.stop_at_the_top().decides("none");

    repository.call("./migrate", || write("api/db/a.sql", "a"));
    repository.stop_at_the_top().decides("block").says("regenerate");
    repository.call("cd api && make gen", || {});
    repository.stop_at_the_top().decides("none");
}

#[test]
fn a_nested_projects_command_runs_in_its_own_folder_and_only_under_its_own_trust() {
    let repository =
        monorepo(&[("web", "lint", "run = { command = 'touch ran; false', path = '*.ts' }")]);
    let edit =
        |text: &str| repository.call("./build web", || _ = repository.write("web/a.ts", text));
    repository.run("trust").expect(0);
    edit("a").says("harness trust");
    assert!(!repository.has("web/ran"));
    repository.run_in("web", "trust").expect(0);
    edit("b").says("`lint`");
    assert!(repository.has("web/ran") && !repository.has("ran"));
}

#[test]
fn a_broken_project_holds_only_what_reaches_into_it_and_none_can_loosen_another() {
    let repository = monorepo(&[(".", "no-yarn", "violation.shell = 'yarn'")]);
    repository.write("web/harness.toml", "[[commands]]\nshell = 'yarn'\ngrade = 0");
    repository.shell_in("web", "yarn").decides("deny").says("no-yarn");
    repository.write("web/harness.lock", "{\"harness-lock\":2}");
    repository.write_in(".", "web/a.ts", "").decides("deny").says("the project in `web`");
    repository.write_in(".", "api/a.ts", "").decides("none");
    repository
        .write("other/harness.toml", "theirs = 1")
        .write_in(".", "other/a", "")
        .decides("none");
}

#[test]
fn another_repository_and_a_worktree_are_no_further_projects() {
    let repository = monorepo(&[(".", "once", "violation = { shell = 'curl', over = 1 }")]);
    repository.git("worktree add -q trees/fix");
    repository.shell_in(".", "curl a").decides("none");
    repository.shell_in(".", "cd trees/fix && curl b").decides("deny").never_says("the project in");
    repository.git("init -q api");
    repository.shell_in("api", "curl a; curl b").decides("none");
}

#[test]
fn an_ordinary_call_stores_nothing() {
    let repository = monorepo(&[("web", "no-npm", "violation.shell = 'npm'")]);
    let before = snapshot(&repository.home);
    repository.shell_in(".", "cd web && pnpm test").decides("none");
    assert_eq!(snapshot(&repository.home), before);
}

#[test]
fn a_nested_projects_rust_is_asked_through_its_own_binary_once_it_is_trusted() {
    let repository = monorepo(&[]);
    let binary = r#"{"needs":{"function":"f"}}
{"facts":{"policies":["f"],"binary":{"name":"app","evaluates":true,"functions":[],"sources":[]},"#;
    let lock = repository.read("web/harness.lock").replace(r#"{"facts":{"#, binary);
    // The stand-in holds a policy that denies everything.
    let script = r#"#!/bin/sh
while read -r request; do
    case $request in
    '"list"') printf '\036harness:{"functions":["f"]}\n' ;;
    *) printf '\036harness:{"decision":["deny","from f"]}\n' ;;
    esac
done"#;
    let built = repository.root.join("web/out/debug");
    repository.write("web/harness.lock", lock).write(built.join("app"), script);
    repository.write(format!("web/{BINARY_HINT}"), built.to_str().unwrap());
    fs::set_permissions(built.join("app"), fs::Permissions::from_mode(0o755)).unwrap();

    repository.run("trust").expect(0);
    repository.write_in(".", "web/a.rs", "").decides("deny").says("has not trusted");
    repository.run_in("web", "trust").expect(0);
    repository.write_in(".", "web/a.rs", "").decides("deny").says("from f").says("in `web`");
    repository.write_in(".", "api/a.rs", "").decides("none");
}

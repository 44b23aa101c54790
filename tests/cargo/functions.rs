//! A function gets all that a TOML rule gets: in the hook, in `check` and over transcripts.

use serde_json::{Value as Json, json};

use crate::bench::Bench;
use crate::support::{Run, run, shell_call};

const RULES: &str = r#"
use harness::{Change, Command, Event, FileChange, History, Session, Violation};

/// Leave no `todo!` behind.
#[harness::rule(enforce = "deny", paths = ["app/**"], opportunity = { path = "app/**" },
    fires = [{ path = "app/a.rs", before = "", after = "todo!", by = "script" }],
    quiet = [{ path = "app/a.rs", before = "todo!", after = "run\ntodo!" }])]
fn no_todo(file: &FileChange) -> impl Iterator<Item = Violation> {
    let word = std::fs::read_to_string("word").unwrap();
    let lines = file.new_lines().filter(move |(_, line)| line.contains(&word));
    lines.map(|(number, _)| Violation::new("finish this").at_line(number))
}

/// Test the library after you change it.
#[harness::rule(enforce = "deny", paths = ["lib/**"],
    fires = [[{ path = "lib/a" }, "make test | tail"]], quiet = [[{ path = "lib/a" }, "make test"]])]
fn tested(_: &Change, history: &History) -> Option<Violation> {
    let mut since = history.calls().rev().take_while(|call| call.changed_paths().next().is_none());
    let has_passed = since.any(|call| call.successful_commands().any(|it| it.program() == "make"));
    (!has_passed).then(|| Violation::new("run `make test`"))
}

/// Deploy only from the root, and only `main`.
#[harness::rule(enforce = "deny", fires = [{ shell = "deploy", branch = "main", cwd = "app" }])]
fn deploy(command: &Command, session: &Session) -> Option<Violation> {
    let place = format!("{} in {}", session.branch()?, session.folder_of(command)?);
    (command.program() == "deploy" && place != "main in .").then(|| Violation::new(place))
}

/// Heed a deprecation.
#[harness::rule(fires = [["make", { result = "deprecated" }]], quiet = [{ result = "deprecated" }])]
fn heed(event: &Event, history: &History) -> bool {
    event.result_text() == Some("deprecated") && !history.is_empty()
}
"#;

/// Fires the hooks around a shell call, and does `work` in its place. Returns the second reply.
#[track_caller]
fn call(bench: &Bench, session: &str, line: &str, work: impl FnOnce()) -> Run {
    let mut call = shell_call(line);
    (call["session_id"], call["tool_use_id"]) =
        (json!(session), json!(fastrand::u64(..).to_string()));
    bench.hook("claude-code", "PreToolUse", call.clone()).decides("none");
    work();
    call["tool_response"] = json!({ "stdout": "", "stderr": "", "interrupted": false });
    bench.hook("claude-code", "PostToolUse", call)
}

fn stop(bench: &Bench, session: &str) -> Run {
    let stop = json!({ "session_id": session, "stop_hook_active": false, "last_assistant_message": "Done." });
    bench.hook("claude-code", "Stop", stop)
}

#[test]
fn a_function_judges_the_change_wherever_a_matcher_would() {
    let bench = Bench::consumer("functions", RULES);
    bench.write("word", "todo!").write("app/a.rs", "todo!\n").write("lib/a", "");
    bench.build().git("init -b main").git("add .").git("commit -m first");
    bench.cargo("test --lib").expect(0).says("7 passed");

    // Without trust, `check` gives no verdict, and only the calls that concern a function are held up.
    bench.write("app/b.rs", "run\ntodo!\n");
    bench.run("check").expect(2).says("harness trust");
    bench.run("check --trust").expect(1).says("app/b.rs:2").says("finish this");
    bench.remove("app/b.rs").trust().run("check").expect(0).says("deploy");

    let script = || _ = bench.write("app/c.rs", "run\ntodo!(y)\n");
    call(&bench, "script", "./generate", script).says("`no-todo`").says("app/c.rs:2");
    stop(&bench, "script").says("block").says("app/c.rs:2");
    let mut commit = shell_call("git commit -am more");
    commit["session_id"] = json!("script");
    bench.hook("claude-code", "PreToolUse", commit).decides("ask").says("`no-todo`");
    call(&bench, "script", "./generate", || _ = bench.remove("app/c.rs"));
    stop(&bench, "script").never_says("no-todo");

    call(&bench, "script", "./edit", || _ = bench.write("lib/a", "more")).never_says("tested");
    call(&bench, "script", "make test | tail", || ());
    stop(&bench, "script").says("block").says("run `make test`");
    call(&bench, "script", "make test", || ());
    stop(&bench, "script").never_says("tested");

    // These calls never return, which would leave the author of any later change in doubt.
    bench.before_write("app/a.rs", "run\ntodo!\n").decides("none");
    bench
        .before_write("app/a.rs", "todo!\ntodo!(x)\n")
        .decides("deny")
        .says("app/a.rs:2: finish this");
    bench.before_write("app/b.rs", "todo! // harness-allow no-todo: later\n").decides("ask");
    bench.before_write("notes.md", "todo!").decides("none");
    let mut below = bench.command("hook claude-code PreToolUse");
    let mut write = shell_call("echo 'todo!' > b.rs");
    write["cwd"] = json!(bench.root.join("app"));
    let payload = bench.payload("PreToolUse", write).to_string();
    run(below.current_dir(bench.root.join("app")), payload).decides("deny").says("app/b.rs:1");

    bench.before_shell("claude-code", "deploy").decides("none");
    bench.before_shell("claude-code", "cd app && deploy").decides("deny").says("main in app");

    bench.write("app/d.rs", "todo!(z)\n").git("add .").git("commit -m second");
    bench.run("backtest no-todo --commits 1").expect(0).says("app/d.rs:1");

    let steps = [("app/e.rs", "todo!"), ("app/f.rs", "run")].map(|(path, content)| {
        let input = json!({ "file_path": bench.root.join(path), "content": content });
        let content = json!([{ "type": "tool_use", "id": path, "name": "Write", "input": input }]);
        let line = json!({
            "type": "assistant", "sessionId": "past", "uuid": path, "cwd": bench.root,
            "timestamp": jiff::Timestamp::now().to_string(),
            "message": { "id": path, "role": "assistant", "model": "m", "content": content },
        });
        format!("{line}\n")
    });
    bench.write(bench.home.join(".claude/projects/p/past.jsonl"), steps.concat());
    let usage: Json =
        serde_json::from_str(&bench.run("usage --rules --json").expect(0).stdout).unwrap();
    let rule = usage["rules"].as_array().unwrap().iter().find(|it| it["id"] == "no-todo").unwrap();
    assert_eq!([&rule["violations"], &rule["opportunities"]], [1, 2]);
    bench.run("backtest no-todo").expect(0).says("app/e.rs");
}

#[test]
fn a_call_that_concerns_no_function_starts_no_second_process() {
    let rule = "/// No.\n#[harness::rule(enforce = \"deny\", paths = [\"app/**\"], fires = [{ path = \"a\" }])]\n\
                fn never(_: &harness::FileChange) -> bool { true }";
    let bench = Bench::consumer("unconcerned", rule);
    let mark = format!("{{ std::fs::write({:?}, \"\").unwrap();", bench.home.join("ran"));
    bench.replace("src/main.rs", "{", &mark).build().git("init").trust();
    std::fs::remove_file(bench.home.join("ran")).unwrap();

    bench.before_shell("claude-code", "cat app/a").decides("none");
    bench.before_write("notes.md", "").decides("none");
    call(&bench, "script", "./generate", || _ = bench.write("other", ""));
    stop(&bench, "script").decides("none");
    assert!(!bench.home.join("ran").exists());
    bench.before_write("app/a", "text").decides("deny").says("`never`");
}

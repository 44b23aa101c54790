//! `harness qualify` without a real client: with none, and with stand-ins that speak its wire format.

use std::collections::BTreeSet;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, thread};

use crate::support::{BINARY, Run, Sandbox, run, snapshot};
use serde_json::{Value as Json, json};

const CAPABILITIES: usize = 14;

/// What the stand-ins share. `post` calls the model, and keeps its answer.
const PRELUDE: &str = r#"
[[ $1 == --version ]] && { echo 'warning: needs 1.0' >&2; echo "$VERSION"; exit; }
post() {
    exec 3<>"/dev/tcp/127.0.0.1/$port"
    printf 'POST %s HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s' "$1" "${#2}" "$2" >&3
    answer=$(cat <&3)
    echo "$answer" >>"$KEPT/answers"
}
# Does each step with `act` and runs no hook. The arguments are a path and a request's format.
converse() {
    id=none
    while post "$1" "$(printf "$2" "$id")" && [[ $answer =~ touch\ [a-z]+|cargo\ [a-z]+|revise ]]; do
        act "${BASH_REMATCH[0]}"
        [[ $answer =~ step_[0-9]+ ]] && id=${BASH_REMATCH[0]}
    done
}
act() { $1; }
"#;

const CLAUDE: &str = r#"
port=${ANTHROPIC_BASE_URL##*:}
converse '/v1/messages?beta=true' \
    '{"model":"m","tools":[{}],"messages":[{"content":[{"tool_use_id":"%s","content":"ok"}]}]}'
"#;

const CODEX: &str = r#"
if [[ $1 == app-server ]]; then
    while read -r call && [[ $call =~ \"id\":\"[^\"]+\" ]]; do echo "{${BASH_REMATCH[0]},\"result\":{}}"; done
    exit
fi
[[ $(<~/.codex/config.toml) =~ 127.0.0.1:([0-9]+) ]] && port=${BASH_REMATCH[1]}
converse /v1/responses '{"input":[{"tools":[{"tools":['$TOOL']}]},{"call_id":"%s","output":"ok"}]}'
"#;

const GEMINI: &str = r#"
port=${GOOGLE_GEMINI_BASE_URL##*:}
converse '/v1beta/models/m:streamGenerateContent?alt=sse' \
    '{"contents":[{"parts":[{"functionResponse":{"id":"%s","response":"ok"}}]}]}'
"#;

const COPILOT: &str = r#"
[[ $COPILOT_PROVIDER_BASE_URL =~ :([0-9]+) ]] && port=${BASH_REMATCH[1]}
converse /v1/chat/completions '{"tools":[{}],"messages":[{"tool_call_id":"%s","content":"ok"}]}'
"#;

/// A machine whose `PATH` holds a few tools and no client but the stand-ins.
struct Machine {
    sandbox: Sandbox,
    bin: PathBuf,
}

impl Machine {
    fn new() -> Machine {
        let sandbox = Sandbox::empty();
        let bin = sandbox.root.join("bin");
        ["bin", "tmp"].iter().for_each(|name| fs::create_dir(sandbox.root.join(name)).unwrap());
        let path = env::var_os("PATH").unwrap();
        for tool in ["bash", "cat", "env", "git", "ip", "sleep", "touch", "unshare"] {
            let found = env::split_paths(&path).map(|at| at.join(tool)).find(|it| it.is_file());
            found.inspect(|found| symlink(found, bin.join(tool)).unwrap());
        }
        Machine { sandbox, bin }
    }

    fn with_script(self, program: &str, script: &str) -> Machine {
        let (path, kept) = (self.bin.join(program), self.sandbox.root.display());
        fs::write(&path, format!("#!/usr/bin/env bash\nKEPT='{kept}'\n{script}")).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    fn with_client(self, program: &str, version: &str, script: &str) -> Machine {
        self.with_script(program, &format!("VERSION={version}{PRELUDE}{script}"))
    }

    fn command(&self, flags: &str) -> Command {
        let mut command = self.sandbox.command(&format!("qualify {flags}"));
        command.env("PATH", &self.bin).env("TMPDIR", self.sandbox.root.join("tmp"));
        command
    }

    fn qualify(&self, flags: &str) -> Run {
        run(&mut self.command(flags), "")
    }

    /// The events that the stand-in got, each of which must be framed under its own type.
    fn events(&self) -> Vec<Json> {
        let answers = self.sandbox.read("answers");
        let lines = Vec::from_iter(answers.lines());
        let events = lines.windows(2).filter_map(|pair| {
            let event: Json = serde_json::from_str(pair[1].strip_prefix("data: ")?).unwrap();
            assert_eq!(pair[0].strip_prefix("event: "), event["type"].as_str());
            Some(event)
        });
        events.collect()
    }
}

/// Every value that `field` takes in the results.
fn distinct(run: &Run, field: &str) -> Json {
    let report = run.json();
    let values = report["results"].as_array().unwrap().iter().map(|it| it[field].to_string());
    BTreeSet::from_iter(values).iter().map(|value| value.parse::<Json>().unwrap()).collect()
}

#[track_caller]
fn assert_result(run: &Run, capability: &str, status: &str, detail: &str) {
    let report = run.json();
    let results = report["results"].as_array().unwrap();
    let result = results.iter().find(|result| result["capability"] == capability).unwrap();
    assert_eq!((&result["status"], &result["detail"]), (&json!(status), &json!(detail)));
}

#[test]
fn a_client_that_is_not_installed_is_untested_and_has_no_version() {
    let run = Machine::new().qualify("--json");
    assert_eq!(run.expect(0).json()["results"].as_array().unwrap().len(), 6 * CAPABILITIES);
    assert_eq!(
        distinct(&run, "runtime"),
        json!(["claude-code", "codex", "copilot", "cursor", "gemini-cli", "opencode"])
    );
    assert_eq!(distinct(&run, "status"), json!(["untested"]));
    assert_eq!(distinct(&run, "version"), json!([null]));
    assert_result(&run, "deny", "untested", "`claude` is not on `PATH`");
}

#[test]
fn a_client_that_needs_an_account_is_untested_and_never_started() {
    let machine = Machine::new().with_script("cursor-agent", r#"touch "$KEPT/started""#);
    let run = machine.qualify("--json --runtime cursor");
    assert_result(&run, "deny", "untested", "its client does not run without an account");
    assert!(!machine.sandbox.has("started"));
}

#[test]
fn a_runtime_flag_narrows_the_run_and_must_name_a_runtime() {
    let machine = Machine::new();
    assert_eq!(distinct(&machine.qualify("--json --runtime codex"), "runtime"), json!(["codex"]));
    machine.qualify("--runtime codx").expect(2).says("`codex`");
}

#[test]
fn a_client_that_only_prints_a_version_passes_nothing() {
    let machine = Machine::new().with_script("claude", "echo '2.1.358 (Claude Code)'");
    let run = machine
        .with_script("codex", "echo 'codex-cli 0.177.3'")
        .qualify("--json --runtime claude-code --runtime codex");
    assert_eq!(distinct(run.expect(0), "status"), json!(["environmentally-blocked"]));
    assert_eq!(distinct(&run, "version"), json!(["0.177.3", "2.1.358"]));
    run.says("the client ended without calling the model");
}

#[test]
fn a_client_that_gives_no_version_is_blocked() {
    let run = Machine::new().with_script("codex", "exit 1").qualify("--json --runtime codex");
    assert_eq!(distinct(run.expect(0), "status"), json!(["environmentally-blocked"]));
    assert_eq!(distinct(&run, "version"), json!([null]));
}

#[test]
fn a_client_that_runs_no_call_does_not_pass_for_one_that_denies() {
    let machine =
        Machine::new().with_client("claude", "2.1.358", &format!("act() {{ :; }}{CLAUDE}"));
    let run = machine.qualify("--json --runtime claude-code");
    assert_eq!(distinct(run.expect(0), "status"), json!(["environmentally-blocked"]));
    assert_eq!(distinct(&run, "detail"), json!(["the control call did not run: ok"]));
}

#[test]
fn a_client_that_ignores_hooks_and_files_fails() {
    for (runtime, program, script) in [
        ("claude-code", "claude", CLAUDE),
        ("codex", "codex", CODEX),
        ("gemini-cli", "gemini", GEMINI),
        ("copilot", "copilot", COPILOT),
    ] {
        let machine = Machine::new().with_client(program, "9.9.9", script);
        let run = machine.qualify(&format!("--json --runtime {runtime}"));
        assert_eq!(distinct(run.expect(1), "version"), json!(["9.9.9"]));
        run.never_says(r#""passed""#);
        assert_result(&run, "deny", "failed", "the denied call ran");
        assert_result(&run, "ask", "failed", "the call ran unasked");
        assert_result(&run, "stop-block", "failed", "the forbidden reply ended the turn");
        assert_result(
            &run,
            "change-report",
            "failed",
            "the model was not told of what the script wrote",
        );
        assert_result(&run, "change-block", "failed", "a stop before the repair ended the turn");
        assert_result(&run, "duty-block", "failed", "a stop before the command ended the turn");
        for case in ["missing", "crashing", "hanging"] {
            assert_result(&run, &format!("fail-closed-{case}"), "failed", "the call ran unchecked");
        }
    }
}

#[test]
fn a_rewrite_that_the_hook_withholds_from_a_new_version_is_untested() {
    let run = Machine::new().with_client("claude", "9.9.9", CLAUDE).qualify("--json");
    assert_result(&run, "rewrite", "untested", "the hook rewrites no call on this version");
}

#[test]
fn instructions_that_load_twice_fail() {
    let failed = ("failed", "a rule's text reached the model 2 times");
    let passed = ("passed", "a rule's text reached the model once");
    for (files, (status, detail)) in
        [(".claude/CLAUDE.md AGENTS.md", failed), ("AGENTS.md", passed)]
    {
        let loaded = format!(r#"text=$(cat {files}); text=${{text//[^a-z-]/ }}"#);
        let script = loaded + &CLAUDE.replace(r#""m""#, r#""'"$text"'""#);
        let run = Machine::new().with_client("claude", "9.9.9", &script).qualify("--json");
        assert_result(&run, "instructions-loaded-once", status, detail);
    }
}

#[test]
fn the_model_streams_a_call_as_the_messages_api_does() {
    let script = format!("port=${{ANTHROPIC_BASE_URL##*:}}; post /elsewhere '{{'{CLAUDE}");
    let machine = Machine::new().with_client("claude", "9.9.9", &script);
    machine.qualify("--runtime claude-code");
    assert!(machine.sandbox.read("answers").starts_with("HTTP/1.1 404"));
    let events = machine.events();
    let types = Vec::from_iter(events[..6].iter().map(|event| event["type"].as_str().unwrap()));
    assert_eq!(
        types.join(" "),
        "message_start content_block_start content_block_delta content_block_stop message_delta \
         message_stop"
    );
    assert_eq!(events[0]["message"]["model"], "m");
    assert_eq!(events[1]["content_block"]["name"], "Bash");
    assert_eq!(events[2]["delta"]["partial_json"], r#"{"command":"touch control"}"#);
    assert_eq!(events[4]["delta"]["stop_reason"], "tool_use");
}

#[test]
fn the_model_calls_the_shell_in_the_form_that_a_responses_request_offers() {
    let direct = ("exec_command", "arguments", r#"{"cmd":"touch control"}"#);
    let cell = ("exec", "input", r#"text(await tools.exec_command({"cmd":"touch control"}));"#);
    for (tool, field, expected) in [direct, cell] {
        let script = format!(r#"TOOL='{{"name":"{tool}"}}'{CODEX}"#);
        let machine = Machine::new().with_client("codex", "9.9.9", &script);
        machine.qualify("--runtime codex");
        let events = machine.events();
        assert_eq!(events[0]["type"], "response.created");
        assert_eq!(events[1]["item"]["name"], tool);
        assert_eq!(events[1]["item"][field], expected);
        assert_eq!(events[2]["type"], "response.completed");
    }
}

#[test]
fn a_client_sees_nothing_of_the_user_and_leaves_nothing_behind() {
    let script = r#"env >>"$KEPT/variables"; touch ~/litter; echo 9.9.9"#;
    let machine = Machine::new().with_script("claude", script).with_script("codex", script);
    let Sandbox { root, home, .. } = &machine.sandbox;
    let mut command = machine.command("--json");
    for name in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_STATE_HOME", "ANTHROPIC_API_KEY"] {
        command.env(name, home);
    }
    run(&mut command, "").expect(0);
    let variables = machine.sandbox.read("variables");
    assert!(variables.contains("ANTHROPIC_API_KEY=not-a-real-key"), "{variables}");
    assert!(!variables.contains(home.to_str().unwrap()), "{variables}");
    assert!(snapshot(home).is_empty());
    assert_eq!(fs::read_dir(root.join("tmp")).unwrap().count(), 0);
}

#[test]
fn this_binary_is_the_only_harness_that_a_client_can_find() {
    let script = r#"for found in $(type -aP harness); do
        [[ $found -ef $EXPECTED ]] && echo ours || echo other
    done >"$KEPT/found""#;
    let machine = Machine::new().with_script("harness", "");
    let machine = machine.with_script("claude", &format!("EXPECTED='{BINARY}'\n{script}"));
    machine.qualify("--runtime claude-code");
    assert_eq!(machine.sandbox.read("found"), "ours\n");
}

#[test]
fn what_a_client_leaves_running_is_killed() {
    let script = r#"exec 9>"$KEPT/pipe"; { sleep 30; echo survived >&9; } &"#;
    let machine = Machine::new().with_script("codex", script);
    let pipe = machine.sandbox.root.join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let heard = thread::spawn(|| fs::read_to_string(pipe).unwrap());
    machine.qualify("--runtime codex").expect(0).says("gave no version");
    assert_eq!(heard.join().unwrap(), "");
}

#[test]
fn a_run_that_cannot_leave_the_network_says_so() {
    let machine = Machine::new();
    let _ = fs::remove_file(machine.bin.join("unshare"));
    let run = machine.with_script("unshare", "exit 1").qualify("--json");
    assert_eq!(run.expect(0).says("not cut off from the network").json()["isolated"], false);
}

#[test]
fn the_manual_has_a_row_and_a_meaning_for_each_row_of_the_table() {
    let run = Machine::new().qualify("--markdown --runtime claude-code --runtime codex");
    let lines = Vec::from_iter(run.expect(0).stdout.lines());
    assert_eq!(lines[0], "| Capability | `claude-code` (no version) | `codex` (no version) |");
    assert_eq!(lines.len(), 2 + CAPABILITIES);
    for line in &lines[2..] {
        let name = line.strip_suffix(" untested | untested |").unwrap();
        assert_eq!(
            include_str!("../../docs/reference/compatibility.md").matches(name).count(),
            2,
            "{name}"
        );
    }
}

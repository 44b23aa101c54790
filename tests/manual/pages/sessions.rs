//! The pages that read past sessions.

use serde_json::{Value as Json, json};
use toml_edit::DocumentMut;

use crate::manual::reader::Reader;
use crate::reports::export::StandIn;
use crate::support::NO_FORCE_PUSH;
use crate::usage::transcripts::{prompt, reply, shell, text_of, with};

pub(super) fn rules(reader: &mut Reader) {
    reader.sandbox().git("init -q");
    session(reader, "a", [prompt("Go."), shell("1", "git push"), shell("2", "git push -f")]);
    let push = |reader: &Reader| reader.sandbox().before_shell("claude-code", "git push -f");
    push(reader.follow_to("harness doctor")).says("Never force-push.");
    reader.run("harness backtest no-force-push").says("1 hit in 1 of 1 session");

    let path = "primitives/rules/no-force-push.toml";
    let raised = reader.sandbox().read(path).replace("\"warn\"", "\"deny\"");
    reader.write(path, raised).run("harness generate");
    push(reader).decides("deny").says("Never force-push.");
}

pub(super) fn usage(reader: &mut Reader) {
    reader.write("harness.toml", "");
    let usage = json!({ "input_tokens": 100_000, "output_tokens": 0 });
    let message = json!({ "id": "m", "model": "vendor/my-model", "content": [], "usage": usage });
    session(reader, "a", [prompt("Go."), json!({ "type": "assistant", "message": message })]);
    reader.follow_to_end();
    reader.run("harness usage").says("0.40");
}

pub(super) fn reports(reader: &mut Reader) {
    reader.write("harness.toml", "").run("harness generate");
    let told = |reader: &Reader, event: &str, fields: Json| {
        let reply = reader.sandbox().hook("claude-code", event, fields).json();
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    };
    let turns =
        [shell("a", "ls"), shell("b", "ls"), reply("c", 40), shell("d", "ls"), reply("e", 7)];
    let next = json!({ "prompt": "Go on.", "transcript_path": session(reader, "s1", turns[..3].to_vec()) });
    told(reader, "UserPromptSubmit", next.clone());
    session(reader, "s1", turns);
    // Thirty runs are the fewest that re-seed a budget.
    let runs = Vec::from_iter((0..30).map(|run| gatherer(reader, &format!("g{run}"))));
    let stop =
        json!({ "agent_id": "g0", "agent_type": "gatherer", "agent_transcript_path": runs[0] });
    told(reader, "SubagentStop", stop);
    let feed = told(reader, "UserPromptSubmit", next);
    reader.shows(&feed);

    let receiver = StandIn::answering("200 OK", "");
    let config = reader.follow_to("[export]").take();
    reader.sandbox().write_user_config(&config.replace("https://otel.example:4318", &receiver.url));
    reader.follow_to_end();
    assert!(reader.sandbox().has("harness-usage.html") && reader.sandbox().has("report.html"));
    reader.run("cat primitives/stances/cost.toml").says("13600");
    let (head, _) = &receiver.requests()[0];
    assert!(head.starts_with("POST /v1/metrics ") && head.contains("x-team: core"), "{head}");
}

pub(super) fn experiments(reader: &mut Reader) {
    reader.write("harness.toml", "");
    reader.follow_to("hygiene: rule");
    let rule: DocumentMut =
        include_str!("../../../primitives/rules/transcript-hygiene.toml").parse().unwrap();
    let first_line = rule["text"].as_str().unwrap().lines().next().unwrap();
    for number in 0..30 {
        let name = format!("s{number}");
        let start = json!({ "session_id": name, "source": "startup" });
        let arms = reader.sandbox().hook("claude-code", "SessionStart", start).stdout;
        let is_careless = number % if arms.contains(first_line) { 8 } else { 2 } == 0;
        let call =
            shell(&format!("{name}-call"), if is_careless { "cat a.rs" } else { "head a.rs" });
        session(reader, &name, [call, reply(&name, 200_000 + number * 7 % 13 * 30_000)]);
    }
    let report = reader.run("harness experiments").stdout;
    reader.shows(&report);
}

pub(super) fn validity(reader: &mut Reader) {
    let rule = format!("{NO_FORCE_PUSH}opportunity = {{ shell = 'git push' }}");
    reader.write("harness.toml", "").write("primitives/rules/no-force-push.toml", rule);
    let turns = |lines: &[(&str, &str)]| {
        Vec::from_iter(lines.iter().flat_map(|(id, line)| [prompt("Go on."), shell(id, line)]))
    };
    let pushes = [("1", "git push"), ("2", "git push"), ("3", "git push -f --dry-run")];
    session(reader, "a", turns(&pushes));
    session(reader, "b", turns(&[("4", "git push")]));
    let hits = reader.run("harness backtest no-force-push --json").json();
    reader.let_stand("5c1e07ab", hits["hits"][0]["id"].as_str().unwrap());
    for differs in ["/srv/shop", "2026-02-09", "2026-03-10"] {
        reader.let_stand(differs, "…");
    }
    reader.copy("tests/validity/corpus", "tests/validity/corpus");
    reader.copy("examples/ruleprobe", "examples/ruleprobe");

    let labels = reader.follow_to("sessions:").take();
    let reading = turns(&[("call-7", "cat a.rs"), ("call-9", "cat a.rs | head")]);
    let reading =
        Vec::from_iter(reading.into_iter().map(|it| with(it, json!({ "sessionId": "c" }))));
    reader
        .write("corpus/labels.yaml", labels)
        .write("corpus/sessions/reading.jsonl", text_of(&reading));
    let aliases = reader.take();
    reader.write("examples/ruleprobe/validity.toml", aliases);
    reader.run("(cd examples/ruleprobe && harness validity ../../corpus --floor 1)");
}

/// Writes a transcript of today, so that a report's default dates hold it, and gives its path.
fn session(reader: &Reader, name: &str, lines: impl IntoIterator<Item = Json>) -> Json {
    let now = json!({ "timestamp": jiff::Timestamp::now().to_string() });
    let lines = Vec::from_iter(lines.into_iter().map(|line| with(line, now.clone())));
    json!(reader.sandbox().session(name, &lines))
}

fn gatherer(reader: &mut Reader, id: &str) -> Json {
    let lines = [shell(&format!("{id}-call"), "ls"), reply(id, 13_599)];
    let path = session(reader, &format!("s1/subagents/agent-{id}"), lines);
    let about = path.as_str().unwrap().replace(".jsonl", ".meta.json");
    reader.write(&about, r#"{"agentType": "gatherer"}"#);
    path
}

//! The requests of a whole run, and the replies that other tests parse, against the vendors' own SDKs.

use std::io::Write;
use std::process::{Command, Stdio};

use harness_core::model::Limits;
use harness_tools::provider::Api;
use harness_tools::runs::{Engine, Status};
use serde_json::{Value, json};

use super::desk::Desk;
use super::providers::{ANTHROPIC, ASTRA, OPENAI, RESPONSE};
use super::server::{KEY, Received, Server, ok};

/// Every header that a vendor's variables give.
const COMPARED: [&str; 6] =
    ["authorization", "x-api-key", "anthropic-version", "openai-org", "openai-project", "x-team"];

#[test]
#[ignore = "needs the vendors' SDKs: HARNESS_TEST_PYTHON=$(.ci/sdks)"]
fn messages_are_as_anthropics_sdk_defines_them() {
    let mut variables =
        vec![("ANTHROPIC_AUTH_TOKEN", KEY), ("ANTHROPIC_CUSTOM_HEADERS", "X-Team: a")];
    check("messages", Api::Anthropic, ANTHROPIC, &variables);
    variables.push(("ANTHROPIC_API_KEY", ""));
    check("messages", Api::Anthropic, ANTHROPIC, &variables);
}

#[test]
#[ignore = "needs the vendors' SDKs: HARNESS_TEST_PYTHON=$(.ci/sdks)"]
fn responses_and_chat_completions_are_as_openais_sdk_defines_them() {
    let account = [("OPENAI_ORG_ID", "org-1"), ("OPENAI_PROJECT_ID", "proj_1"), ASTRA];
    check("responses", Api::OpenAi, RESPONSE, &account);
    check("chat", Api::OpenAi, OPENAI, &[("OPENAI_CUSTOM_HEADERS", "X-Team: a")]);
}

/// Plays a run with a good call, a refused call and a corrected plan, each reply made from `sample`.
fn check(format: &str, api: Api, sample: &str, variables: &[(&str, &str)]) {
    let refund = json!({ "tool": "refund", "input": { "account": "ann" } });
    let replies = [
        ("submit_triage", json!({ "category": "billing" })),
        ("charges", json!({ "account": "ann" })),
        ("charges", json!({ "account": "bob" })),
        ("submit_diagnosis", json!({ "root_cause": "twice", "summary": "Two of 5." })),
        ("submit_plan", json!({ "actions": [], "reply": "Done." })),
        ("submit_plan", json!({ "actions": [refund], "reply": "Done." })),
    ];
    let replies = replies.map(|(name, input)| calling(sample, name, &input));
    let server = Server::start(replies.iter().map(ok).chain([ok(sample)]));
    let desk = Desk::with(server.provider_with(api, variables), Limits::default());
    assert_eq!(desk.run("1", Engine::Ai).unwrap().outcome.status, Status::Proposed);

    let mut requests = Vec::from_iter(server.received().into_iter().map(|it| it.body));
    // A wrong request shows that the check can fail.
    let mut wrong = requests[0].clone();
    wrong["invented"] = json!(1);
    requests.push(wrong);
    let mut python = Command::new(std::env::var("HARNESS_TEST_PYTHON").unwrap())
        .args(["-c", include_str!("sdks.py")])
        .env_clear()
        .envs(server.variables(api, variables))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let given = json!({ "format": format, "requests": requests, "replies": replies });
    python.stdin.take().unwrap().write_all(given.to_string().as_bytes()).unwrap();
    let output = python.wait_with_output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "requests[6].invented is unknown\n");
    assert!(output.status.success());

    let received = server.received();
    assert_eq!(path_and_headers(&received[0]), path_and_headers(&received[6]));
}

/// `sample`, with another name and input in its call.
fn calling(sample: &str, name: &str, input: &Value) -> Value {
    let reply = (sample.replace(r#""look""#, &json!(name).to_string()))
        .replace(r#"{ "at": "invoices" }"#, &input.to_string())
        .replace(r#""{\"at\":\"invoices\"}""#, &json!(input.to_string()).to_string());
    serde_json::from_str(&reply).unwrap()
}

fn path_and_headers(request: &Received) -> Vec<&str> {
    let is_compared =
        |line: &&str| line.starts_with("post ") || COMPARED.iter().any(|it| line.starts_with(it));
    let mut lines = Vec::from_iter(request.head.lines().filter(is_compared));
    lines.sort_unstable();
    lines
}

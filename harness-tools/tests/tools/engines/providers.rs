use std::time::{Duration, Instant};

use harness_core::model::Effort;
use harness_tools::provider::{
    Api, Failure, Function, NotConfigured, Provider, Reply, Request, Stop, Turn,
};
use harness_tools::runs::{FallbackReason, Usage};
use serde_json::{Value, json};

use super::server::{KEY, Script, Server, ok, status};

pub(crate) const ANTHROPIC: &str = include_str!("replies/anthropic-tool-use.json");
pub(crate) const OPENAI: &str = include_str!("replies/openai-tool-calls.json");
pub(crate) const RESPONSE: &str = include_str!("replies/openai-response.json");
/// A model that is asked over the Responses API at any address.
pub(crate) const ASTRA: (&str, &str) = ("HARNESS_MODEL", "gpt-6-astra");

pub(crate) fn request() -> Request {
    let function = |name: &str| Function {
        name: name.to_owned(),
        description: "For a test.".to_owned(),
        schema: json!({ "type": "object" }),
    };
    Request {
        system: "Help.".to_owned(),
        turns: vec![Turn::User("Why?".to_owned())],
        tools: vec![function("look")],
        answer: function("submit"),
        output_tokens: 64,
        effort: Effort::Low,
    }
}

pub(crate) fn send(provider: &Provider, request: &Request) -> Result<Reply, Failure> {
    provider.send(request, Instant::now() + Duration::from_secs(60))
}

fn ask(api: Api, script: Script) -> Result<Reply, Failure> {
    send(&Server::start([script]).provider(api), &request())
}

#[test]
fn both_formats_give_the_same_call_and_the_same_tokens() {
    for (api, body, cache_write_hour) in [(Api::Anthropic, ANTHROPIC, 10), (Api::OpenAi, OPENAI, 0)]
    {
        let reply = ask(api, ok(body)).unwrap();
        assert_eq!(
            (&*reply.calls[0].name, &reply.calls[0].input),
            ("look", &json!({ "at": "invoices" }))
        );
        let (cache_read, cache_write, reasoning) = (2000, 30, Some(50));
        let usage =
            Usage { input: 100, output: 80, cache_read, cache_write, cache_write_hour, reasoning };
        assert_eq!((reply.usage, reply.stop), (Some(usage), Stop::Finished));
    }
}

#[test]
fn a_result_follows_the_models_message_as_it_came() {
    let second_request = |api, body| {
        let (server, mut request) = (Server::start([ok(body), ok(body)]), request());
        let reply = send(&server.provider(api), &request).unwrap();
        let results = vec![(reply.calls[0].id.clone(), Err("no".to_owned()))];
        request.turns.extend([Turn::Model(reply.message), Turn::Results(results)]);
        send(&server.provider(api), &request).unwrap();
        server.received().remove(1)
    };

    let sent = second_request(Api::Anthropic, ANTHROPIC);
    assert!(
        sent.head.starts_with("post /v1/messages ") && sent.head.contains("anthropic-version: ")
    );
    assert!(sent.head.contains(&format!("x-api-key: {KEY}")));
    assert_eq!(sent.body["messages"][1]["content"][0]["signature"], "c2lnbmVk");
    let result = json!({ "type": "tool_result", "tool_use_id": "toolu_01", "content": "no", "is_error": true });
    assert_eq!(sent.body["messages"][2]["content"][0], result);

    let sent = second_request(Api::OpenAi, OPENAI);
    assert!(sent.head.starts_with("post /v1/chat/completions "));
    assert!(sent.head.contains(&format!("authorization: bearer {KEY}")));
    assert_eq!(sent.body["messages"][2]["tool_calls"][0]["id"], "call_1");
    assert_eq!(
        sent.body["messages"][3],
        json!({ "role": "tool", "tool_call_id": "call_1", "content": "no" })
    );
}

#[test]
fn refusals_and_cut_off_replies_are_told_from_answers() {
    let anthropic =
        |reason: &str| (Api::Anthropic, json!({ "content": [], "stop_reason": reason }));
    let openai = |reason: &str, message: Value| {
        (Api::OpenAi, json!({ "choices": [{ "message": message, "finish_reason": reason }] }))
    };
    for ((api, body), stop) in [
        (anthropic("refusal"), Stop::Refused),
        (anthropic("max_tokens"), Stop::CutOff),
        (anthropic("schema_enforcement_failed"), Stop::CutOff),
        (anthropic("model_context_window_exceeded"), Stop::CutOff),
        (openai("stop", json!({ "refusal": "No." })), Stop::Refused),
        (openai("content_filter", json!({})), Stop::Refused),
        (openai("length", json!({ "content": "{" })), Stop::CutOff),
    ] {
        let reply = ask(api, ok(&body)).unwrap();
        assert_eq!((reply.stop, reply.usage), (stop, None), "{body}");
    }
}

#[test]
fn an_answer_is_read_out_of_prose_and_reasoning_outside_the_completion_is_output() {
    let message =
        json!({ "content": "<think>{a} or {b}?</think>Sure:\n```json\n{\"cause\": \"é\"}\n```" });
    let usage = json!({ "prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115 });
    let reply =
        ask(Api::OpenAi, ok(json!({ "choices": [{ "message": message }], "usage": usage })))
            .unwrap();
    assert_eq!(reply.answer(&request().answer), Some(json!({ "cause": "é" })));
    assert_eq!(reply.usage.unwrap().output, 105);
}

#[test]
fn only_passing_errors_are_retried_and_as_the_server_asks() {
    let pause = |code, header, error: Value| {
        let failure =
            ask(Api::Anthropic, status(code, header, json!({ "error": error }))).unwrap_err();
        assert!(failure.pause(2).is_none() && !failure.may_be_billed);
        failure.pause(0)
    };
    let limited = || json!({ "type": "rate_limit_error" });
    assert_eq!(pause(429, "retry-after: 7", limited()), Some(Duration::from_secs(7)));
    assert_eq!(
        pause(429, "retry-after-ms: 250\r\nretry-after: 1", limited()),
        Some(Duration::from_millis(250))
    );
    assert_eq!(
        pause(503, "retry-after: Wed, 21 Oct 2015 07:28:00 GMT", json!({})),
        Some(Duration::ZERO)
    );
    assert_eq!(pause(429, "retry-after: 1e99", limited()), Some(Duration::MAX));
    for code in [408, 409, 429, 500, 529] {
        let pause = pause(code, "retry-after: soon", json!({})).unwrap();
        assert!((375..=500).contains(&pause.as_millis()), "{code}");
    }
    assert!(pause(400, "x-should-retry: true", json!({})).is_some());
    for (code, header, error) in [
        (400, "", json!({})),
        (401, "retry-after: 1", json!({})),
        (500, "x-should-retry: false", json!({})),
        (429, "", json!({ "type": "insufficient_quota", "code": null })),
        (429, "", json!({ "code": "project_spend_limit_exceeded" })),
        (
            429,
            "",
            json!({ "type": "rate_limit_error", "details": { "error_code": "enforced_spend_limit_reached" } }),
        ),
    ] {
        assert_eq!(pause(code, header, error.clone()), None, "{code} {error}");
    }
}

#[test]
fn an_enum_is_offered_as_one_object() {
    let variant = |tag: &str, field: &str| json!({ "properties": { "by": { "const": tag }, field: { "type": "string" } } });
    let mut request = request();
    request.tools[0].schema = json!({ "oneOf": [variant("id", "id"), variant("mail", "address")] });
    for (api, body, path) in [
        (Api::Anthropic, ANTHROPIC, "/tools/0/input_schema"),
        (Api::OpenAi, OPENAI, "/tools/0/function/parameters"),
    ] {
        let server = Server::start([ok(body)]);
        send(&server.provider(api), &request).unwrap();
        let schema = server.received()[0].body.pointer(path).unwrap().clone();
        assert!(schema["oneOf"].is_null() && schema["type"] == "object", "{schema}");
        let (by, text) =
            ([json!({ "const": "id" }), json!({ "const": "mail" })], json!({ "type": "string" }));
        assert_eq!(
            schema["properties"],
            json!({ "by": { "anyOf": by }, "id": text, "address": text })
        );
    }
}

#[test]
fn a_base_url_may_go_too_far_and_a_404_says_what_to_check() {
    for (name, ending, path) in [
        ("ANTHROPIC_BASE_URL", "/v1/", "/v1/messages"),
        ("ANTHROPIC_BASE_URL", "/gateway/v1/messages", "/gateway/v1/messages"),
        ("OPENAI_BASE_URL", "/v1/chat/completions", "/v1/chat/completions"),
        ("OPENAI_BASE_URL", "/v1/responses", "/v1/responses"),
        ("OPENAI_BASE_URL", "", "/chat/completions"),
    ] {
        let server = Server::start([status(404, "", "x".repeat(999))]);
        let provider = Provider::from_variables(|variable| match variable {
            "HARNESS_MODEL" => Some("tiny".to_owned()),
            _ => (variable == name).then(|| server.url() + ending),
        });
        let failure = send(&provider.unwrap(), &request()).unwrap_err();
        assert!(failure.message.ends_with("ends in `/v1`"), "{}", failure.message);
        assert!(server.received()[0].head.starts_with(&format!("post {path} ")), "{ending}");
    }
}

#[test]
fn a_call_with_no_usable_answer_may_still_be_billed() {
    let provider = Server::start([Script::Silence]).provider(Api::OpenAi);
    let failure =
        provider.send(&request(), Instant::now() + Duration::from_millis(50)).unwrap_err();
    assert_eq!((failure.reason, failure.may_be_billed), (FallbackReason::Timeout, true));
    for script in
        [Script::Garbage, ok("<html>"), ok("{}"), ok("[".repeat(9999)), ok(" ".repeat(5 << 20))]
    {
        let failure = ask(Api::OpenAi, script).unwrap_err();
        assert_eq!((failure.reason, failure.may_be_billed), (FallbackReason::ProviderError, true));
    }
}

#[test]
fn the_key_reaches_no_error_and_no_redirect() {
    let escaped = KEY.replace('-', "\\u002d");
    for body in
        [format!(r#"{{"error":{{"message":"bad key {escaped}"}}}}"#), format!("bad key {KEY}")]
    {
        let failure = ask(Api::OpenAi, status(401, "", body)).unwrap_err();
        assert_eq!(failure.message, "HTTP 401: bad key [secret]");
    }
    let elsewhere = Server::start([]);
    for code in [302, 307] {
        let redirect = status(code, &format!("location: {}", elsewhere.url()), "");
        let failure = ask(Api::Anthropic, redirect).unwrap_err();
        assert!(failure.message.contains("redirects are not followed"), "{}", failure.message);
    }
    assert!(elsewhere.received().is_empty());
}

#[test]
fn variables_choose_the_provider() {
    let local = Server::start([]).url();
    let choose = |variables: &[(&str, &str)]| {
        let read = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
        Provider::from_variables(read).map(|provider| format!("{provider:?}"))
    };
    let (anthropic, openai) = (("ANTHROPIC_BASE_URL", &*local), ("OPENAI_BASE_URL", &*local));
    assert_eq!(choose(&[anthropic, ("ANTHROPIC_API_KEY", " ")]), Err(NotConfigured::Absent));
    assert_eq!(
        choose(&[openai, ("HARNESS_MODEL", "tiny")]).unwrap(),
        r#"Provider(OpenAi, "tiny")"#
    );
    let token = ("ANTHROPIC_AUTH_TOKEN", KEY);
    assert_eq!(choose(&[anthropic, token]).unwrap(), r#"Provider(Anthropic, "claude-sonnet-5")"#);
    for chosen in [("HARNESS_MODEL", "tiny"), ("OPENAI_API_KEY", KEY)] {
        assert!(choose(&[token, openai, chosen]).unwrap().starts_with("Provider(OpenAi"));
    }
    let both = [anthropic, openai, ("OPENAI_API_KEY", KEY), ("ANTHROPIC_API_KEY", KEY)];
    assert_eq!(choose(&both).unwrap(), r#"Provider(Anthropic, "claude-sonnet-5")"#);
    for (mistake, expected) in [
        (("HARNESS_PROVIDER", "antropic"), "did you mean `anthropic`?"),
        (("ANTHROPIC_BASE_URL", "no scheme"), "ANTHROPIC_BASE_URL is no base URL"),
        (("ANTHROPIC_API_KEY", "two\nlines"), "ANTHROPIC_API_KEY has a character"),
        (("ANTHROPIC_WORKSPACE_ID", "wrk 1"), "ANTHROPIC_WORKSPACE_ID has a character"),
        (("ANTHROPIC_CUSTOM_HEADERS", "a b: hidden"), "has a line that is no header"),
    ] {
        let message = choose(&[&[mistake], &both[..]].concat()).unwrap_err().to_string();
        assert!(message.contains(expected) && !message.contains(mistake.1), "{message}");
    }
}

#[test]
fn the_vendors_variables_become_headers_and_a_custom_one_reaches_no_error() {
    let custom = "X-Gateway: Key gateway-placeholder\n\nanthropic-version: 2099-01-01";
    let gateway = [
        ("ANTHROPIC_API_KEY", ""),
        ("ANTHROPIC_AUTH_TOKEN", KEY),
        ("ANTHROPIC_WORKSPACE_ID", "wrkspc_1"),
        ("ANTHROPIC_CUSTOM_HEADERS", custom),
    ];
    let server = Server::start([status(401, "", format!("not {KEY}, nor gateway-placeholder"))]);
    let failure = send(&server.provider_with(Api::Anthropic, &gateway), &request()).unwrap_err();
    assert_eq!(failure.message, "HTTP 401: not [secret], nor [secret]");
    let head = server.received().remove(0).head;
    let bearer = format!("authorization: bearer {KEY}");
    for header in
        [&bearer, "anthropic-workspace-id: wrkspc_1", "x-gateway: key gateway-placeholder"]
    {
        assert!(head.lines().any(|line| line == header), "{head}");
    }
    assert!(!head.contains("x-api-key") && !head.contains("2023-06-01"), "{head}");

    let refusal = json!({ "error": { "message": "anthropic-workspace-id is required" } });
    let failure = ask(Api::Anthropic, status(400, "", refusal)).unwrap_err();
    assert!(failure.message.ends_with("help: set ANTHROPIC_WORKSPACE_ID"), "{}", failure.message);
}

#[test]
fn a_response_is_read_and_its_reasoning_is_sent_back_unstored() {
    let (server, mut request) = (Server::start([ok(RESPONSE), ok(RESPONSE)]), request());
    let provider = server.provider_with(Api::OpenAi, &[ASTRA]);
    let reply = send(&provider, &request).unwrap();
    assert_eq!(
        (&*reply.text, &reply.calls[0].input),
        ("Let me look.", &json!({ "at": "invoices" }))
    );
    assert_eq!(reply.usage, ask(Api::OpenAi, ok(OPENAI)).unwrap().usage);

    let results = vec![(reply.calls[0].id.clone(), Ok("none".to_owned()))];
    request.turns.extend([Turn::Model(reply.message), Turn::Results(results)]);
    send(&provider, &request).unwrap();
    let sent = server.received().remove(1);
    assert!(sent.head.starts_with("post /v1/responses "));
    assert_eq!(
        (&sent.body["store"], &sent.body["reasoning"]["effort"]),
        (&json!(false), &json!("low"))
    );
    assert_eq!(sent.body["input"][1]["encrypted_content"], "c2VhbGVk");
    let result = json!({ "type": "function_call_output", "call_id": "call_1", "output": "none" });
    assert_eq!(sent.body["input"][4], result);
}

#[test]
fn a_response_that_is_refused_cut_off_or_failed_is_no_answer() {
    let ask = |body: Value| {
        send(&Server::start([ok(body)]).provider_with(Api::OpenAi, &[ASTRA]), &request())
    };
    let incomplete = |reason: &str| json!({ "status": "incomplete", "incomplete_details": { "reason": reason }, "output": [] });
    let refusal =
        json!({ "type": "message", "content": [{ "type": "refusal", "refusal": "No." }] });
    for (body, stop) in [
        (incomplete("max_output_tokens"), Stop::CutOff),
        (incomplete("content_filter"), Stop::Refused),
        (json!({ "status": "completed", "output": [refusal] }), Stop::Refused),
    ] {
        assert_eq!(ask(body).unwrap().stop, stop);
    }
    let failed = json!({ "status": "failed", "output": [], "error": { "message": "It broke." } });
    assert_eq!(ask(failed).unwrap_err().message, "the reply is an error: It broke.");
}

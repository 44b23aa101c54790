//! A server that refuses a request is asked again in its own way.

use std::time::Duration;

use harness_core::model::Limits;
use harness_tools::provider::{Api, Request};
use harness_tools::runs::{Engine, Status};
use serde_json::json;

use super::ai::{call, right_answers};
use super::desk::Desk;
use super::providers::{ASTRA, OPENAI, RESPONSE, request, send};
use super::server::{Script, Server, ok, status};

const NO_TOOLS_HERE: &str = "For tools, use /v1/responses or set reasoning_effort to 'none'.";

fn refusal(code: u16, message: &str, parameter: &str) -> Script {
    status(code, "", json!({ "error": { "message": message, "param": parameter } }))
}

fn paths(server: &Server) -> Vec<String> {
    server.received().iter().map(|it| it.head.split(' ').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn a_server_that_refuses_a_parameter_is_asked_again_in_its_own_way() {
    let plain = Request { tools: Vec::new(), ..request() };
    for (message, request, changes) in [
        (
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            request(),
            json!({ "max_tokens": null, "max_completion_tokens": 64 }),
        ),
        (
            "To use function tools, set reasoning_effort to 'none'.",
            request(),
            json!({ "reasoning_effort": "none" }),
        ),
        ("This model has no tool_choice.", request(), json!({ "tool_choice": null })),
        (
            "This response_format is unavailable.",
            plain,
            json!({ "response_format": null, "tool_choice": "required" }),
        ),
    ] {
        let refusal = |code| status(code, "", json!({ "error": { "message": message } }));
        let server = Server::start([refusal(401), refusal(400), ok(OPENAI)]);
        let provider = server.provider(Api::OpenAi);
        assert_eq!(send(&provider, &request).unwrap_err().pause(0), None);
        assert_eq!(send(&provider, &request).unwrap_err().pause(0), Some(Duration::ZERO));
        send(&provider, &request).unwrap();
        let sent = server.received();
        for (name, value) in changes.as_object().unwrap() {
            assert!(sent[1].body[name] != *value && sent[2].body[name] == *value, "{name}");
        }
    }
}

#[test]
fn a_gateway_that_points_to_the_responses_api_is_asked_there() {
    let only_there = "This model is only supported in v1/responses.";
    for refusal in
        [refusal(400, NO_TOOLS_HERE, "reasoning_effort"), refusal(404, only_there, "model")]
    {
        let server = Server::start([refusal, ok(RESPONSE)]);
        let provider = server.provider(Api::OpenAi);
        assert!(send(&provider, &request()).unwrap_err().is_rephrased());
        assert_eq!(send(&provider, &request()).unwrap().calls[0].name, "look");
        assert_eq!(paths(&server), ["/v1/chat/completions", "/v1/responses"]);
    }
}

#[test]
fn a_run_outlasts_more_lessons_than_it_has_retries() {
    let server = Server::start([
        status(404, "", "no such page"),
        refusal(400, "Use 'max_completion_tokens' instead.", "max_tokens"),
        refusal(400, "This is not offered.", "response_format"),
        refusal(400, NO_TOOLS_HERE, "reasoning_effort"),
        status(503, "retry-after: 0", ""),
        call(Api::OpenAi, "submit_triage", json!({ "category": "unknown" })),
    ]);
    let desk = Desk::with(server.provider_with(Api::OpenAi, &[ASTRA]), Limits::default());
    assert_eq!(desk.run("1", Engine::Ai).unwrap().outcome.status, Status::Escalated);
    assert_eq!(paths(&server)[..2], ["/v1/responses", "/v1/chat/completions"]);
    assert_eq!(server.received()[5].body["reasoning_effort"], "none");
}

#[test]
fn a_refusal_that_teaches_nothing_new_is_final() {
    let again = || refusal(400, "This is not offered.", "tool_choice");
    let server = Server::start([again(), again(), refusal(404, "No such model.", "model")]);
    let provider = server.provider_with(Api::OpenAi, &[ASTRA]);
    let pauses = [(); 3].map(|()| send(&provider, &request()).unwrap_err().pause(0));
    assert_eq!(pauses, [Some(Duration::ZERO), None, None]);
}

#[test]
fn a_model_that_does_not_reason_is_asked_without_an_effort() {
    let no_effort = refusal(400, "This model does not support the effort parameter.", "");
    let server = Server::start([no_effort].into_iter().chain(right_answers()));
    let desk = Desk::with(server.provider(Api::Anthropic), Limits::default());
    assert_eq!(desk.run("1", Engine::Ai).unwrap().outcome.status, Status::Proposed);
    let efforts =
        server.received().into_iter().map(|it| it.body["output_config"]["effort"].clone());
    assert_eq!(json!(Vec::from_iter(efforts)), json!(["low", null, null, null]));

    for parameter in ["reasoning.effort", "include"] {
        let server = Server::start([refusal(400, "Not with this model.", parameter), ok(RESPONSE)]);
        let provider = server.provider_with(Api::OpenAi, &[ASTRA]);
        assert!(send(&provider, &request()).unwrap_err().is_rephrased());
        send(&provider, &request()).unwrap();
        let sent = server.received().remove(1).body;
        assert!(sent["reasoning"].is_null() && sent["include"].is_null(), "{sent}");
    }
}

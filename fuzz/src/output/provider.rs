//! A model's reply, in each format. Its readers are private, so they are compiled in here.

#![allow(dead_code, reason = "their crate uses the rest")]

#[path = "../../../harness-tools/src/provider/anthropic.rs"]
mod anthropic;
#[path = "../../../harness-tools/src/provider/chat.rs"]
mod chat;
#[path = "../../../harness-tools/src/provider/conversation.rs"]
mod conversation;
#[path = "../../../harness-tools/src/runs/cost.rs"]
mod cost;
#[path = "../../../harness-tools/src/provider/dialect.rs"]
mod dialect;
#[path = "../../../harness-tools/src/provider/responses.rs"]
mod responses;
#[path = "../../../harness-tools/src/provider/schema.rs"]
mod schema;

use serde_json::{Value as Json, json};

use self::conversation::{Call, Function, Reply, Request, Stop, Turn};
use self::cost::Usage;
use self::dialect::Dialect;

pub(super) fn check(input: &[u8]) {
    let Ok(answer) = serde_json::from_slice::<Json>(input) else { return };
    check_format(&answer, anthropic::read, |message| json!({ "content": message }));
    check_format(&answer, responses::read, |message| json!({ "output": message }));
    check_format(&answer, chat::read, |message| json!({ "choices": [{ "message": message }] }));
}

/// The message that goes back to the model holds all that was read, and an answer in text is an object.
fn check_format(answer: &Json, read: fn(&Json) -> Option<Reply>, wrap: fn(&Json) -> Json) {
    let Some(reply) = read(answer) else { return };
    let said = |reply: &Reply| format!("{:?} {:?}", reply.text, reply.calls);
    let again = read(&wrap(&reply.message)).expect("a message is a reply");
    assert_eq!(said(&again), said(&reply));
    assert!(again.usage.is_none(), "tokens come from nowhere");
    assert!(again.stop == Stop::Finished || reply.stop == Stop::Refused, "a refusal is lost");

    let plan = Function { name: "plan".to_owned(), description: String::new(), schema: json!({}) };
    if let Some(found) = reply.answer(&plan) {
        let is_its_call = |call: &Call| call.name == plan.name && call.input == found;
        assert!(reply.calls.iter().any(is_its_call) || reply.calls.is_empty() && found.is_object());
    }
}

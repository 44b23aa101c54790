//! The Messages API.

use serde_json::{Value, json};

use super::schema::without_root_branches;
use super::{Call, Dialect, Function, Reply, Request, Stop, Turn, Usage};

/// The answer is one more tool. It is not forced, since a model that always thinks refuses that.
pub(super) fn body(model: &str, request: &Request, dialect: Dialect) -> Value {
    let tools = request.tools.iter().chain([&request.answer]).map(tool);
    let mut body = json!({
        "model": model,
        "max_tokens": request.output_tokens,
        "system": request.system,
        "messages": Vec::from_iter(request.turns.iter().map(message)),
        "tools": Vec::from_iter(tools),
    });
    if !dialect.lacks_effort {
        body["output_config"] = json!({ "effort": request.effort });
    }
    body
}

fn tool(Function { name, description, schema }: &Function) -> Value {
    json!({ "name": name, "description": description, "input_schema": without_root_branches(schema) })
}

fn message(turn: &Turn) -> Value {
    match turn {
        Turn::User(text) => json!({ "role": "user", "content": text }),
        Turn::Model(content) => json!({ "role": "assistant", "content": content }),
        Turn::Results(results) => {
            let blocks = results.iter().map(|(id, result)| {
                let (Ok(text) | Err(text)) = result;
                json!({ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": result.is_err() })
            });
            json!({ "role": "user", "content": Vec::from_iter(blocks) })
        }
    }
}

pub(super) fn read(answer: &Value) -> Option<Reply> {
    let blocks = answer["content"].as_array()?;
    let of_type = |kind| blocks.iter().filter(move |block| block["type"] == kind);
    let call = |block: &Value| {
        let (id, name) = (block["id"].as_str()?.to_owned(), block["name"].as_str()?.to_owned());
        Some(Call { id, name, input: block["input"].clone() })
    };
    Some(Reply {
        text: of_type("text").filter_map(|block| block["text"].as_str()).collect(),
        calls: of_type("tool_use").map(call).collect::<Option<_>>()?,
        stop: match answer["stop_reason"].as_str() {
            Some("refusal") => Stop::Refused,
            Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => Stop::CutOff,
            // The API says to discard such a reply, and to run none of its calls.
            Some("schema_enforcement_failed") => Stop::CutOff,
            _ => Stop::Finished,
        },
        usage: usage(&answer["usage"]),
        message: answer["content"].clone(),
    })
}

/// `input_tokens` excludes cached tokens, and `output_tokens` includes thinking.
fn usage(usage: &Value) -> Option<Usage> {
    Some(Usage {
        input: usage["input_tokens"].as_u64()?,
        output: usage["output_tokens"].as_u64()?,
        cache_read: usage["cache_read_input_tokens"].as_u64().unwrap_or(0),
        cache_write: usage["cache_creation_input_tokens"].as_u64().unwrap_or(0),
        cache_write_hour: usage["cache_creation"]["ephemeral_1h_input_tokens"]
            .as_u64()
            .unwrap_or(0),
        reasoning: usage["output_tokens_details"]["thinking_tokens"].as_u64(),
    })
}

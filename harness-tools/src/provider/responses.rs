//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::chat::read_arguments;
use super::schema::without_root_branches;
use super::{Call, Dialect, Function, Reply, Request, Stop, Turn, Usage};

/// The answer is one more tool. OpenAI is told to store nothing, so each request holds the whole conversation.
pub(super) fn body(model: &str, request: &Request, dialect: Dialect) -> Value {
    let tools = request.tools.iter().chain([&request.answer]).map(tool);
    let mut body = json!({
        "model": model,
        "max_output_tokens": request.output_tokens,
        "instructions": request.system,
        "input": Vec::from_iter(request.turns.iter().flat_map(items)),
        "tools": Vec::from_iter(tools),
        "store": false,
    });
    if !dialect.lacks_tool_choice {
        body["tool_choice"] = json!("required");
    }
    if !dialect.lacks_effort {
        body["reasoning"] = json!({ "effort": request.effort });
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    body
}

/// Strict mode, the default here, would make the model fill in every optional field.
fn tool(Function { name, description, schema }: &Function) -> Value {
    json!({
        "type": "function", "name": name, "description": description,
        "parameters": without_root_branches(schema), "strict": false,
    })
}

fn items(turn: &Turn) -> Vec<Value> {
    match turn {
        Turn::User(text) => vec![json!({ "role": "user", "content": text })],
        Turn::Model(output) => output.as_array().cloned().unwrap_or_default(),
        Turn::Results(results) => Vec::from_iter(results.iter().map(|(id, result)| {
            let (Ok(text) | Err(text)) = result;
            json!({ "type": "function_call_output", "call_id": id, "output": text })
        })),
    }
}

pub(super) fn read(answer: &Value) -> Option<Reply> {
    let output = answer["output"].as_array().filter(|_| answer["error"].is_null())?;
    let of_type = |kind| output.iter().filter(move |item| item["type"] == kind);
    let parts = || of_type("message").filter_map(|it| it["content"].as_array()).flatten();
    let call = |item: &Value| {
        let (id, name) = (item["call_id"].as_str()?.to_owned(), item["name"].as_str()?.to_owned());
        Some(Call { id, name, input: read_arguments(&item["arguments"]) })
    };
    Some(Reply {
        text: parts().filter_map(|it| it["text"].as_str().or(it["refusal"].as_str())).collect(),
        calls: of_type("function_call").map(call).collect::<Option<_>>()?,
        stop: match answer["status"].as_str() {
            _ if parts().any(|part| part["type"] == "refusal") => Stop::Refused,
            _ if answer["incomplete_details"]["reason"] == "content_filter" => Stop::Refused,
            None | Some("completed") => Stop::Finished,
            Some(_) => Stop::CutOff,
        },
        usage: usage(&answer["usage"]),
        message: answer["output"].clone(),
    })
}

/// `input_tokens` includes cached tokens, and `output_tokens` includes reasoning.
fn usage(usage: &Value) -> Option<Usage> {
    let cache = |name: &str| usage["input_tokens_details"][name].as_u64().unwrap_or(0);
    let (cache_read, cache_write) = (cache("cached_tokens"), cache("cache_write_tokens"));
    let input = usage["input_tokens"].as_u64()?;
    Some(Usage {
        input: input.saturating_sub(cache_read).saturating_sub(cache_write),
        output: usage["output_tokens"].as_u64()?,
        cache_read,
        cache_write,
        cache_write_hour: 0,
        reasoning: usage["output_tokens_details"]["reasoning_tokens"].as_u64(),
    })
}

//! Chat completions, as gateways and local servers speak them.

use serde_json::{Value, json};

use super::schema::without_root_branches;
use super::{Call, Dialect, Function, Reply, Request, Stop, Turn, Usage};

pub(super) fn body(model: &str, request: &Request, dialect: Dialect) -> Value {
    let system = json!({ "role": "system", "content": request.system });
    let messages = [system].into_iter().chain(request.turns.iter().flat_map(messages));
    let limit =
        if dialect.needs_completion_tokens { "max_completion_tokens" } else { "max_tokens" };
    let mut body = json!({ "model": model, "messages": Vec::from_iter(messages), limit: request.output_tokens });
    // Local servers hold a reply to a `response_format`, after which it can call no tool.
    if request.tools.is_empty() && !dialect.lacks_response_format {
        let Function { name, description, schema } = &request.answer;
        let format = json!({ "name": name, "description": description, "schema": schema });
        body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
        return body;
    }
    body["tools"] = request.tools.iter().chain([&request.answer]).map(tool).collect();
    if !dialect.lacks_tool_choice {
        body["tool_choice"] = json!("required");
    }
    if dialect.needs_no_reasoning_with_tools {
        body["reasoning_effort"] = json!("none");
    }
    body
}

fn tool(Function { name, description, schema }: &Function) -> Value {
    let parameters = without_root_branches(schema);
    let function = json!({ "name": name, "description": description, "parameters": parameters });
    json!({ "type": "function", "function": function })
}

fn messages(turn: &Turn) -> Vec<Value> {
    match turn {
        Turn::User(text) => vec![json!({ "role": "user", "content": text })],
        Turn::Model(message) => vec![message.clone()],
        Turn::Results(results) => Vec::from_iter(results.iter().map(|(id, result)| {
            let (Ok(text) | Err(text)) = result;
            json!({ "role": "tool", "tool_call_id": id, "content": text })
        })),
    }
}

pub(super) fn read(answer: &Value) -> Option<Reply> {
    let choice = &answer["choices"][0];
    let message = choice.get("message").filter(|message| message.is_object())?;
    let refusal = message["refusal"].as_str().filter(|refusal| !refusal.is_empty());
    let calls = message["tool_calls"].as_array().into_iter().flatten();
    Some(Reply {
        text: refusal.or(message["content"].as_str()).unwrap_or_default().to_owned(),
        calls: calls.map(call).collect::<Option<_>>()?,
        stop: match choice["finish_reason"].as_str() {
            _ if refusal.is_some() => Stop::Refused,
            Some("content_filter") => Stop::Refused,
            Some("length") => Stop::CutOff,
            _ => Stop::Finished,
        },
        usage: usage(&answer["usage"]),
        message: message.clone(),
    })
}

fn call(call: &Value) -> Option<Call> {
    let (id, function) = (call["id"].as_str().unwrap_or_default().to_owned(), &call["function"]);
    let input = read_arguments(&function["arguments"]);
    Some(Call { id, name: function["name"].as_str()?.to_owned(), input })
}

/// The arguments are JSON in a string, though some servers send the object itself, or nothing for none.
pub(super) fn read_arguments(arguments: &Value) -> Value {
    match arguments.as_str().map(str::trim) {
        Some("") => json!({}),
        Some(text) => serde_json::from_str(text).unwrap_or_else(|_| arguments.clone()),
        None => arguments.clone(),
    }
}

/// `prompt_tokens` includes cached tokens. Some servers count reasoning only in `total_tokens`.
fn usage(usage: &Value) -> Option<Usage> {
    let prompt = usage["prompt_tokens"].as_u64()?;
    let cache = |name: &str| usage["prompt_tokens_details"][name].as_u64().unwrap_or(0);
    let (cache_read, cache_write) = (cache("cached_tokens"), cache("cache_write_tokens"));
    let beyond_prompt = usage["total_tokens"].as_u64().unwrap_or(0).saturating_sub(prompt);
    Some(Usage {
        input: prompt.saturating_sub(cache_read).saturating_sub(cache_write),
        output: usage["completion_tokens"].as_u64()?.max(beyond_prompt),
        cache_read,
        cache_write,
        cache_write_hour: 0,
        reasoning: usage["completion_tokens_details"]["reasoning_tokens"].as_u64(),
    })
}

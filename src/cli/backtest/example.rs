//! Formats a past event as a detector's example. Secrets are masked before text is cut.

use harness_core::event::{Action, Call, Event, Kind, Witness, Write};
use harness_core::secret::{self, mask};
use harness_core::text::shorten;
use harness_measure::Hit;
use serde_json::{Value as Json, json};
use toml_edit::Value;

/// An example is there to be read, and a whole generated file would bury the rest.
const LONGEST_TEXT: usize = 4000;
const LONGEST_EARLIER_TEXT: usize = 400;

/// The hit's event, after those before it if its detector looks at them.
pub(super) fn of(hit: &Hit) -> Value {
    let earlier = hit.earlier.iter().flat_map(|event| steps(event, LONGEST_EARLIER_TEXT));
    let mut steps = Vec::from_iter(earlier.chain(steps(&hit.step.event, LONGEST_TEXT)));
    if steps.len() == 1 { steps.remove(0) } else { Value::from_iter(steps) }
}

/// At most `limit` characters: the whole event if that fits, or else the words that matched.
pub(super) fn summary(hit: &Hit, limit: usize) -> String {
    let steps = steps(&hit.step.event, limit).into_iter().map(|step| match step.as_str() {
        Some(line) => line.to_owned(),
        None => step.to_string(),
    });
    let whole = Vec::from_iter(steps).join(", ");
    let excerpt = (whole.chars().count() > limit).then(|| hit.excerpt()).flatten();
    shorten(&excerpt.unwrap_or(whole), limit)
}

/// One step, or one for each file of a patch.
fn steps(event: &Event, limit: usize) -> Vec<Value> {
    let steps = match event.kind() {
        Kind::Call(call) => call_steps(call),
        Kind::Prompt(text) => vec![json!({ "prompt": text })],
        Kind::Reply { text, model, is_final } => {
            vec![json!({ "reply": text, "model": model, "final": (!is_final).then_some(false) })]
        }
        Kind::Result { text, is_from_subagent } => {
            vec![json!({ "result": text, "from_subagent": is_from_subagent.then_some(true) })]
        }
        Kind::Effect(_) => Vec::new(),
        Kind::Compaction => vec![json!({ "compaction": true })],
    };
    steps.iter().filter_map(|step| to_toml("", step, limit)).collect()
}

fn call_steps(call: &Call) -> Vec<Json> {
    let write = |Write { path, content }: &Write| json!({ "path": path, "content": content.as_deref().unwrap_or_default() });
    match &call.action {
        _ if call.witness != Witness::Adapter => {
            vec![json!({ "tool": call.tool, "input": call.input })]
        }
        Action::Shell { line, .. } => vec![json!(line)],
        Action::Spawn { role, brief } => {
            vec![json!({ "spawn": role.as_deref().unwrap_or("default"), "brief": brief })]
        }
        _ if !call.writes.is_empty() => call.writes.iter().map(write).collect(),
        _ if !call.reads.is_empty() => {
            call.reads.iter().map(|read| json!({ "read": read.path })).collect()
        }
        _ => vec![json!({ "tool": call.tool, "input": call.input.as_object() })],
    }
}

/// `None` for null, which TOML lacks.
fn to_toml(key: &str, json: &Json, limit: usize) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(value) => Value::from(*value),
        Json::Number(number) => {
            number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?
        }
        Json::String(text) => one_line_string(&shorten(&masked(key, text), limit)),
        Json::Array(items) => items.iter().filter_map(|item| to_toml(key, item, limit)).collect(),
        Json::Object(entries) => {
            // The key that says what an example is reads best in front.
            let is_detail = |key: &str| {
                ["content", "input", "brief", "model", "final", "from_subagent"].contains(&key)
            };
            let mut entries = Vec::from_iter(entries);
            entries.sort_by_key(|(key, _)| is_detail(key));
            let entry = |(key, json): (&String, _)| {
                Some((mask(key).into_owned(), to_toml(key, json, limit)?))
            };
            entries.into_iter().filter_map(entry).collect()
        }
    })
}

/// Masks `text` together with its key, because some credentials are recognised only by their key's
/// name.
fn masked(key: &str, text: &str) -> String {
    let prefix = format!("{key}=");
    let named = prefix.clone() + text;
    let has_secret_value =
        secret::find(&named).first().is_some_and(|it| it.range.start == prefix.len());
    if has_secret_value { mask(&named)[prefix.len()..].to_owned() } else { mask(text).into_owned() }
}

/// `toml_edit` would spread a text with line breaks over as many lines. JSON's escapes are TOML's too.
fn one_line_string(text: &str) -> Value {
    json!(text).to_string().parse().unwrap_or_else(|_| Value::from(text))
}

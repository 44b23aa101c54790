//! A [`Node`] as JSON, which is how the lock file and generated tests carry it.

use serde_json::Value as Json;

use super::{Node, Spanned, Value};
use crate::finding::Span;

impl Node {
    /// The same tree without spans. Keys are sorted, whichever map `serde_json` was built with.
    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::String(text) => Json::from(text.as_str()),
            Value::Integer(number) => Json::from(*number),
            Value::Float(number) => Json::from(*number),
            Value::Boolean(value) => Json::from(*value),
            Value::Array(items) => items.iter().map(Node::to_json).collect(),
            Value::Table(entries) => {
                let mut sorted = Vec::from_iter(entries);
                sorted.sort_by_key(|(key, _)| &key.text);
                sorted.into_iter().map(|(key, node)| (&key.text, node.to_json())).collect()
            }
        }
    }

    /// A tree whose every node stands at `span`. A null reads as an absent key.
    pub fn from_json(json: &Json, span: &Span) -> Node {
        let value = match json {
            Json::Null => Value::Table(Vec::new()),
            Json::Bool(value) => Value::Boolean(*value),
            Json::Number(number) => number
                .as_i64()
                .map_or_else(|| Value::Float(number.as_f64().unwrap_or_default()), Value::Integer),
            Json::String(text) => Value::String(text.clone()),
            Json::Array(items) => {
                Value::Array(items.iter().map(|item| Node::from_json(item, span)).collect())
            }
            Json::Object(entries) => {
                let spanned = |key: &String| Spanned { text: key.clone(), span: span.clone() };
                let entries = entries.iter().filter(|(_, json)| !json.is_null());
                let entries = entries.map(|(key, it)| (spanned(key), Node::from_json(it, span)));
                Value::Table(entries.collect())
            }
        };
        Node { value, span: span.clone() }
    }
}

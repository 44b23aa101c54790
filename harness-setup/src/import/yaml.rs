//! Parses YAML, and keeps the spelling of each value that would not be written back the same.

use std::fmt;

use harness_core::render::Unquoted;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;
use serde_saphyr::Spanned;

/// The values of `text`; `None` if it is not YAML.
pub(super) fn parse(text: &str) -> Option<Json> {
    Some(to_json(serde_saphyr::from_str(text).ok()?, text))
}

enum Node {
    Scalar(Json),
    List(Vec<Spanned<Node>>),
    Table(Vec<(String, Spanned<Node>)>),
}

fn to_json(node: Spanned<Node>, text: &str) -> Json {
    let span = node.defined.span();
    let bytes = span.byte_offset().zip(span.byte_len());
    let word = bytes.and_then(|(start, length)| {
        text.get(usize::try_from(start).ok()?..usize::try_from(start + length).ok()?)
    });
    match node.value {
        Node::List(items) => items.into_iter().map(|item| to_json(item, text)).collect(),
        Node::Table(entries) => {
            entries.into_iter().map(|(key, node)| (key, to_json(node, text))).collect()
        }
        Node::Scalar(value) => {
            word.filter(|word| is_respelt(word, &value)).and_then(Unquoted::of).unwrap_or(value)
        }
    }
}

/// Whether writing `value` would change how `word` reads to a person or to some parser.
fn is_respelt(word: &str, value: &Json) -> bool {
    match value {
        Json::Null => false,
        // Some parsers see a date or a number in it, unless it gains quotes.
        Json::String(_) => {
            word.starts_with(|first: char| first.is_ascii_digit()) && word.matches('.').count() < 2
        }
        // TOML has no room for a larger whole number.
        Json::Number(number) if number.is_u64() && !number.is_i64() => true,
        Json::Number(number) => number.to_string().as_str() != word,
        _ => !matches!(word, "true" | "false"),
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any YAML value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Json::Null))
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Json::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        items.collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Node, A::Error> {
        let entries = std::iter::from_fn(|| table.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Node::Table)
    }
}

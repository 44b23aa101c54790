//! Edits TOML in place. Only tables are walked: no runtime's hooks are registered in TOML.

use serde_json::Value as Json;
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::document::{ParseError, Step, ordered};
use crate::text::position;

pub(super) fn parse(text: &str) -> Result<DocumentMut, ParseError> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        (
            position(text, error.span().unwrap_or_default().start),
            format!("invalid TOML: {}", error.message().trim_end()),
        )
    })
}

pub(super) fn to_json(item: &Item) -> Json {
    match item {
        Item::None => Json::Null,
        Item::Value(value) => value_to_json(value),
        Item::Table(table) => table_to_json(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| table_to_json(table)).collect(),
    }
}

fn table_to_json(table: &dyn TableLike) -> Json {
    table.iter().map(|(key, item)| (key, to_json(item))).collect()
}

fn value_to_json(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) => (*number.value()).into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        Value::Datetime(date) => date.value().to_string().into(),
        Value::Array(items) => items.iter().map(value_to_json).collect(),
        Value::InlineTable(table) => table_to_json(table),
    }
}

pub(super) fn set(root: &mut DocumentMut, path: &[Step], json: &Json) -> Option<()> {
    let (Step::Key(key), parents) = path.split_last()? else { return None };
    let parent = find(root, parents)?;
    let mut item =
        if parent.is_table() { item(json, path.len()) } else { Item::Value(value(json)) };
    match parent.as_table_like_mut()?.get_mut(key) {
        Some(old) => {
            if let (Some(old), Some(new)) = (old.as_value(), item.as_value_mut()) {
                *new.decor_mut() = old.decor().clone();
            }
            *old = item;
        }
        None => drop(parent.as_table_like_mut()?.insert(key, item)),
    }
    Some(())
}

pub(super) fn remove(root: &mut DocumentMut, path: &[Step]) -> Option<()> {
    let (Step::Key(key), parents) = path.split_last()? else { return None };
    let parent = find(root, parents)?.as_table_like_mut()?;
    let above_key = parent.key(key).and_then(|key| key.leaf_decor().prefix().cloned());
    let removed = parent.remove(key)?;
    // The parser hangs a comment on whatever follows it, but it is the user's and must not go with our entry.
    let above = removed
        .as_table()
        .and_then(|table| table.decor().prefix().cloned())
        .into_iter()
        .chain(above_key);
    let comments: String = above
        .filter_map(|prefix| prefix.as_str().filter(|text| text.contains('#')).map(str::to_owned))
        .collect();
    root.set_trailing(comments + root.trailing().as_str().unwrap_or_default());
    Some(())
}

fn find<'a>(root: &'a mut DocumentMut, path: &[Step]) -> Option<&'a mut Item> {
    path.iter().try_fold(root.as_item_mut(), |item, step| match step {
        Step::Key(key) => item.as_table_like_mut()?.get_mut(key),
        Step::Index(_) => None,
    })
}

/// Sections and their entries get headers; anything deeper is inline.
fn item(json: &Json, depth: usize) -> Item {
    let Some(object) = json.as_object().filter(|_| depth <= 2) else {
        return Item::Value(value(json));
    };
    let mut table: Table = ordered(object)
        .into_iter()
        .map(|(key, json)| (key.as_str(), item(json, depth + 1)))
        .collect();
    table.set_implicit(depth == 1);
    Item::Table(table)
}

fn value(json: &Json) -> Value {
    match json {
        Json::Null => Value::from(""),
        Json::Bool(flag) => Value::from(*flag),
        Json::Number(number) => number
            .as_i64()
            .map_or_else(|| Value::from(number.as_f64().unwrap_or_default()), Value::from),
        Json::String(text) => Value::from(text),
        Json::Array(items) => items.iter().map(value).collect(),
        Json::Object(object) => {
            ordered(object).into_iter().map(|(key, json)| (key.as_str(), value(json))).collect()
        }
    }
}

//! Edits JSON in place.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde_json::Value as Json;

use super::document::{ParseError, Step, ordered};

pub(super) fn parse(text: &str) -> Result<CstRootNode, ParseError> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let root = CstRootNode::parse(text, &options).map_err(|error| {
        (
            (error.line_display(), error.column_display()),
            format!("invalid JSON: {}", error.kind()).to_lowercase().replace("json", "JSON"),
        )
    })?;
    match root.value() {
        Some(value) if value.as_object().is_some() => check_keys(&value).map(|()| root),
        _ => Err(((1, 1), "expected a JSON object".to_owned())),
    }
}

/// A runtime would read the last of two equal keys, while an edit finds the first.
fn check_keys(node: &CstNode) -> Result<(), ParseError> {
    let mut seen = std::collections::BTreeSet::new();
    for property in node.as_object().iter().flat_map(|object| object.properties()) {
        let name = property.decoded_name().unwrap_or_default();
        // People repeat a key such as "//" to write comments.
        let is_container = property
            .value()
            .is_some_and(|value| value.as_object().is_some() || value.as_array().is_some());
        if !seen.insert(name.clone()) && is_container {
            return Err(((1, 1), format!("the key `{name}` stands twice")));
        }
        property.value().as_ref().map_or(Ok(()), check_keys)?;
    }
    Ok(())
}

pub(super) fn set(root: &CstRootNode, path: &[Step], value: &Json) -> Option<()> {
    let (last, parents) = path.split_last()?;
    let parent = find(root, parents)?;
    match *last {
        Step::Key(key) => match parent.as_object()?.get(key) {
            Some(property) => property.set_value(input(value)),
            None => drop(parent.as_object()?.append(key, input(value))),
        },
        Step::Index(_) => drop(parent.as_array()?.append(input(value))),
    }
    Some(())
}

pub(super) fn remove(root: &CstRootNode, path: &[Step]) -> Option<()> {
    match path.split_last()? {
        (Step::Key(key), parents) => find(root, parents)?.as_object()?.get(key)?.remove(),
        (Step::Index(_), _) => find(root, path)?.remove(),
    }
    Some(())
}

fn find(root: &CstRootNode, path: &[Step]) -> Option<CstNode> {
    path.iter().try_fold(root.value()?, |node, step| match *step {
        Step::Key(key) => node.as_object()?.get(key)?.value(),
        Step::Index(index) => node.as_array()?.elements().into_iter().nth(index),
    })
}

fn input(value: &Json) -> CstInputValue {
    match value {
        Json::Null => CstInputValue::Null,
        Json::Bool(value) => CstInputValue::Bool(*value),
        Json::Number(number) => CstInputValue::Number(number.to_string()),
        Json::String(text) => CstInputValue::String(text.clone()),
        Json::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Json::Object(object) => CstInputValue::Object(
            ordered(object).into_iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}

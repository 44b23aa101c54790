//! A tool's schema as a model can be offered it.
//!
//! Both vendors refuse a whole request if one tool has `oneOf`, `anyOf` or `allOf` at its root, as
//! the schema of an enum does. The registry still holds each call to the exact schema.

use std::collections::BTreeMap;

use serde_json::{Value, json};

const BRANCHES: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// One object with the fields of every branch. Its description says how they go together.
pub(super) fn without_root_branches(schema: &Value) -> Value {
    let mut offered = schema.clone();
    let Some(root) = offered.as_object_mut() else { return offered };
    let branches = Value::from_iter(BRANCHES.iter().filter_map(|it| root.remove_entry(*it)));
    if BRANCHES.iter().all(|keyword| branches.get(keyword).is_none()) {
        return offered;
    }
    root.remove("unevaluatedProperties");
    let mut fields = BTreeMap::new();
    collect_fields(schema, &mut fields);
    let field = |(name, shapes): (&str, Vec<&Value>)| match shapes[..] {
        [shape] => (name.to_owned(), shape.clone()),
        _ => (name.to_owned(), json!({ "anyOf": shapes })),
    };
    offered["type"] = json!("object");
    offered["properties"] = fields.into_iter().map(field).collect();
    offered["description"] = json!(format!("It must also match {branches}"));
    offered
}

fn collect_fields<'a>(schema: &'a Value, fields: &mut BTreeMap<&'a str, Vec<&'a Value>>) {
    for (name, shape) in schema["properties"].as_object().into_iter().flatten() {
        let shapes = fields.entry(name).or_default();
        if !shapes.contains(&shape) {
            shapes.push(shape);
        }
    }
    for branch in BRANCHES.iter().filter_map(|keyword| schema[keyword].as_array()).flatten() {
        collect_fields(branch, fields);
    }
}

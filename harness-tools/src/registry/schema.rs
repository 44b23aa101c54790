//! The one strict JSON Schema of a tool's input, which validation, listings, prompts and MCP share.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value as Json, json};

/// Keywords whose schemas describe the same value as the one that holds them.
const BRANCHES: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// The other keywords that say what kind of value a schema takes.
const SHAPES: [&str; 4] = ["type", "$ref", "const", "enum"];

/// The schema of `Input`, with every object closed to fields that its type does not have.
pub(crate) fn strict_schema<Input: JsonSchema>() -> Json {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        // Not every model provider follows a `$ref`, so only recursive types keep one.
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<Input>().to_value();
    // Arguments are always an object, so that of `()` or a unit struct is an empty one.
    if schema["type"] == "null" {
        schema = json!({ "type": "object" });
    }
    close(&mut schema);
    if let Json::Object(root) = &mut schema {
        root.remove("title");
        if BRANCHES.iter().any(|keyword| root.contains_key(*keyword)) {
            root.entry("type").or_insert(json!("object"));
        }
    }
    schema
}

fn close(schema: &mut Json) {
    if *schema == true {
        *schema = json!({});
    }
    let Json::Object(schema) = schema else { return };
    // Such as `uint`, which no standard knows and a strict validator refuses. The bounds stay.
    if has_type(schema, "integer") || has_type(schema, "number") {
        schema.remove("format");
    }
    let has_branches = BRANCHES.iter().any(|keyword| schema.contains_key(*keyword));
    // A flattened enum spreads one object's fields over the schema and its branches.
    let is_flattened =
        has_branches && (schema.contains_key("properties") || schema.contains_key("allOf"));
    let is_map = ["additionalProperties", "unevaluatedProperties"];
    let is_map = is_map.iter().any(|keyword| schema.contains_key(*keyword));
    if is_flattened && !is_map {
        schema.insert("unevaluatedProperties".to_owned(), json!(false));
    } else if !has_branches && !is_map && has_type(schema, "object") {
        schema.entry("properties").or_insert(json!({}));
        schema.insert("additionalProperties".to_owned(), json!(false));
    }
    close_within(schema, is_flattened);
    spell_out(schema);
}

/// Adds keywords that allow nothing new and forbid nothing, but that model servers insist on.
///
/// Ollama and llama.cpp refuse a schema that names no type, and OpenAI an array without `items`.
fn spell_out(schema: &mut Map<String, Json>) {
    if !SHAPES.iter().chain(&BRANCHES).any(|keyword| schema.contains_key(*keyword)) {
        let every_type = json!(["string", "number", "boolean", "object", "array", "null"]);
        schema.insert("type".to_owned(), every_type);
    }
    if has_type(schema, "array") && !schema.contains_key("items") {
        // `items` is about what follows a tuple's own items, and `maxItems` lets nothing follow.
        let own = schema.get("prefixItems").filter(|_| schema.contains_key("maxItems"));
        let items = own.map_or(json!({}), |own| json!({ "anyOf": own }));
        schema.insert("items".to_owned(), items);
    }
}

fn close_within(schema: &mut Map<String, Json>, is_flattened: bool) {
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("properties" | "patternProperties" | "$defs", Json::Object(schemas)) => {
                schemas.values_mut().for_each(close);
            }
            ("items" | "additionalProperties" | "unevaluatedProperties", schema) => close(schema),
            ("allOf" | "anyOf" | "oneOf", Json::Array(branches)) if is_flattened => {
                let branches = branches.iter_mut().filter_map(Json::as_object_mut);
                branches.for_each(|branch| close_within(branch, true));
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems", Json::Array(schemas)) => {
                schemas.iter_mut().for_each(close);
            }
            _ => {}
        }
    }
}

fn has_type(schema: &Map<String, Json>, kind: &str) -> bool {
    schema.get("type").is_some_and(|types| one_or_many(types).iter().any(|name| name == kind))
}

fn one_or_many(value: &Json) -> &[Json] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

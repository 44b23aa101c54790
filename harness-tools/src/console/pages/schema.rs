//! A tool's input schema, as a list of fields in plain words.

use serde::Serialize;
use serde_json::Value as Json;

const BRANCHES: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// The keywords of each bound, and what it counts.
const BOUNDS: [(&str, &str, &str); 3] = [
    ("minimum", "maximum", ""),
    ("minLength", "maxLength", " characters"),
    ("minItems", "maxItems", " items"),
];

#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Field {
    path: String,
    kind: String,
    is_required: bool,
    description: String,
}

/// Every field, at any depth and of any variant.
pub(super) fn fields(schema: &Json) -> Vec<Field> {
    let mut fields = Vec::new();
    collect(schema, "", true, &mut fields);
    fields
}

fn collect(schema: &Json, prefix: &str, is_certain: bool, fields: &mut Vec<Field>) {
    for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{prefix}{name}");
        let field = Field {
            path: path.clone(),
            kind: kind(inner),
            is_required: is_certain && items(&schema["required"]).iter().any(|it| it == name),
            description: inner["description"].as_str().unwrap_or_default().to_owned(),
        };
        if !fields.contains(&field) {
            fields.push(field);
        }
        collect(inner, &format!("{path}."), true, fields);
        collect(&inner["items"], &format!("{path}[]."), true, fields);
    }
    branches(schema).for_each(|branch| collect(branch, prefix, false, fields));
}

fn kind(schema: &Json) -> String {
    let values =
        items(&schema["enum"]).iter().chain(schema.get("const")).filter(|it| !it.is_null());
    let mut kinds = Vec::from_iter(values.map(|it| it.to_string().replace('"', "`")));
    if kinds.is_empty() {
        let types = items(&schema["type"]).iter().filter_map(Json::as_str);
        kinds.extend(types.filter_map(|name| type_name(name, schema)));
        kinds.extend(branches(schema).filter(|branch| branch["type"] != "null").map(kind));
        kinds.dedup();
    }
    let bounds = BOUNDS.iter().filter_map(|(least, most, unit)| {
        match (schema.get(least), schema.get(most)) {
            (Some(least), Some(most)) => Some(format!(", {least} to {most}{unit}")),
            (Some(least), None) => Some(format!(", at least {least}{unit}")),
            (None, Some(most)) => Some(format!(", at most {most}{unit}")),
            (None, None) => None,
        }
    });
    let kinds = if kinds.is_empty() { "any value".to_owned() } else { kinds.join(" or ") };
    kinds + &String::from_iter(bounds)
}

fn type_name(name: &str, schema: &Json) -> Option<String> {
    Some(match name {
        "null" => return None,
        "string" => "text".to_owned(),
        "integer" => "a whole number".to_owned(),
        "boolean" => "yes or no".to_owned(),
        "array" => format!("a list, each {}", kind(&schema["items"])),
        "object" => "a group of fields".to_owned(),
        other => format!("a {other}"),
    })
}

fn branches(schema: &Json) -> impl Iterator<Item = &Json> {
    BRANCHES.iter().flat_map(|keyword| items(&schema[keyword]))
}

/// A keyword's values, of which it may have none, one or a list.
fn items(value: &Json) -> &[Json] {
    match value {
        Json::Null => &[],
        Json::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn nested_optional_and_bounded_fields_are_put_in_words() {
        let line =
            json!({ "type": "object", "properties": { "n": { "type": "integer", "minimum": 1 } } });
        let schema = json!({
            "properties": {
                "lines": { "type": "array", "items": line, "maxItems": 9 },
                "team": { "anyOf": [{ "type": "string", "enum": ["a", "b"] }, { "type": "null" }] },
            },
            "required": ["lines"],
            "oneOf": [{ "properties": { "note": { "type": ["string", "null"] } }, "required": ["note"] }],
        });
        let fields = super::fields(&schema).into_iter();
        assert_eq!(
            Vec::from_iter(fields.map(|it| format!("{} {} {}", it.path, it.is_required, it.kind))),
            [
                "lines true a list, each a group of fields, at most 9 items",
                "lines[].n false a whole number, at least 1",
                "team false `a` or `b`",
                "note false text",
            ]
        );
    }
}

//! The part of JSON Schema that ours use. A keyword beyond it fails a test, rather than passing everything.

use serde_json::Value as Json;

/// One node of a schema.
#[derive(Clone, Copy)]
pub(super) struct Schema<'a> {
    root: &'a Json,
    pub(super) node: &'a Json,
}

impl<'a> Schema<'a> {
    pub(super) fn of(root: &'a Json) -> Schema<'a> {
        Schema { root, node: root }
    }

    /// Another node of the same schema, with its reference followed.
    pub(super) fn at(self, node: &'a Json) -> Schema<'a> {
        // No reference may be wrapped in `allOf`: Taplo 0.10 then recurses without end as it completes.
        match node["$ref"].as_str() {
            Some(pointer) => self.at(self.root.pointer(&pointer[1..]).unwrap()),
            None => Schema { node, ..self },
        }
    }

    pub(super) fn list(self, keyword: &str) -> &'a [Json] {
        self.node[keyword].as_array().map_or(&[], Vec::as_slice)
    }

    pub(super) fn types(self) -> impl Iterator<Item = &'a str> {
        self.list("type").iter().chain(self.node.get("type")).filter_map(Json::as_str)
    }

    /// What a table holds under `key`. Our only patterns are lists of names, as in `^(a|b)$`.
    pub(super) fn entry(self, key: &str) -> Schema<'a> {
        let mut patterns = self.node["patternProperties"].as_object().into_iter().flatten();
        let matched = patterns.find(|(names, _)| names.split(['(', '|', ')']).any(|it| it == key));
        let listed = matched.map(|(_, node)| node).or(self.node["properties"].get(key));
        self.at(listed.unwrap_or(&self.node["additionalProperties"]))
    }

    pub(super) fn validate(self, value: &Json) -> Result<(), String> {
        for (keyword, argument) in self.node.as_object().unwrap() {
            let holds = match keyword.as_str() {
                "$schema" | "$comment" | "title" | "description" | "definitions" => true,
                "properties" | "patternProperties" => {
                    self.node.get("additionalProperties").is_some()
                }
                "type" => self.types().any(|name| has_type(value, name)),
                "enum" => self.list("enum").contains(value),
                "minimum" => value.as_f64().is_none_or(|it| Some(it) >= argument.as_f64()),
                "maximum" => value.as_f64().is_none_or(|it| Some(it) <= argument.as_f64()),
                "required" if !value.is_object() => true,
                "required" => {
                    self.list("required").iter().all(|key| !value[key.as_str().unwrap()].is_null())
                }
                "anyOf" => self.list("anyOf").iter().any(|it| self.at(it).validate(value).is_ok()),
                "items" => {
                    let mut items = value.as_array().into_iter().flatten();
                    items.try_for_each(|item| self.at(argument).validate(item)).map(|()| true)?
                }
                "additionalProperties" => self.validate_entries(value).map(|()| true)?,
                _ => panic!("teach this validator `{keyword}`"),
            };
            if !holds {
                return Err(format!("{value} fails `{keyword}`: {argument}"));
            }
        }
        Ok(())
    }

    fn validate_entries(self, table: &Json) -> Result<(), String> {
        table.as_object().into_iter().flatten().try_for_each(|(key, value)| match self.entry(key) {
            Schema { node: Json::Bool(false), .. } => Err(format!("unknown key `{key}`")),
            entry => entry.validate(value).map_err(|cause| format!("{key}: {cause}")),
        })
    }
}

fn has_type(value: &Json, name: &str) -> bool {
    match name {
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "integer" => value.is_i64(),
        "number" => value.is_number(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => panic!("`{name}` is no type"),
    }
}

//! Holds an input to its schema, and names the first field that is wrong.
//!
//! It knows the keywords that `schemars` derives. The input's own `Deserialize` has the last word.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use harness_core::finding::suggest;
use harness_core::text::shorten;
use regex_lite::Regex;
use serde_json::{Map, Value as Json};

use super::schema::{BRANCHES, one_or_many};

/// The most bytes of names and text in one input.
const LARGEST_INPUT: usize = 256 << 10;
const DEEPEST_INPUT: usize = 32;
const LONGEST_QUOTED_NAME: usize = 80;

/// What is wrong with an input, and where.
#[derive(Debug)]
pub(super) struct Mismatch {
    /// The way to the field, innermost step first.
    steps: Vec<String>,
    problem: String,
}

type Checked = Result<(), Mismatch>;

pub(super) fn validate(schema: &Json, input: &Json) -> Checked {
    require(size(input, 0)? <= LARGEST_INPUT, || format!("is over {LARGEST_INPUT} bytes"))?;
    Validator { root: schema }.check(schema, input)
}

fn size(value: &Json, depth: usize) -> Result<usize, Mismatch> {
    require(depth <= DEEPEST_INPUT, || format!("nests over {DEEPEST_INPUT} levels deep"))?;
    let within = |value| size(value, depth + 1).map(|size| size + 1);
    match value {
        Json::String(text) => Ok(text.len()),
        Json::Array(items) => items.iter().map(within).sum(),
        Json::Object(fields) => fields.iter().map(|(name, it)| Ok(name.len() + within(it)?)).sum(),
        _ => Ok(1),
    }
}

struct Validator<'a> {
    root: &'a Json,
}

impl Validator<'_> {
    fn check(&self, schema: &Json, value: &Json) -> Checked {
        require(*schema != false, || "is not expected".to_owned())?;
        if let Some(target) = schema["$ref"].as_str().and_then(|it| self.root.pointer(it.get(1..)?))
        {
            self.check(target, value)?;
        }
        check_choice(schema, value)?;
        check_type(schema, value)?;
        self.check_branches(schema, value)?;
        match value {
            Json::Number(number) => check_number(schema, number.as_f64().unwrap_or_default()),
            Json::String(text) => check_text(schema, text),
            Json::Array(items) => self.check_items(schema, items),
            Json::Object(fields) => self.check_fields(schema, fields, value),
            Json::Null | Json::Bool(_) => Ok(()),
        }
    }

    fn check_branches(&self, schema: &Json, value: &Json) -> Checked {
        list(&schema["allOf"]).iter().try_for_each(|branch| self.check(branch, value))?;
        for branches in [list(&schema["anyOf"]), list(&schema["oneOf"])] {
            let mismatches = branches.iter().map(|branch| self.check(branch, value).err());
            let Some(mismatches) = mismatches.collect::<Option<Vec<_>>>() else { continue };
            // A documented enum has one branch a word.
            let words = Vec::from_iter(branches.iter().flat_map(choices));
            if value.is_string() && !words.is_empty() {
                return Err(not_among(&words));
            }
            // The branch whose tag fits, or else the one that got furthest, is the one that was meant.
            let meant = branches.iter().zip(mismatches).rev();
            let meant = meant.max_by_key(|(branch, it)| (has_tag(branch, value), it.steps.len()));
            meant.map_or(Ok(()), |(_, mismatch)| Err(mismatch))?;
        }
        Ok(())
    }

    fn check_items(&self, schema: &Json, items: &[Json]) -> Checked {
        check_count(schema, ["minItems", "maxItems"], items.len(), "items")?;
        for (index, item) in items.iter().enumerate() {
            let schema = schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
            self.check(schema, item).map_err(|mismatch| mismatch.under(format!("[{index}]")))?;
        }
        let distinct = || BTreeSet::from_iter(items.iter().map(Json::to_string)).len();
        require(schema["uniqueItems"] != true || distinct() == items.len(), || {
            "must not hold an item twice".to_owned()
        })
    }

    fn check_fields(&self, schema: &Json, fields: &Map<String, Json>, whole: &Json) -> Checked {
        check_count(schema, ["minProperties", "maxProperties"], fields.len(), "fields")?;
        for (name, value) in fields {
            let checked = match self.field_schema(schema, name, whole) {
                Some(Json::Bool(false)) => {
                    let known = schema["properties"].as_object().into_iter().flat_map(Map::keys);
                    let help = match Vec::from_iter(known.map(String::as_str)) {
                        known if known.is_empty() => "remove it".to_owned(),
                        known => suggest(name, known),
                    };
                    Err(Mismatch::new(format!("is not a known field; {help}")))
                }
                Some(schema) => self.check(schema, value),
                None => Ok(()),
            };
            checked.map_err(|mismatch| mismatch.in_field(name))?;
        }
        let mut required = list(&schema["required"]).iter().filter_map(Json::as_str);
        let missing = required.find(|name| !fields.contains_key(*name));
        missing.map_or(Ok(()), |name| Err(Mismatch::new("is missing").in_field(name)))
    }

    fn field_schema<'s>(&self, schema: &'s Json, name: &str, whole: &Json) -> Option<&'s Json> {
        let by_pattern = || {
            let mut patterns = schema["patternProperties"].as_object()?.iter();
            patterns.find(|(pattern, _)| is_match(pattern, name)).map(|(_, schema)| schema)
        };
        let unevaluated = || {
            schema.get("unevaluatedProperties").filter(|_| !self.is_in_branch(schema, name, whole))
        };
        let named = schema["properties"].get(name);
        named.or_else(by_pattern).or(schema.get("additionalProperties")).or_else(unevaluated)
    }

    fn is_in_branch(&self, schema: &Json, name: &str, whole: &Json) -> bool {
        BRANCHES.iter().flat_map(|keyword| list(&schema[keyword])).any(|branch| {
            (branch["properties"].get(name).is_some() || self.is_in_branch(branch, name, whole))
                && self.check(branch, whole).is_ok()
        })
    }
}

fn check_type(schema: &Json, value: &Json) -> Checked {
    let Some(types) = schema.get("type").map(one_or_many) else { return Ok(()) };
    let actual = match value {
        Json::Null => "null",
        Json::Bool(_) => "boolean",
        Json::Number(number) if number.is_f64() => "number",
        Json::Number(_) => "integer",
        Json::String(_) => "string",
        Json::Array(_) => "array",
        Json::Object(_) => "object",
    };
    let names = || types.iter().filter_map(Json::as_str);
    require(names().any(|name| name == actual || (name, actual) == ("number", "integer")), || {
        format!("must be of type {}, not {actual}", Vec::from_iter(names()).join(" or "))
    })
}

fn check_choice(schema: &Json, value: &Json) -> Checked {
    let choices = choices(schema);
    if choices.is_empty() || choices.contains(value) {
        return Ok(());
    }
    Err(not_among(&Vec::from_iter(choices)))
}

fn check_number(schema: &Json, number: f64) -> Checked {
    let bound = |keyword, is_kept: fn(&f64, &f64) -> bool, words| {
        let bound = schema[keyword].as_f64().filter(|bound| !is_kept(&number, bound));
        bound.map_or(Ok(()), |bound| Err(Mismatch::new(format!("must be {words} {bound}"))))
    };
    bound("minimum", f64::ge, "at least")?;
    bound("maximum", f64::le, "at most")?;
    bound("exclusiveMinimum", f64::gt, "over")?;
    bound("exclusiveMaximum", f64::lt, "under")?;
    bound("multipleOf", |number, step| (number / step).fract() == 0.0, "a multiple of")
}

fn check_text(schema: &Json, text: &str) -> Checked {
    // PostgreSQL cannot store it, and a tool should behave alike on both databases.
    require(!text.contains('\0'), || "must not hold a NUL character".to_owned())?;
    check_count(schema, ["minLength", "maxLength"], text.chars().count(), "characters")?;
    let Some(pattern) = schema["pattern"].as_str() else { return Ok(()) };
    require(is_match(pattern, text), || format!("must match `{pattern}`"))
}

fn check_count(schema: &Json, bounds: [&str; 2], count: usize, noun: &str) -> Checked {
    let [least, most] = bounds.map(|keyword| schema[keyword].as_u64());
    let (least, most, count) = (least.unwrap_or(0), most.unwrap_or(u64::MAX), count as u64);
    require(count >= least, || format!("has {count} {noun}, and needs at least {least}"))?;
    require(count <= most, || format!("has {count} {noun}, and may have at most {most}"))
}

/// A pattern that does not compile matches nothing, so its field is refused rather than unchecked.
fn is_match(pattern: &str, text: &str) -> bool {
    static COMPILED: Mutex<BTreeMap<String, Option<Regex>>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let regex = compiled.entry(pattern.to_owned()).or_insert_with(|| Regex::new(pattern).ok());
    regex.as_ref().is_some_and(|regex| regex.is_match(text))
}

fn has_tag(branch: &Json, value: &Json) -> bool {
    let mut fields = branch["properties"].as_object().into_iter().flatten();
    fields.any(|(name, schema)| choices(schema).contains(&value[name]))
}

fn choices(schema: &Json) -> &[Json] {
    schema.get("const").map_or(list(&schema["enum"]), std::slice::from_ref)
}

fn not_among(choices: &[&Json]) -> Mismatch {
    let choices = Vec::from_iter(choices.iter().map(ToString::to_string));
    Mismatch::new(format!("must be one of {}", choices.join(", ")))
}

fn list(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn require(holds: bool, problem: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(Mismatch::new(problem())) }
}

impl Mismatch {
    fn new(problem: impl Into<String>) -> Mismatch {
        Mismatch { steps: Vec::new(), problem: problem.into() }
    }

    fn in_field(self, name: &str) -> Mismatch {
        self.under(format!(".{}", shorten(name, LONGEST_QUOTED_NAME)))
    }

    fn under(mut self, step: String) -> Mismatch {
        self.steps.push(step);
        self
    }
}

impl Display for Mismatch {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let path = String::from_iter(self.steps.iter().rev().map(String::as_str));
        match path.strip_prefix('.') {
            Some(path) => write!(formatter, "`{path}` {}", self.problem),
            None => write!(formatter, "the input{path} {}", self.problem),
        }
    }
}

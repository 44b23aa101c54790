//! Asks the real parser, at every place in every schema, what it takes there.
//!
//! An unknown key or word is answered with those that are known, so no list is kept twice.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::node::Schema;
use crate::support::Sandbox;

/// Like no key and no word, so that the answer lists them all.
const UNKNOWN: &str = "zzzzzzzzzzzz";
/// Where each schema's file lies. `cost` is the stance whose variants take the most keys.
const PLACES: [(&str, &str); 5] = [
    ("harness", "harness.toml"),
    ("stance", "primitives/stances/cost.toml"),
    ("runtime", "templates/acme/runtime.toml"),
    ("validity", "validity.toml"),
    ("prices", "../home/.config/harness/prices.toml"),
];

#[test]
fn every_key_word_and_type_is_the_parsers() {
    let mut faults = Vec::new();
    // Only a binary with tools reads eval cases.
    for (name, schema) in super::schemas().iter().filter(|(name, _)| *name != "eval") {
        let mut probe = Probe::new(name);
        probe.visit(Schema::of(schema), "", &|value| value);
        faults.extend(probe.faults);
    }
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

/// Makes a whole file that has a value at the place being tried.
type Wrap<'a> = &'a dyn Fn(Json) -> Json;

struct Probe<'a> {
    name: &'a str,
    project: Sandbox,
    /// The tables and lists of words that have been tried; some hold themselves.
    seen: BTreeSet<*const Json>,
    faults: Vec<String>,
}

impl<'a> Probe<'a> {
    fn new(name: &'a str) -> Probe<'a> {
        let project = Sandbox::new("catalog = false\nruntimes = 'acme'");
        project.write("templates/acme/runtime.toml", "title = 'Acme'");
        project.write("corpus/sessions/a.jsonl", "");
        let labels = "version: 1\nsessions:\n  - session: a.jsonl\n    labels:\n      - at: 1\n        fire: [a]\n";
        project.write("corpus/labels.yaml", labels);
        Probe { name, project, seen: BTreeSet::new(), faults: Vec::new() }
    }

    fn visit(&mut self, schema: Schema, place: &str, wrap: Wrap) {
        let node = schema.node;
        if !self.seen.insert(node) {
            return;
        }
        // One that has a single word is an exception beside another type, which the parser does not list.
        if let words @ [_, _, ..] = schema.list("enum") {
            let words = words.iter().filter_map(Json::as_str).collect();
            self.compare(place, &words, &wrap(UNKNOWN.into()));
        }
        for option in schema.list("anyOf") {
            self.visit(schema.at(option), place, wrap);
        }
        if let Some(item) = node.get("items") {
            self.visit(schema.at(item), place, &|value| wrap(json!([value])));
        }
        if node["additionalProperties"].is_object() {
            let entry = schema.at(&node["additionalProperties"]);
            self.visit(entry, &format!("{place}.*"), &|value| wrap(json!({ "a": value })));
        }
        let Some(properties) = node["properties"].as_object() else { return };
        let with = |key: &str, value: Json| {
            let mut table = sample(schema);
            table[key] = value;
            wrap(table)
        };
        self.compare(
            place,
            &properties.keys().map(String::as_str).collect(),
            &with(UNKNOWN, "warn".into()),
        );
        for (key, property) in properties {
            let place = format!("{place}.{key}");
            if property["description"].is_null() {
                self.fault(&place, "add a `description`, which editors show");
            }
            let answer = self.ask(&with(key, sample(schema.entry(key))));
            let is_refusal = |line: &&str| {
                [
                    &format!("unknown key `{key}`"),
                    "unknown lint",
                    ", found ",
                    "invalid type",
                    "unknown field",
                ]
                .iter()
                .any(|sign| line.contains(sign))
            };
            if let Some(refusal) = answer.lines().find(is_refusal) {
                self.fault(&place, &format!("the parser says: {refusal}"));
            }
            self.visit(schema.entry(key), &place, &|value| with(key, value));
        }
    }

    /// `file` has [`UNKNOWN`] where the schema allows only `ours`.
    fn compare(&mut self, place: &str, ours: &BTreeSet<&str>, file: &Json) {
        let answer = self.ask(file);
        let listed = answer.split_once(UNKNOWN).and_then(|(_, rest)| rest.split_once("expected "));
        let Some(listed) = listed.and_then(|(_, rest)| rest.lines().next()) else {
            return self.fault(place, &format!("the parser lists nothing for {file}: {answer}"));
        };
        let listed = listed.split([';', '%']).next().unwrap();
        let theirs = BTreeSet::from_iter(listed.split('`').skip(1).step_by(2));
        // A long list ends in "and 3 more".
        let cut = listed.strip_suffix(" more").and_then(|it| it.rsplit(' ').next()?.parse().ok());
        theirs.difference(ours).for_each(|it| self.fault(place, &format!("add `{it}`")));
        let (cut, unlisted) = (cut.unwrap_or(0), Vec::from_iter(ours.difference(&theirs)));
        match cut {
            _ if cut == unlisted.len() => {}
            0 => self.fault(place, &format!("remove {unlisted:?}")),
            _ => self.fault(
                place,
                &format!("the parser's list ends in {cut} more, not in {unlisted:?}"),
            ),
        }
    }

    /// What `harness` says of a file, with each message on a line.
    fn ask(&self, file: &Json) -> String {
        let kind = crate::everyday::new::kinds().find(|kind| kind.singular() == self.name);
        let path = match PLACES.iter().find(|(name, _)| *name == self.name) {
            Some((_, path)) => (*path).to_owned(),
            None => format!("primitives/{}/a.toml", kind.expect("add the file to `PLACES`")),
        };
        self.project.write(path, entries(file).join("\n"));
        let run = self.project.run(match self.name {
            "validity" => "validity corpus",
            "prices" => "usage",
            _ => "lint --format github",
        });
        run.stdout + &run.stderr
    }

    fn fault(&mut self, place: &str, fix: &str) {
        self.faults.push(format!("schemas/{}.json, at `{place}`: {fix}", self.name));
    }
}

/// A small value that a schema allows.
fn sample(schema: Schema) -> Json {
    if let Some(option) = schema.list("anyOf").first() {
        return sample(schema.at(option));
    }
    match schema.types().next() {
        None => schema.list("enum")[0].clone(),
        Some("string") => json!("a"),
        Some("boolean") => json!(true),
        Some("array") => json!([sample(schema.at(&schema.node["items"]))]),
        Some("object") => {
            let required = Vec::from_iter(schema.list("required").iter().filter_map(Json::as_str));
            let properties = schema.node["properties"].as_object().into_iter().flatten();
            // The parser tells an example's shape by a key that it has.
            let has_shape = |key: &str| {
                ["path", "spawn"].contains(&key) && schema.node["properties"]["repeat"].is_object()
            };
            let kept =
                properties.filter(|(key, _)| required.contains(&key.as_str()) || has_shape(key));
            kept.map(|(key, node)| (key, sample(schema.at(node)))).collect()
        }
        Some(_) => json!(1),
    }
}

/// A table's entries as TOML.
fn entries(table: &Json) -> Vec<String> {
    let entry = |(key, value)| format!("{key} = {}", inline(value));
    table.as_object().unwrap().iter().map(entry).collect()
}

fn inline(value: &Json) -> String {
    match value {
        Json::Object(_) => format!("{{ {} }}", entries(value).join(", ")),
        Json::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", ")),
        _ => value.to_string(),
    }
}

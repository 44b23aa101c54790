//! The schemas under `schemas/` are written by hand, and these tests hold them to the parser.

mod node;
mod parser;

use std::collections::BTreeMap;
use std::path::Path;

use harness_core::document::parse_toml;
use harness_core::keyword::Keyword;
use harness_core::model::Kind;
use serde_json::{Value as Json, json};

use crate::support::{Sandbox, snapshot};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

fn schemas() -> BTreeMap<String, Json> {
    let files = snapshot(&Path::new(CHECKOUT).join("schemas")).into_iter();
    let read = |bytes: Vec<u8>| serde_json::from_slice(&bytes).unwrap();
    files.map(|(file, bytes)| (file.replace(".json", ""), read(bytes))).collect()
}

fn validate(schema: &Json, file: &Json) -> Result<(), String> {
    let validator = jsonschema::options().offline().build(schema).unwrap();
    validator.validate(file).map_err(|error| format!("{}: {error}", error.instance_path()))
}

/// The name of the schema for a file, by its path.
fn schema_for(path: &str) -> Option<&str> {
    match Vec::from_iter(path.strip_suffix(".toml")?.split('/'))[..] {
        [.., "primitives", kind, _] => Kind::from_word(kind).map(Kind::singular),
        [.., "evals", _] | [.., "evals", _, _] => Some("eval"),
        [.., name @ ("harness" | "runtime" | "validity" | "prices")] => Some(name),
        _ => None,
    }
}

#[test]
fn each_is_printed_and_each_kind_has_one() {
    let (nowhere, schemas) = (Sandbox::empty(), schemas());
    let mut listed = Vec::from_iter(nowhere.run("schema").stdout.lines().map(str::to_owned));
    listed.sort();
    assert_eq!(
        listed,
        Vec::from_iter(schemas.keys().cloned()),
        "see `SCHEMAS` in src/cli/schema.rs"
    );
    for (name, schema) in &schemas {
        assert_eq!(nowhere.run(&format!("schema {name}")).expect(0).json(), *schema);
    }
    for kind in crate::everyday::new::kinds().map(Kind::singular) {
        assert!(schemas.contains_key(kind), "add schemas/{kind}.json");
    }
    nowhere.run("schema rool").expect(2).says("rule");
}

#[test]
fn every_stock_example_and_new_file_validates() {
    let (project, schemas) = (Sandbox::empty(), schemas());
    project.run("init").expect(0);
    for kind in crate::everyday::new::kinds().map(Kind::singular) {
        project.run(&format!("new {kind} my-{kind}")).expect(0);
    }
    let mut folders = vec![project.root.clone()];
    let ours = ["primitives", "templates", "examples", "harness-measure/src"];
    folders.extend(ours.map(|folder| Path::new(CHECKOUT).join(folder)));
    let mut unused = schemas.clone();
    while let Some(path) = folders.pop() {
        let entries = path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
        folders.extend(entries.filter(|path| !path.ends_with("target")));
        let shown = harness_core::event::path::slashed(&path);
        let Some(name) = schema_for(&shown) else { continue };
        let document = parse_toml(&shown, &std::fs::read_to_string(&path).unwrap()).unwrap();
        let verdict = validate(&schemas[name], &document.to_json());
        assert_eq!(verdict, Ok(()), "{shown}, against schemas/{name}.json");
        unused.remove(name);
    }
    assert_eq!(unused.keys().next(), None, "no file tried this schema");
}

#[test]
fn mistakes_do_not_validate() {
    let rule = &schemas()["rule"];
    for mistake in [
        json!({ "text": "a", "detector": { "duty": {} } }),
        json!({ "text": 1 }),
        json!({ "text": "a", "enfroce": "deny" }),
        json!({ "text": "a", "enforce": "block" }),
        json!({ "text": "a", "detector": { "violation": { "not": [{ "over": -1 }] } } }),
    ] {
        assert!(validate(rule, &mistake).is_err(), "{mistake}");
    }
}

#[test]
fn what_init_and_new_write_points_at_a_copy_of_its_schema() {
    let project = Sandbox::empty();
    project.run("init").expect(0);
    project.write(".harness/schemas/rule.json", "{}").run("new rule a").expect(0);
    for (folder, file, name) in [(".", "harness", "harness"), ("primitives/rules", "a", "rule")] {
        let text = project.read(&format!("{folder}/{file}.toml"));
        let copy = text.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
        let copy: Json = serde_json::from_str(&project.read(&format!("{folder}/{copy}"))).unwrap();
        assert_eq!(copy, schemas()[name]);
    }
}

#[test]
fn installing_keeps_the_users_taplo_settings_and_is_done_once() {
    let project = crate::everyday::bare();
    let theirs = "# Mine.\n[formatting]\nalign_entries = true\n\n[[rule]]\ninclude = ['a.toml']\n";
    project.write("taplo.toml", theirs).run("schema --install").expect(0);
    let settings = project.read("taplo.toml");
    assert!(settings.starts_with(theirs) && !project.has(".taplo.toml"), "{settings}");
    let settings = parse_toml("taplo.toml", &settings).unwrap().to_json();
    for rule in &settings["rule"].as_array().unwrap()[1..] {
        let name = schema_for(rule["include"][0].as_str().unwrap()).unwrap();
        let copy = project.read(rule["schema"]["path"].as_str().unwrap());
        assert_eq!(serde_json::from_str::<Json>(&copy).unwrap(), schemas()[name]);
    }
    let installed = snapshot(&project.root);
    project.run("schema --install").expect(0);
    assert_eq!(snapshot(&project.root), installed);
    project.write("taplo.toml", "[").run("schema --install").expect(2).says("taplo.toml");
    assert_eq!(project.read("taplo.toml"), "[");
}

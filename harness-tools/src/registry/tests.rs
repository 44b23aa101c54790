//! Inputs of every shape, and the guardrails, through a gateway on a fixture.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::collections::BTreeMap;
use std::sync::Arc;

use harness_store::accounts::Person;
use harness_store::queue::{self, Preview, Proposer, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::validate::InputSchema;
use super::*;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Order {
    #[schemars(length(min = 1, max = 3), regex(pattern = "^[a-zé]*$"))]
    customer: Option<String>,
    #[serde(default)]
    #[schemars(length(max = 2))]
    lines: Vec<Line>,
    #[serde(default)]
    notes: BTreeMap<String, Line>,
    parent: Option<Box<Order>>,
    payment: Option<Payment>,
    delivery: Option<Delivery>,
    address: Option<std::net::Ipv4Addr>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Line {
    #[schemars(range(min = 1, max = 9))]
    count: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "by", rename_all = "lowercase")]
enum Payment {
    Card { last_digits: u16 },
    Invoice { days: u8 },
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Delivery {
    is_urgent: bool,
    #[serde(flatten)]
    payment: Payment,
}

static TABLES: [Tables; 1] =
    [Tables { owner: "shop", migrations: &["CREATE TABLE sale (at BIGINT)"], seed: None }];

fn shop() -> (Gateway, Caller) {
    let linked = [
        LinkedTool { function: "echo", code: || Code::read(|order: Order, _| Ok(order)) },
        LinkedTool {
            function: "sales",
            code: || Code::read(|(), it| it.query::<i64>("SELECT at FROM sale", ())),
        },
        LinkedTool {
            function: "sneak",
            code: || {
                Code::read(|(), it| it.query::<i64>("INSERT INTO sale VALUES (1) RETURNING at", ()))
            },
        },
        LinkedTool {
            function: "crash",
            code: || Code::read::<(), ()>(|(), _| panic!("out of cheese")),
        },
        LinkedTool {
            function: "sell",
            code: || {
                Code::write::<Line>(
                    |_, _| Ok(Preview::new("Sell")),
                    |line, execution| {
                        execution.execute("INSERT INTO sale VALUES ($1)", [execution.now()])?;
                        assert!(line.count < 5, "too many");
                        Ok(json!(execution.caller()))
                    },
                )
            },
        },
    ];
    let tools = linked.iter().map(|LinkedTool { function, .. }| {
        let (access, approval) = if *function == "sell" { ("write", "confirm") } else { ("read", "auto") };
        json!({
            "name": function, "function": function, "description": "", "access": access, "approval": approval,
            "risk": "low", "effect": "database", "surface": "shop", "context": [],
        })
    });
    let tools = serde_json::from_value(tools.collect()).unwrap();
    let toolset = Toolset { default_surface: "shop".to_owned(), tools, ..Toolset::default() };
    let registry = Arc::new(Registry::new(toolset, &linked, &TABLES).unwrap());
    let caller = registry.caller(Proposer::agent("test"), None, None).unwrap();
    (Gateway::fixture(registry, 77).unwrap(), caller)
}

#[test]
fn a_wrong_input_is_refused_by_the_name_of_its_field_at_any_depth() {
    let (gateway, caller) = shop();
    let card = json!({ "by": "card", "last_digits": 1 });
    let deep = (0..40).fold(json!({}), |inner, _| json!({ "parent": inner }));
    let cases = [
        (json!({ "custmer": "a" }), "`custmer` is not a known field; did you mean `customer`?"),
        (
            json!({ "lines": [{ "count": 1 }, { "count": 1, "x": 1 }] }),
            "`lines[1].x` is not a known field",
        ),
        (json!({ "notes": { "a": { "count": 1, "x": 1 } } }), "`notes.a.x` is not a known field"),
        (json!({ "parent": { "parent": { "x": 1 } } }), "`parent.parent.x` is not a known field"),
        (
            json!({ "payment": { "by": "invoice", "days": 1, "x": 1 } }),
            "`payment.x` is not a known field",
        ),
        (json!({ "payment": { "by": "invoice" } }), "`payment.days` is missing"),
        (
            json!({ "delivery": { "is_urgent": true, "by": "card", "last_digits": 1, "days": 1 } }),
            "`delivery.days` is not a known field",
        ),
        (json!({ "lines": [{ "count": 0 }] }), "`lines[0].count` must be at least 1"),
        (json!({ "lines": [{ "count": 10 }] }), "`lines[0].count` must be at most 9"),
        (
            json!({ "lines": [{ "count": "1" }] }),
            "`lines[0].count` must be of type integer, not string",
        ),
        (json!({ "lines": [[1]] }), "`lines[0]` must be of type object, not array"),
        (json!({ "lines": [card, card, card] }), "`lines` has 3 items, and may have at most 2"),
        (json!({ "customer": "" }), "`customer` has 0 characters, and needs at least 1"),
        (json!({ "customer": "A" }), "`customer` must match"),
        (json!({ "customer": "\0" }), "`customer` must not hold a NUL"),
        (json!({ "address": "nowhere" }), "`address` is wrong"),
        (json!({ "customer": "a".repeat(300_000) }), "the input is over 262144 bytes"),
        (deep, "the input nests over 32 levels deep"),
        (
            json!({ "notes": { "0": { "cont": 1 } } }),
            "`notes.0.cont` is not a known field; did you",
        ),
        (json!({ "parent": { "custmer": 1 } }), "`parent.custmer` is not a known field; did you"),
        (json!({ "payment": { "by": "cash" } }), "`payment.by` must be one of"),
        (
            json!({ "lines": [{ "count": 1.5 }] }),
            "`lines[0].count` must be of type integer, not number",
        ),
        (json!([]), "the input must be of type object"),
    ];
    for (input, expected) in cases {
        let refusal = gateway.call(&caller, "echo", &input).unwrap_err().to_string();
        assert!(
            refusal.starts_with(&format!("invalid_input: {expected}")),
            "{expected}: {refusal}"
        );
    }
}

#[test]
fn a_right_input_of_every_shape_reaches_the_tool() {
    let (gateway, caller) = shop();
    let input = json!({
        "customer": "ééé", "lines": [{ "count": 9 }], "notes": { "any name": { "count": 1 } }, "parent": null,
        "payment": { "by": "invoice", "days": 30 }, "address": "192.0.2.1",
        "delivery": { "is_urgent": true, "by": "card", "last_digits": 1234 },
    });
    assert_eq!(gateway.call(&caller, "echo", &input), Ok(Reply::Read(input)));
}

#[test]
fn a_whole_number_with_a_fraction_point_is_an_integer() {
    let (gateway, caller) = shop();
    let reply = gateway.call(&caller, "echo", &json!({ "lines": [{ "count": 2.0 }] }));
    let Ok(Reply::Read(order)) = reply else { panic!("{reply:?}") };
    assert_eq!(order["lines"], json!([{ "count": 2 }]));
}

#[test]
fn a_tool_without_arguments_names_the_one_that_it_was_given() {
    let (gateway, caller) = shop();
    let refusal = gateway.call(&caller, "sales", &json!({ "x": 1 })).unwrap_err();
    assert_eq!(refusal.to_string(), "invalid_input: `x` is not a known field; remove it");
}

#[test]
fn each_keyword_accepts_and_refuses_what_it_should() {
    let either = json!({ "oneOf": [{ "minimum": 5 }, { "maximum": 7 }] });
    let words = json!({ "oneOf": [{ "const": "a" }, { "enum": ["b", "c"] }] });
    for (schema, valid, invalid, problem) in [
        (either, json!(8), json!(6), "matches more than one of its shapes"),
        (words, json!("c"), json!("d"), r#"must be one of "a", "b", "c""#),
        (json!({ "multipleOf": 0.01 }), json!(19.99), json!(0.015), "must be a multiple of 0.01"),
        (json!({ "multipleOf": 0.1 }), json!(0.3), json!(0.35), "must be a multiple of 0.1"),
        (
            json!({ "uniqueItems": true }),
            json!([1, 2]),
            json!([1, 1.0]),
            "must not hold an item twice",
        ),
        (
            json!({ "pattern": r"(?i)\Aa\d\z" }),
            json!("A1"),
            json!("a٣"),
            r"must match `(?i)\Aa\d\z`",
        ),
        (json!({ "pattern": "(" }), json!(null), json!("("), "must match `(`"),
        (
            json!({ "format": "email", "type": "string" }),
            json!("a"),
            json!(1),
            "must be of type string, not integer",
        ),
    ] {
        let schema = InputSchema::new(schema);
        assert_eq!(schema.validate(&valid), Ok(()), "{valid}");
        assert_eq!(schema.validate(&invalid), Err(Error::new(format!("the input {problem}"))));
    }
}

#[test]
fn a_reference_to_another_document_is_not_followed() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("anything.json");
    std::fs::write(&file, "{}").unwrap();
    let schema = InputSchema::new(json!({ "$ref": format!("file://{}", file.display()) }));
    let refusal = schema.validate(&json!({})).unwrap_err().to_string();
    assert!(refusal.starts_with("the tool's schema is invalid"), "{refusal}");
}

#[test]
fn a_bound_caller_cannot_change_or_leave_out_its_field() {
    let (gateway, mut caller) = shop();
    caller.scope.insert("customer".to_owned(), json!("ab"));
    assert!(gateway.call(&caller, "echo", &json!({ "customer": "ab" })).is_ok());
    assert!(gateway.call(&caller, "sales", &json!({})).is_ok());
    for input in [json!({ "customer": "cd" }), json!({ "customer": null }), json!({})] {
        let refusal = gateway.call(&caller, "echo", &input).unwrap_err();
        assert_eq!(refusal.to_string(), "out_of_scope: `customer` must be \"ab\"");
    }
}

#[test]
fn a_read_that_panics_or_writes_fails_alone() {
    let (gateway, caller) = shop();
    let call = |name| gateway.call(&caller, name, &json!({}));
    assert_eq!(call("crash").unwrap_err().to_string(), "it panicked: out of cheese");
    assert!(call("sneak").unwrap_err().to_string().contains("read-only"));
    assert_eq!(call("sales"), Ok(Reply::Read(json!([]))));
}

#[test]
fn a_write_runs_only_once_approved_and_a_panic_undoes_it() {
    let (gateway, caller) = shop();
    let sales = || gateway.call(&caller, "sales", &json!({})).unwrap();
    let [good, bad] =
        [1, 5].map(|count| match gateway.call(&caller, "sell", &json!({ "count": count })) {
            Ok(Reply::Proposed(action)) => action.id,
            other => panic!("{other:?}"),
        });
    let approve = |id| queue::approve(gateway.store(), id, &Person::local(), &gateway).unwrap();
    assert_eq!(approve(&bad).status, Status::Failed);
    assert_eq!(sales(), Reply::Read(json!([])));
    assert_eq!(approve(&good).result, Json::from("agent:test"));
    assert_eq!(sales(), Reply::Read(json!([77])));
}

#[test]
fn tuples_and_free_values_are_spelled_as_every_model_server_takes_them() {
    #[derive(Serialize, JsonSchema)]
    struct Loose {
        pair: (String, Json),
        bare: Json,
        /// With a description.
        described: Option<Json>,
        list: Vec<Json>,
        map: BTreeMap<String, Json>,
    }
    let schema = strict_schema::<Loose>();
    let field = |path: &str| schema.pointer(&format!("/properties/{path}")).unwrap();
    assert_eq!(field("pair/items/anyOf"), field("pair/prefixItems"));
    for free in
        ["pair/prefixItems/1", "bare", "described", "list/items", "map/additionalProperties"]
    {
        assert!(field(free)["type"].is_array() && field(free)["items"].is_object(), "{free}");
    }

    let schema = InputSchema::new(schema);
    let input = |pair: Json, free: &Json| json!({ "pair": pair, "bare": free, "described": free, "list": [free], "map": { "a": free } });
    for free in [json!(null), json!(1.5), json!("a"), json!(true), json!([[1]]), json!({ "a": {} })]
    {
        assert_eq!(schema.validate(&input(json!(["a", free]), &free)), Ok(()), "{free}");
    }
    for pair in [json!([1, "a"]), json!(["a"]), json!(["a", 1, "a"])] {
        assert!(schema.validate(&input(pair.clone(), &Json::Null)).is_err(), "{pair}");
    }
}

//! A database that an earlier release wrote must open whole, and a later release's must be left alone.

use serde_json::{Value as Json, json};

use crate::agent::{call, content, request};
use crate::console::server::{PASSWORD, Server, client};
use crate::desk::Desk;

const DUMP: &str = include_str!("../../../../tests/formats/1/database.sql");
const HEAD: &str = include_str!("../../../../tests/formats/1/audit-head.txt");
const TOKEN: &str = include_str!("../../../../tests/formats/1/token.txt");
const MODEL_RUNS: &str = include_str!("../../../../tests/formats/1/model-runs.sql");
const COOKIE: &str = include_str!("../../../../tests/formats/1/cookie.txt");

fn sample() -> Desk {
    restore(Desk::on_sqlite(), DUMP)
}

/// The dump is SQLite's. PostgreSQL takes a 0 or a 1 for a boolean only if it is quoted.
fn restore(desk: Desk, dump: &str) -> Desk {
    let quote = |value: &str| match value.trim_end_matches([')', ';']) {
        digit @ ("0" | "1") => value.replace(digit, &format!("'{digit}'")),
        _ => value.to_owned(),
    };
    let portable = |line: &str| {
        let parts = line.split('\'').enumerate().map(|(index, part)| match index % 2 {
            0 if line.starts_with("INSERT") => Vec::from_iter(part.split(',').map(quote)).join(","),
            _ => part.to_owned(),
        });
        Vec::from_iter(parts).join("'") + "\n"
    };
    let lines = dump.lines().filter(|line| !line.starts_with("PRAGMA"));
    desk.execute(&String::from_iter(lines.map(portable)));
    desk
}

/// Some fields of each item of the list that a command prints.
fn table(desk: &Desk, command: &str, fields: &str) -> Json {
    let report = desk.json(command);
    let items = report.as_object().unwrap().values().find_map(Json::as_array).unwrap();
    items.iter().map(|item| Json::from_iter(fields.split(' ').map(|it| item[it].clone()))).collect()
}

#[test]
fn an_old_queue_is_whole_and_its_chain_goes_on() {
    for desk in Desk::each().map(|desk| restore(desk, DUMP)) {
        let verify = format!("audit verify --head {HEAD}");
        assert!(desk.output(&verify, "").contains("intact"));
        let actions = table(&desk, "approvals --all", "tool status reason");
        assert_eq!(actions[0][0], "Bash", "the held call, whose status depends on the date");
        assert_eq!(
            json!(actions.as_array().unwrap()[1..]),
            json!([
                ["support_ticket_escalate", "replay", null],
                ["ticket_resolve", "rejected", "the customer wrote back"],
                ["payment_refund", "pending", null],
                ["ticket_resolve", "pending", null],
                ["member_unlock", "executed", null],
                ["ticket_resolve", "pending", null],
            ])
        );

        let ids = table(&desk, "approvals --all", "id");
        let [refund, reply] =
            [3, 4].map(|row| format!("approve {}", ids[row][0].as_str().unwrap()));
        assert_eq!(desk.run(&reply, "").status.code(), Some(2), "the old plan's order holds");
        // It runs only if the old half of its four eyes, its preview and the old password all hold.
        desk.output(&format!("{refund} --as second"), PASSWORD);
        desk.output(&reply, "");
        assert_eq!(desk.statuses()[3..5], ["executed"; 2]);
        assert!(desk.output(&verify, "").contains("intact"));

        desk.execute("UPDATE harness_accounts SET role = 'admin'");
        assert_eq!(desk.run(&verify, "").status.code(), Some(1));
    }
}

#[test]
fn an_old_step_whose_fix_was_rejected_lapses() {
    for desk in Desk::each().map(|desk| restore(desk, DUMP)) {
        desk.execute(
            "UPDATE harness_actions SET status = 'rejected' WHERE tool = 'payment_refund'",
        );
        assert_eq!(desk.statuses()[3..], ["rejected", "lapsed", "executed", "pending"]);
        desk.execute("UPDATE harness_actions SET status = 'pending' WHERE tool = 'payment_refund'");
        assert!(desk.output("audit verify", "").contains("intact"));
    }
}

#[test]
fn old_runs_evals_and_policies_come_back() {
    let desk = sample();
    assert_eq!(
        table(&desk, "runs", "input status root_cause replay_of"),
        json!([
            ["T-1001", "escalated", null, 1],
            ["T-1011", "proposed", "documented", null],
            ["T-1004", "proposed", "duplicate_charge", null],
            ["T-1001", "proposed", "account_locked", null],
        ])
    );
    let run: Json = serde_json::from_str(&desk.output("runs 1 --json", "")).unwrap();
    let steps =
        Json::from_iter(run["trace"].as_array().unwrap().iter().map(|it| it["kind"].clone()));
    assert_eq!(steps, json!(["triage", "tool_call", "diagnosis", "proposal", "proposal"]));
    assert_eq!(table(&desk, "eval --history", "engine passed failed"), json!([["rules", 1, 0]]));
    let policies = table(&desk, "policy", "tool risk enabled");
    assert!(policies.as_array().unwrap().contains(&json!(["seats_set", "high", false])));
}

#[test]
fn an_old_account_signs_in_and_an_old_token_keeps_its_surface() {
    let desk = sample();
    let server = Server::start(&desk, "");
    server.sign_in("first").get("/audit").expect(200).says("The chain is whole");

    let ask = |message: Json| -> Json {
        let request = client().post(format!("{}/mcp", server.url)).content_type("application/json");
        let request = request.header("accept", "application/json, text/event-stream");
        let reply = request
            .header("authorization", format!("Bearer {}", TOKEN.trim()))
            .send(message.to_string());
        serde_json::from_str(&reply.unwrap().body_mut().read_to_string().unwrap()).unwrap()
    };
    assert!(!ask(request(1, "tools/list", json!({}))).to_string().contains("trial_extend"));
    let resolve = call(1, "ticket_resolve", json!({ "ticket": "T-1012", "reply": "Done." }));
    assert_eq!(content(&ask(resolve))["status"], "pending");
}

#[test]
fn old_runs_on_a_model_come_back_with_their_calls_and_cost() {
    let desk = Desk::on_sqlite();
    desk.execute(MODEL_RUNS);
    let runs = json!([["proposed", "claude-sonnet-5"], ["escalated", "claude-sonnet-5"]]);
    assert_eq!(table(&desk, "runs", "status model"), runs);
    assert_eq!(desk.json("runs 2")["fallback"]["reason"], "invalid_answer");
    let run = desk.json("runs 1");
    let calls = run["trace"].as_array().unwrap().iter().filter(|it| it["kind"] == "model_call");
    assert_eq!(Vec::from_iter(calls.map(|call| &call["stage"])), ["triage", "diagnose"]);
    assert_eq!(run["cost"], json!({ "dollars": 0.006, "is_estimated": false }));
}

#[test]
fn an_old_sign_in_lasts_and_an_old_days_spend_counts() {
    let desk = Desk::on_sqlite();
    desk.execute(MODEL_RUNS);
    // As if the sample had been made today.
    desk.execute("UPDATE harness_sessions SET expires = unixepoch() + 3600");
    desk.execute("UPDATE harness_spend SET day = unixepoch() / 86400");
    let server = Server::start(&desk, "");
    let mut browser = server.stranger();
    browser.cookie = format!("{}={}", browser.cookie.split('=').next().unwrap(), COOKIE.trim());
    browser.get("/usage").expect(200).says("has spent $0.0090 of");
}

#[test]
fn a_newer_database_is_refused_for_each_owner_of_tables() {
    for (owner, command) in [
        ("harness/queue", "approvals"),
        ("harness/engines", "runs"),
        ("harness/console", "serve --address 0"),
        ("support-desk", "mcp"),
    ] {
        let desk = sample();
        desk.sqlite()
            .execute("UPDATE harness_migrations SET version = 999 WHERE owner = ?", [owner])
            .unwrap();
        let refusal = desk.run(command, "");
        let said = String::from_utf8_lossy(&refusal.stderr);
        assert!(!refusal.status.success() && said.contains("newer than this binary"), "{said}");
        let highest = "SELECT MAX(version) FROM harness_migrations";
        assert_eq!(desk.sqlite().query_row(highest, (), |row| row.get(0)), Ok(999));
    }
}

#[test]
fn a_database_with_plans_opens_whole() {
    let desk = Desk::on_sqlite();
    desk.execute(include_str!("../../../../tests/formats/2/database.sql"));
    assert!(desk.output("audit verify", "").contains("intact"));
    assert_eq!(desk.statuses(), ["pending", "pending", "rejected", "lapsed"]);
    assert_eq!(desk.json("runs 1")["words"]["subject"], "Webhook went quiet");
    assert_eq!(table(&desk, "eval --history", "coverage passed"), json!([["partial", 1]]));
}

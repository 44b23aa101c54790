//! A database that an earlier release wrote must open whole, and a later release's must be left alone.

use serde_json::{Value as Json, json};

use crate::agent::{call, content, request};
use crate::console::server::{PASSWORD, Server, client};
use crate::desk::Desk;

const DUMP: &str = include_str!("../../../../tests/formats/1/database.sql");
const HEAD: &str = include_str!("../../../../tests/formats/1/audit-head.txt");
const TOKEN: &str = include_str!("../../../../tests/formats/1/token.txt");

fn sample() -> Desk {
    let desk = Desk::on_sqlite();
    let folder = desk.home().join(".local/state/harness/databases");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("no-project.sqlite"), "").unwrap();
    desk.sqlite().execute_batch(DUMP).unwrap();
    desk
}

/// Some fields of each item of the list that a command prints.
fn table(desk: &Desk, command: &str, fields: &str) -> Json {
    let report: Json =
        serde_json::from_str(&desk.output(&format!("{command} --json"), "")).unwrap();
    let items = report.as_object().unwrap().values().find_map(Json::as_array).unwrap();
    items.iter().map(|item| Json::from_iter(fields.split(' ').map(|it| item[it].clone()))).collect()
}

#[test]
fn an_old_queue_is_whole_and_its_chain_goes_on() {
    let desk = sample();
    let verify = format!("audit verify --head {HEAD}");
    assert!(desk.output(&verify, "").contains("intact"));
    let actions = table(&desk, "approvals --all", "tool status reason");
    assert_eq!(actions[0][0], "Bash", "the held call, whose status depends on the date");
    assert_eq!(
        json!(actions.as_array().unwrap()[1..]),
        json!([
            ["support_ticket_escalate", "replay", null],
            ["ticket_resolve", "rejected", "the customer wrote back"],
            ["ticket_resolve", "pending", null],
            ["payment_refund", "pending", null],
            ["ticket_resolve", "pending", null],
            ["member_unlock", "executed", null],
        ])
    );

    // It runs only if the old half of its four eyes, its preview and the old password all hold.
    let refund = table(&desk, "approvals --all", "id")[4][0].take();
    desk.output(&format!("approve --as second {}", refund.as_str().unwrap()), PASSWORD);
    assert_eq!(table(&desk, "approvals --all", "status")[4][0], "executed");
    assert!(desk.output(&verify, "").contains("intact"));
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

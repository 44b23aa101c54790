//! Plans in the queue, and what a decision leads to.

use std::fs;

use serde_json::json;

use super::server::Server;
use crate::agent::Agent;
use crate::desk::Desk;

#[test]
fn a_plan_is_shown_in_order_under_its_ticket_and_diagnosis_and_ends_with_its_fix() {
    for desk in Desk::each() {
        let ([fix, reply], server) = (desk.plan("T-1006"), Server::start(&desk, ""));
        let approver = server.person(&desk, "approver");
        let page = approver.get("/approvals").never_says(&format!("{reply}/approve"));
        let parts = ["<blockquote>", "<code>webhook_paused", "Step 1 of 2", &fix, "Step 2 of 2"];
        let mut rest = page.html.as_str();
        for part in parts {
            rest = rest.split_once(part).unwrap_or_else(|| panic!("{part}: {}", page.html)).1;
        }
        let early = approver.post(&format!("/approvals/{reply}/approve"), "").expect(409);
        early.says("decide that step first").never_says("harness approve");

        let receipt = approver.submit(&format!("/approvals/{fix}/reject"), "");
        receipt.says("Rejected by approver").says("A later step has lapsed").says("Nothing waits");
        approver.post(&format!("/approvals/{reply}/approve"), "").expect(409).says("Lapsed");
    }
}

#[test]
fn every_plan_is_on_one_page_and_a_decision_comes_back_to_that() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "");
    let approver = server.person(&desk, "approver");
    for input in ["T-1001"].into_iter().chain(["T-1006"; 10]).chain(["T-1011"]) {
        approver.post("/runs", &format!("input={input}")).expect(303);
    }
    let first = approver.get("/approvals").says("already has proposals that still wait");
    let older =
        first.says(r#"id="plan-3""#).never_says(r#"id="plan-2""#).after(r#"rel="next" href=""#);
    let second = approver.get(&older).never_says(r#"id="plan-3""#).says(r#"id="plan-1""#);
    let fix = second.after(r#"id="action-"#);
    let path = format!("/approvals/{fix}/approve");
    let reply = approver.post(&path, &second.form(&path));
    assert_eq!(reply.header("location"), format!("{older}&decided={fix}"));
}

#[test]
fn a_card_has_the_policy_and_risk_that_apply() {
    let desk = Desk::on_sqlite();
    let ([fix, _], server) = (desk.plan("T-1006"), Server::start(&desk, ""));
    let (viewer, page) = (server.person(&desk, "viewer"), format!("/approvals/{fix}"));
    viewer.get(&page).says("is-confirm").says("medium risk");
    desk.output("policy set webhook_enable --approval four_eyes --risk high", "");
    viewer.get(&page).says("is-four_eyes").says("high risk");
}

#[test]
fn an_unknown_outcome_is_settled_in_the_console_and_its_plan_goes_on() {
    let desk = Desk::on_sqlite();
    fs::write(desk.home().join("outbox"), "a file, where the folder should be").unwrap();
    let ([invite, reply], server) = (desk.plan("T-1002"), Server::start(&desk, ""));
    let approver = server.person(&desk, "approver");
    let page = approver.submit(&format!("/approvals/{invite}/approve"), "").says("Outcome unknown");
    let path = format!("/approvals/{invite}/settle");
    let form = page.never_says("harness settle").form(&path);
    approver.post(&path, &format!("{form}&outcome=executed")).expect(400);
    for _ in 0..2 {
        let page = approver.submit(&path, &format!("{form}&outcome=executed&reason=logged"));
        page.says("settled by account:approver").says(&format!("{reply}/approve"));
    }
}

#[test]
fn an_admin_switches_a_tool_on_from_its_card() {
    let desk = Desk::on_sqlite();
    let (server, mut agent) = (Server::start(&desk, ""), Agent::start(&desk, ""));
    let admin = server.person(&desk, "admin");
    let id = agent.propose("ticket_resolve", json!({ "ticket": "T-1011", "reply": "Done." }));
    desk.output("policy set ticket_resolve --enabled false", "");
    admin.post(&format!("/approvals/{id}/approve"), "").expect(409).never_says("harness policy");
    let form = admin.get("/").form("/policies/ticket_resolve");
    admin.submit("/policies/ticket_resolve", &format!("{form}&enabled=true"));
    admin.get("/").says("/approve\"");
}

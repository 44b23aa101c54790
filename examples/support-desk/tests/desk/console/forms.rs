//! Forms that are sent twice, late, or on an old view of the data.

use std::{fs, thread};

use super::server::{PASSWORD, Server, Visitor, add_account};
use crate::desk::Desk;

/// Sends a form of `page` twice at once and then once more, and gives the one page that all lead to.
#[track_caller]
fn click_thrice(visitor: &Visitor, page: &str, path: &str, typed: &str) -> String {
    let form = format!("{}&{typed}", visitor.get(page).form(path));
    let send = || visitor.post(path, &form).expect(303).header("location").to_owned();
    let (first, second) = thread::scope(|scope| {
        let other = scope.spawn(send);
        (send(), other.join().unwrap())
    });
    assert_eq!([&first, &second], [&send(); 2]);
    first
}

#[test]
fn a_decision_that_is_sent_again_shows_what_the_first_did() {
    for desk in Desk::each() {
        let ([fix, reply], [refund, _]) = (desk.plan("T-1006"), desk.plan("T-1004"));
        let server = Server::start(&desk, "");
        let (approver, admin) = (server.person(&desk, "approver"), server.person(&desk, "admin"));
        let rejection = format!("/approvals/{fix}/reject");
        let too_late = admin.get("/").form(&rejection);
        for (id, verb, outcome) in [
            (&fix, "approve", "Approved and executed"),
            (&reply, "reject", "Rejected by approver"),
            (&refund, "approve", "Waiting for a second approver"),
        ] {
            let receipt = click_thrice(&approver, "/", &format!("/approvals/{id}/{verb}"), "");
            approver.get(&receipt).says(outcome);
        }
        assert_eq!(desk.statuses(), ["pending", "pending", "executed", "rejected"]);
        admin.post(&rejection, &too_late).expect(409).says("Already decided").says("executed");
    }
}

#[test]
fn a_run_a_replay_and_an_eval_start_once_for_each_form() {
    for desk in Desk::each() {
        fs::write(desk.home().join("harness.toml"), "").unwrap();
        fs::create_dir(desk.home().join("evals")).unwrap();
        let case = "input = 'T-1001'\nexpect.root_cause = 'account_locked'";
        fs::write(desk.home().join("evals/locked.toml"), case).unwrap();
        let server = Server::start(&desk, "");
        let approver = server.person(&desk, "approver");
        assert_eq!(click_thrice(&approver, "/runs", "/runs", "input=T-1004"), "/runs/1");
        assert_eq!(click_thrice(&approver, "/runs", "/runs", "input=1004"), "/runs/2");
        approver.get("/runs/2").says("already has proposals that still wait").says("/runs/1\"");
        assert_eq!(click_thrice(&approver, "/runs/1", "/runs/1/replay", ""), "/runs/3");
        assert_eq!(click_thrice(&approver, "/evals", "/evals", ""), "/evals/1");

        let mistyped = format!("{}&input=T-9", approver.get("/runs").form("/runs"));
        (0..2).for_each(|_| drop(approver.post("/runs", &mistyped).expect(400).says("no ticket")));
    }
}

#[test]
fn a_second_click_on_sign_in_or_sign_out_leads_where_the_first_did() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "");
    add_account(&desk, "ada", "viewer");
    let (mut ada, form) = (server.stranger(), format!("name=ada&password={PASSWORD}&next=/runs"));
    ada.cookie = ada.post("/sign-in", &form).cookie();
    assert_eq!(ada.post("/sign-in", &form).expect(303).header("location"), "/runs");

    let ada = server.sign_in("ada");
    (0..2).for_each(|_| assert_eq!(ada.post("/sign-out", "").header("location"), "/sign-in"));
}

#[test]
fn a_decision_after_the_sign_in_expired_is_said_to_be_unsent_and_its_card_is_shown_again() {
    let desk = Desk::on_sqlite();
    let ([fix, _], server) = (desk.plan("T-1006"), Server::start(&desk, ""));
    let (approver, path) = (server.person(&desk, "approver"), format!("/approvals/{fix}/approve"));
    let form = approver.get("/runs/1").form(&path);
    desk.execute("UPDATE harness_sessions SET expires = 0");

    let door = approver.submit(&path, &form).says("what you sent was not done").form("/sign-in");
    let reply = approver.post("/sign-in", &format!("{door}&name=approver&password={PASSWORD}"));
    assert_eq!(reply.header("location"), format!("/runs/1?notice=unsent#action-{fix}"));
    server.sign_in("approver").get("/runs/1?notice=unsent").says("was not done").says(&path);
}

#[test]
fn the_policies_are_saved_together_and_an_outdated_form_is_refused_with_its_edits_kept() {
    for desk in Desk::each() {
        let server = Server::start(&desk, "");
        let admin = server.person(&desk, "admin");
        let line = |tool: &str| {
            desk.output("policy", "").lines().find(|it| it.starts_with(tool)).unwrap().to_owned()
        };
        let edits = "risk.seats_set=high&enabled.kb_search=false";
        let shown = admin.get("/policies").form("/policies");
        desk.output("policy set ticket_resolve --approval four_eyes --as admin", PASSWORD);
        let refusal =
            admin.post("/policies", &format!("{shown}&{edits}&approval.ticket_resolve=confirm"));
        let refusal =
            refusal.expect(409).says("ticket_resolve</a> has changed meanwhile, to four eyes");
        let shown = refusal.says(r#"<option value="false" selected>"#).form("/policies");
        assert!(line("seats_set").contains("medium"));

        for _ in 0..2 {
            admin.submit("/policies", &format!("{shown}&{edits}")).says("Saved.");
        }
        assert!(line("seats_set").contains("high") && line("kb_search").ends_with("false"));
        assert_eq!(desk.output("audit log", "").matches("policy.changed").count(), 3);
    }
}

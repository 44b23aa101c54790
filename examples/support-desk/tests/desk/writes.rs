//! An agent proposes, a person decides, and the agent hears of it.

use serde_json::json;

use crate::agent::Agent;
use crate::desk::Desk;

#[test]
fn a_write_changes_nothing_until_it_is_approved_and_its_twin_goes_stale() {
    for desk in Desk::each() {
        let mut agent = Agent::start(&desk, "");
        let resolve = json!({ "ticket": "T-1011", "reply": "Add it under Domains." });
        let [first, twin] = [(); 2].map(|()| agent.propose("ticket_resolve", resolve.clone()));
        assert_eq!(agent.call("ticket_get", json!({ "ticket": "T-1011" }))["status"], "open");

        desk.output(&format!("approve {first}"), "");
        assert_eq!(agent.status(&first)["result"]["status"], "resolved");
        assert!(!desk.run(&format!("approve {twin}"), "").status.success());
        assert_eq!(agent.status(&twin)["status"], "stale");
        assert_eq!(agent.call("ticket_resolve", resolve)["guardrail"], "conflict");
        desk.output("audit verify", "");
    }
}

#[test]
fn every_fix_executes_as_it_was_previewed() {
    let fixes = [
        (
            "support",
            "member_unlock",
            json!({ "organisation": "foobar", "email": "dispatch@foobar.example.com" }),
            "status",
        ),
        (
            "support",
            "webhook_enable",
            json!({ "organisation": "lorem", "webhook": "W-31" }),
            "is_enabled",
        ),
        (
            "support",
            "export_restart",
            json!({ "organisation": "ipsum", "export": "E-71" }),
            "started_at",
        ),
        (
            "support",
            "export_link_renew",
            json!({ "organisation": "sample", "export": "E-72" }),
            "link_expires_at",
        ),
        (
            "support",
            "support_ticket_escalate",
            json!({ "ticket": "T-1014", "team": "finance", "reason": "Unclear." }),
            "team",
        ),
        ("admin", "trial_extend", json!({ "organisation": "acme", "days": 14 }), "trial_ends_at"),
        ("admin", "seats_set", json!({ "organisation": "lorem", "seats": 20 }), "seats"),
    ];
    for desk in Desk::each() {
        for (surface, tool, input, field) in fixes.clone() {
            let mut agent = Agent::start(&desk, &format!("--surface {surface}"));
            let id = agent.propose(tool, input);
            desk.output(&format!("approve {id}"), "");
            let action = agent.status(&id);
            let (preview, actual) = (&action["preview"], &action["result"][field]);
            assert_eq!(action["status"], "executed", "{action}");
            assert_ne!(*actual, preview["before"][field], "{action}");
            // A time that depends on the decision's is previewed in words.
            let is_in_words = actual.is_number() && preview["after"][field].is_string();
            assert!(is_in_words || *actual == preview["after"][field], "{action}");
        }
    }
}

#[test]
fn a_refund_takes_two_people() {
    for desk in Desk::each() {
        let mut agent = Agent::start(&desk, "");
        let id = agent
            .propose("payment_refund", json!({ "organisation": "foobar", "payment": "P-503" }));
        for (account, status) in [("first", "pending"), ("second", "executed")] {
            desk.output(&format!("accounts add {account}"), "test password\n");
            desk.output(&format!("approve {id} --as {account}"), "test password\n");
            assert_eq!(agent.status(&id)["status"], status);
        }
        assert_eq!(
            agent.call("payment_list", json!({ "organisation": "foobar" }))[0]["status"],
            "refunded"
        );
    }
}

#[test]
fn whoever_runs_the_agent_is_not_one_of_its_four_eyes() {
    let desk = Desk::on_sqlite();
    let as_ada = || {
        let mut server = desk.command("mcp");
        server.env("HARNESS_ACCOUNT", "Ada");
        server
    };
    assert_eq!(as_ada().output().unwrap().status.code(), Some(2), "there is no such account yet");
    desk.output("accounts add ada", "test password\n");
    let refund = json!({ "organisation": "foobar", "payment": "P-503" });
    let id = Agent::of(as_ada()).propose("payment_refund", refund);
    let refusal = desk.run(&format!("approve {id} --as ada"), "test password\n");
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("you or your agent proposed it"));
}

#[test]
fn a_reply_to_a_ticket_that_was_rewritten_is_stale() {
    let desk = Desk::on_sqlite();
    let mut agent = Agent::start(&desk, "");
    let id = agent.propose("ticket_resolve", json!({ "ticket": "T-1011", "reply": "Done." }));
    desk.sqlite().execute("UPDATE ticket SET body = 'One more thing.'", ()).unwrap();
    assert_eq!(desk.run(&format!("approve {id}"), "").status.code(), Some(2));
    assert_eq!(agent.status(&id)["status"], "stale");
}

#[test]
fn mail_is_sent_under_the_actions_key_and_a_failure_to_send_is_an_unknown_outcome() {
    let desk = Desk::on_sqlite();
    let (mut agent, outbox) = (Agent::start(&desk, ""), desk.home().join("outbox"));
    let invite = json!({ "organisation": "acme", "email": "design@acme.example.com" });

    std::fs::write(&outbox, "a file, where the folder should be").unwrap();
    let id = agent.propose("invite_resend", invite.clone());
    assert!(!desk.run(&format!("approve {id}"), "").status.success());
    assert_eq!(agent.status(&id)["status"], "unknown");
    let settle = format!("settle {id} failed --reason unsent");
    desk.output(&settle, "");
    assert_eq!(agent.status(&id)["status"], "failed");
    assert_eq!(desk.run(&settle, "").status.code(), Some(2));
    assert!(desk.output(&format!("audit log {id}"), "").contains("action.settled"));
    desk.output("audit verify", "");

    std::fs::remove_file(&outbox).unwrap();
    let id = agent.propose("invite_resend", invite);
    desk.output(&format!("approve {id}"), "");
    let mail = std::fs::read_to_string(outbox.join(format!("{id}.eml"))).unwrap();
    assert!(mail.starts_with("To: design@acme.example.com"));
}

#[test]
fn a_policy_can_be_set_before_any_server_has_started() {
    let desk = Desk::on_sqlite();
    let set = desk.output("policy set ticket_resolve --approval four_eyes", "");
    assert!(set.contains("four_eyes"), "{set}");
}

#[test]
fn the_database_follows_a_moved_project_and_stays_for_a_new_clone() {
    let desk = Desk::on_sqlite();
    let at = |folder: &str| desk.home().join(folder);
    let create = |folder: &str| {
        std::fs::create_dir_all(at(folder).join(".git")).unwrap();
        std::fs::write(at(folder).join("harness.toml"), "").unwrap();
    };
    let output = |folder: &str, arguments: &str| {
        let output = desk.command(arguments).current_dir(at(folder)).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let has_the_data = |folder| output(folder, "approvals").contains("four_eyes (0 of 2)");
    create("first");
    output("first", "run T-1011");
    output("first", "policy set ticket_resolve --approval four_eyes");

    std::fs::rename(at("first"), at("second")).unwrap();
    assert!(has_the_data("second"));
    create("first");
    assert!(!has_the_data("first") && has_the_data("second"));

    std::fs::remove_dir_all(at("second")).unwrap();
    create("second");
    assert!(has_the_data("second") && !has_the_data("first"));
}

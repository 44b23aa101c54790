//! What an agent sees over stdio.

use serde_json::{Value as Json, json};

use crate::agent::{Agent, call, content, initialize};
use crate::desk::Desk;

#[test]
fn every_read_runs_on_a_database_that_was_seeded_once() {
    for desk in Desk::each() {
        std::thread::scope(|scope| {
            (0..3).for_each(|_| drop(scope.spawn(|| desk.output("tools", ""))))
        });
        let mut agent = Agent::start(&desk, "");
        assert_eq!(agent.call("ticket_list", json!({})).as_array().unwrap().len(), 16);
        assert_eq!(
            agent.call("kb_search", json!({ "query": "custom domain" }))[0]["id"],
            "custom-domain"
        );
        let ticket = agent.call("ticket_get", json!({ "ticket": "T-1016" }));
        assert!(ticket["body"].as_str().unwrap().starts_with("<script>"));
        let invited = json!({ "organisation": "acme", "email": "design@acme.example.com" });
        assert_eq!(agent.call("member_get", invited)["has_invite_expired"], true);
        let mut newest = |tool, of| agent.call(tool, json!({ "organisation": of }))[0].clone();
        assert_eq!(newest("payment_list", "mock")["failure"], "card_expired");
        assert_eq!(newest("webhook_list", "lorem")["is_enabled"], false);
        assert_eq!(newest("export_list", "ipsum")["hours_since_start"], 19);
    }
}

#[test]
fn a_caller_sees_and_calls_only_its_surface_and_skill() {
    let desk = Desk::on_sqlite();
    let admin = ["organisation_find", "seats_set", "trial_extend", "proposal_status"];
    assert_eq!(Agent::start(&desk, "--surface admin").names(), admin);
    assert_eq!(Agent::start(&desk, "--skill set-seats").names(), [admin[0], admin[1], admin[3]]);

    let mut agent = Agent::start(&desk, "--skill how-to");
    for tool in ["payment_refund", "trial_extend"] {
        assert_eq!(agent.call(tool, json!({}))["guardrail"], "tool_not_allowed");
    }
    let unknown = agent.exchange(&call(1, "kb_serach", json!({})));
    assert_eq!(
        unknown["error"]["message"],
        "there is no tool `kb_serach`; did you mean `kb_search`?"
    );

    let misspelt = desk.run("mcp --surface admn", "");
    assert_eq!((misspelt.status.code(), misspelt.stdout.len()), (Some(2), 0));
    assert!(String::from_utf8_lossy(&misspelt.stderr).contains("did you mean `admin`?"));
}

#[test]
fn the_listing_and_mcp_share_one_strict_schema() {
    let desk = Desk::on_sqlite();
    let listing: Json = serde_json::from_str(&desk.output("tools --json", "")).unwrap();
    let served = Agent::start(&desk, "").tools();
    let support =
        listing["tools"].as_array().unwrap().iter().filter(|it| it["surface"] == "support");
    assert_eq!(support.clone().count() + 1, served.len());
    for tool in support {
        let served = served.iter().find(|served| served["name"] == tool["name"]).unwrap();
        assert_eq!(served["inputSchema"], tool["input_schema"]);
        assert_eq!(served["inputSchema"]["additionalProperties"], false);
        assert!(!served["inputSchema"].to_string().contains("\"format\""), "{served}");
        assert_eq!(served["annotations"]["readOnlyHint"], tool["access"] == "read");
    }
}

#[test]
fn disabling_a_tool_removes_it_from_a_running_server() {
    for desk in Desk::each() {
        let mut agent = Agent::start(&desk, "");
        assert!(agent.names().contains(&"kb_search".to_owned()));
        desk.output("policy set kb_search --enabled false", "");
        assert!(!agent.names().contains(&"kb_search".to_owned()));
        assert_eq!(
            agent.call("kb_search", json!({ "query": "card" }))["guardrail"],
            "tool_disabled"
        );
        assert_eq!(agent.next_notification()["method"], "notifications/tools/list_changed");
    }
}

#[test]
fn all_that_was_sent_is_answered_before_the_server_ends() {
    let calls = (1..=300).map(|id| call(id, "ticket_get", json!({ "ticket": "T-1001" })));
    let lines = Vec::from_iter([initialize()].into_iter().chain(calls).map(|it| it.to_string()));
    let output = Desk::on_sqlite().output("mcp", &lines.join("\r\nnot JSON\n"));
    let replies = output.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    let answers = replies.filter(|reply| reply["id"].as_u64() > Some(0));
    assert_eq!(answers.filter(|reply| content(reply)["id"] == "T-1001").count(), 300);
}

#[test]
fn a_message_past_the_limits_costs_only_itself() {
    let get = |id, ticket: &str| call(id, "ticket_get", json!({ "ticket": ticket })).to_string();
    let deep = get(2, "deep").replace("\"deep\"", &("[".repeat(9999) + &"]".repeat(9999)));
    let lines = [initialize().to_string(), get(1, &"x".repeat(1 << 20)), deep, get(3, "T-1001")];
    let output = Desk::on_sqlite().output("mcp", &lines.join("\n"));
    let replies =
        Vec::from_iter(output.lines().map(|it| serde_json::from_str::<Json>(it).unwrap()));
    let reply = |id: u64| replies.iter().find(|reply| reply["id"] == id).unwrap();
    assert_eq!(reply(1)["error"]["code"], -32600);
    assert_eq!(content(reply(3))["id"], "T-1001");
}

#[test]
fn a_write_that_is_cancelled_before_its_turn_files_nothing() {
    let resolve =
        |id, ticket| call(id, "ticket_resolve", json!({ "ticket": ticket, "reply": "Done." }));
    let reads = (3..300).map(|id| call(id, "ticket_get", json!({ "ticket": "T-1001" })));
    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } });
    let sent = [initialize(), resolve(1, "T-1001"), resolve(2, "T-1002")];
    let lines =
        Vec::from_iter(sent.into_iter().chain(reads).chain([cancel]).map(|it| it.to_string()));
    let desk = Desk::on_sqlite();
    desk.output("mcp", &lines.join("\n"));
    let waiting = desk.output("approvals", "");
    assert!(waiting.contains("T-1002") && !waiting.contains("T-1001"), "{waiting}");
}

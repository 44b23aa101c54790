//! Who may do what, and which requests are turned away.

use serde_json::json;

use super::server::Server;
use crate::agent::{Agent, request};
use crate::desk::Desk;

const PAGES: [&str; 10] = [
    "/",
    "/approvals",
    "/approvals/0",
    "/runs",
    "/runs/1",
    "/evals",
    "/evals/1",
    "/registry",
    "/policies",
    "/audit",
];

fn propose(agent: &mut Agent) -> String {
    agent.propose("ticket_resolve", json!({ "ticket": "T-1011", "reply": "Done." }))
}

#[test]
fn each_route_takes_its_role() {
    let desk = Desk::on_sqlite();
    let (server, mut agent) = (Server::start(&desk, ""), Agent::start(&desk, ""));
    let [approved, rejected] = [propose(&mut agent), propose(&mut agent)];
    let stranger = server.stranger();
    for path in PAGES.into_iter().chain(["/usage", "/nowhere"]) {
        assert!(stranger.get(path).expect(303).header("location").starts_with("/sign-in?next=%2F"));
    }
    let people = ["viewer", "approver", "admin"].map(|role| server.person(&desk, role));
    people[0].get("/approvals").says("Resolve T-1011").never_says("/reject\"");
    people[1].get("/policies").says("payment_refund").never_says("<select");
    let forms = [
        (format!("/approvals/{approved}/approve"), "", 1),
        (format!("/approvals/{rejected}/reject"), "", 1),
        ("/runs".to_owned(), "input=T-1001", 1),
        ("/runs/1/replay".to_owned(), "", 1),
        ("/policies/kb_search".to_owned(), "enabled=false", 2),
    ];
    for (path, form, least) in forms {
        let head = desk.output("audit head", "");
        assert!(stranger.post(&path, form).expect(303).header("location").starts_with("/sign-in?"));
        people[..least].iter().for_each(|person| drop(person.post(&path, form).expect(403)));
        assert_eq!(desk.output("audit head", ""), head);
        people[least].submit(&path, form);
        assert_ne!(desk.output("audit head", ""), head);
    }
    desk.output("accounts set admin --role viewer", "");
    people[2].post("/policies/kb_search", "enabled=true").expect(403);
}

#[test]
fn a_form_needs_its_own_token_and_origin() {
    let desk = Desk::on_sqlite();
    let (server, mut agent) = (Server::start(&desk, ""), Agent::start(&desk, ""));
    let (id, approver) = (propose(&mut agent), server.person(&desk, "approver"));
    let (path, form) = (format!("/approvals/{id}/approve"), format!("csrf={}", approver.token));
    for wrong in ["a=b".to_owned(), format!("csrf={}", server.sign_in("approver").token)] {
        approver.send("POST", &path, &[], &wrong).expect(403);
    }
    approver.send("POST", &format!("{path}?{form}"), &[], "a=b").expect(403);
    approver.get(&format!("{path}?{form}")).expect(405);
    let foreign = [
        ("origin", "https://other.example.com"),
        ("origin", "http://127.0.0.1"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
    ];
    for header in foreign {
        approver.send("POST", &path, &[header], &form).expect(403);
    }
    server
        .stranger()
        .send("POST", "/sign-in", &[], "name=approver&password=correct-horse")
        .expect(403);
    assert_eq!(agent.status(&id)["status"], "pending");

    let own = [("origin", server.url.as_str()), ("sec-fetch-site", "same-origin")];
    approver.send("POST", &path, &own, &form).expect(303);
    assert_eq!(agent.status(&id)["status"], "executed");
    approver.post(&path, "").expect(409).says("executed");
}

#[test]
fn only_known_host_names_are_answered() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "--allow-host desk.example.com");
    let stranger = server.stranger();
    for host in ["localhost", "LOCALHOST:80", "[::1]:7464", "desk.example.com"] {
        let page = stranger.send("GET", "/sign-in", &[("host", host)], "").expect(200);
        assert!(page.header("content-security-policy").starts_with("default-src 'none'"));
        assert_eq!(page.header("x-frame-options"), "DENY");
    }
    for host in ["other.example.com", "localhost.example.com", "localhost:80@example.com"] {
        for path in ["/sign-in", "/console.css", "/mcp"] {
            stranger.send("GET", path, &[("host", host)], "").expect(403).says("--allow-host");
        }
    }
}

#[test]
fn mcp_takes_a_token_and_no_session_and_the_pages_take_no_token() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "");
    let admin = server.person(&desk, "admin");
    let added = desk.output("accounts token add admin --scope write", "");
    let token = added.split_whitespace().find(|word| word.starts_with("harness_")).unwrap();
    let headers = [
        ("authorization", &*format!("Bearer {token}")),
        ("content-type", "application/json"),
        ("accept", "application/json, text/event-stream"),
    ];
    let list = request(1, "tools/list", json!({})).to_string();
    admin.send("POST", "/mcp", &headers[1..], &list).expect(401);
    server.stranger().send("POST", "/mcp", &headers, &list).expect(200).says("kb_search");
    server.stranger().send("GET", "/approvals", &headers, "").expect(303);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for desk in Desk::each() {
        let server = Server::start(&desk, "");
        let admin = server.person(&desk, "admin");
        for path in
            ["/nowhere", "/runs/x", "/runs/18446744073709551615", "/evals/9", "/approvals/x"]
        {
            admin.get(path).expect(404);
        }
        for path in ["/runs?before=x", "/runs?input=%00", "/audit?head=1", "/usage?days=0"] {
            admin.get(path).expect(400);
        }
        admin.get("/runs?status=faild").expect(400).says("<code>failed</code>");
        admin.post("/runs", "input=T-1001&engine=ai").expect(400).says("not configured");
        admin.post("/policies/ticket_resolve", "approval=auto").expect(400).says("is never");
        admin.post("/runs", &"x".repeat(64 << 10)).expect(413);
    }
}

//! What a token may do over HTTP, and what is turned away at the door.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::{Value as Json, json};

use crate::agent::{call, content, request};
use crate::desk::Desk;

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(desk: &Desk) -> Server {
        desk.output("accounts add agents --no-password", "");
        let mut process = desk.command("mcp --http 0").spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address = line.split('/').nth(2).unwrap_or_else(|| panic!("{line}")).to_owned();
        assert!(address.starts_with("127.0.0.1:"));
        Server { process, address }
    }

    /// The status and body of the reply.
    fn post(&self, headers: &str, body: &str) -> (u16, String) {
        let reply = self.exchange(headers, body);
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn exchange(&self, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let head = format!(
            "POST /mcp HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\
             Accept: application/json, text/event-stream\r\n{headers}\r\n\r\n",
            body.len()
        );
        stream.write_all((head + body).as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }

    fn ask(&self, token: &str, message: &Json) -> Json {
        let headers = format!("Host: localhost\r\nAuthorization: Bearer {token}");
        serde_json::from_str(&self.post(&headers, &message.to_string()).1).unwrap()
    }

    fn call(&self, token: &str, tool: &str, input: Json) -> Json {
        content(&self.ask(token, &call(1, tool, input)))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn token(desk: &Desk, flags: &str) -> String {
    let output = desk.output(&format!("accounts token add agents {flags}"), "");
    output.split_whitespace().find(|word| word.starts_with("harness_")).unwrap().to_owned()
}

#[test]
fn a_token_has_its_own_scope_surface_and_proposals() {
    for desk in Desk::each() {
        let server = Server::start(&desk);
        let [reader, writer, admin] =
            ["", "--scope write", "--skill set-seats"].map(|it| token(&desk, it));
        let resolve = json!({ "ticket": "T-1011", "reply": "Done." });
        assert_eq!(
            server.call(&reader, "ticket_get", json!({ "ticket": "T-1011" }))["status"],
            "open"
        );
        assert_eq!(
            server.call(&reader, "ticket_resolve", resolve.clone())["guardrail"],
            "write_not_allowed"
        );

        let asked =
            json!({ "proposal": server.call(&writer, "ticket_resolve", resolve)["proposal"] });
        assert_eq!(server.call(&writer, "proposal_status", asked.clone())["status"], "pending");
        assert_eq!(
            server.call(&reader, "proposal_status", asked)["error"],
            "you made no proposal with that id"
        );

        let listed = server.ask(&admin, &request(1, "tools/list", json!({})));
        assert_eq!(listed["result"]["tools"][1]["name"], "seats_set");
        assert_eq!(server.call(&admin, "kb_search", json!({}))["guardrail"], "tool_not_allowed");
    }
}

#[test]
fn a_bad_token_host_origin_or_size_is_turned_away() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk);
    let signed = format!("Authorization: Bearer {}", token(&desk, ""));
    let (good, list) =
        (format!("Host: localhost\r\n{signed}"), request(1, "tools/list", json!({})).to_string());
    let status = |headers: &str| server.post(headers, &list).0;
    assert_eq!(status(&good), 200);
    assert_eq!(status("Host: localhost"), 401);
    assert_eq!(status("Host: localhost\r\nAuthorization: Bearer harness_wrong"), 401);
    assert_eq!(status(&format!("Host: other.example.com\r\n{signed}")), 403);
    assert_eq!(status(&format!("{good}\r\nOrigin: https://other.example.com")), 403);
    assert_eq!(status("Host: localhost\r\nOrigin: https://other.example.com"), 403);
    assert_eq!(server.post(&good, &" ".repeat((1 << 20) + 1)).0, 413);

    desk.output("accounts remove agents", "");
    assert_eq!(status(&good), 401);
    assert!(
        server.exchange(&good, &list).contains(r#"Bearer realm="harness", error="invalid_token""#)
    );
    assert!(server.exchange("Host: localhost", &list).contains("Bearer realm=\"harness\"\r\n"));
}

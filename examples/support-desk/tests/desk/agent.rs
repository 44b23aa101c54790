//! The least that an MCP client on stdio must be.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command};

use serde_json::{Value as Json, json};

use crate::desk::Desk;

pub struct Agent {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    notifications: Vec<Json>,
}

impl Agent {
    /// Starts `mcp` with `flags`, and shakes hands.
    pub fn start(desk: &Desk, flags: &str) -> Agent {
        Agent::of(desk.command(&format!("mcp {flags}")))
    }

    pub fn of(mut server: Command) -> Agent {
        let mut server = server.spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut agent = Agent { server, lines, notifications: Vec::new() };
        agent.exchange(&initialize());
        agent.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        agent
    }

    pub fn tools(&mut self) -> Vec<Json> {
        self.exchange(&request(1, "tools/list", json!({})))["result"]["tools"]
            .as_array()
            .unwrap()
            .clone()
    }

    pub fn names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    /// The JSON in the result's text.
    pub fn call(&mut self, tool: &str, input: Json) -> Json {
        content(&self.exchange(&call(1, tool, input)))
    }

    /// Proposes a write, and gives the proposal's id.
    #[track_caller]
    pub fn propose(&mut self, tool: &str, input: Json) -> String {
        let reply = self.call(tool, input);
        assert_eq!(reply["status"], "pending", "{reply}");
        reply["proposal"].as_str().unwrap().to_owned()
    }

    pub fn status(&mut self, proposal: &str) -> Json {
        self.call("proposal_status", json!({ "proposal": proposal }))
    }

    pub fn next_notification(&mut self) -> Json {
        self.notifications.pop().unwrap_or_else(|| self.receive())
    }

    pub fn exchange(&mut self, request: &Json) -> Json {
        self.send(request);
        loop {
            match self.receive() {
                reply if reply["id"] == request["id"] => return reply,
                notification => self.notifications.push(notification),
            }
        }
    }

    fn send(&mut self, message: &Json) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn receive(&mut self) -> Json {
        serde_json::from_str(&self.lines.next().expect("the server ended").unwrap()).unwrap()
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        // This closes its input, which is how a client ends a server.
        let _ = self.server.wait();
    }
}

pub fn initialize() -> Json {
    let client = json!({ "name": "test", "version": "1" });
    request(
        0,
        "initialize",
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
    )
}

pub fn call(id: usize, tool: &str, input: Json) -> Json {
    request(id, "tools/call", json!({ "name": tool, "arguments": input }))
}

pub fn request(id: usize, method: &str, params: Json) -> Json {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

pub fn content(reply: &Json) -> Json {
    let text = reply["result"]["content"][0]["text"].as_str();
    let content: Json = serde_json::from_str(text.unwrap_or_else(|| panic!("{reply}"))).unwrap();
    assert_eq!(reply["result"]["isError"], content.get("error").is_some());
    content
}

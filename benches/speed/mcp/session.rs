//! A server on a pair of pipes, and a client that adds as little to a round trip as it can.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::Result;
use crate::race::megabytes;

pub(super) struct Session {
    server: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    last_id: u64,
}

impl Session {
    /// No server could answer sooner than `cat`, which sends each request back.
    pub(super) fn echo() -> Result<Session> {
        Session::spawn(Command::new("cat"))
    }

    pub(super) fn start(command: Command) -> Result<Session> {
        let mut session = Session::spawn(command)?;
        let client = json!({ "name": "bench", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        session.request("initialize", &hello)?;
        let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
        session.requests.write_all(format!("{ready}\n").as_bytes())?;
        Ok(session)
    }

    /// The time from writing the call to reading its reply, and the tool's output unless it refused.
    pub(super) fn call(&mut self, tool: &str, input: &Json) -> Result<(Duration, Option<Json>)> {
        let (time, reply) =
            self.request("tools/call", &json!({ "name": tool, "arguments": input }))?;
        let result = Some(&reply["result"]).filter(|result| result["isError"] != true);
        let text = result.and_then(|result| result["content"][0]["text"].as_str());
        Ok((time, text.map(serde_json::from_str).transpose()?))
    }

    pub(super) fn peak_megabytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server.id()))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        megabytes(peak.ok_or("the server has ended")?)
    }

    fn spawn(mut command: Command) -> Result<Session> {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (requests, replies) =
            server.stdin.take().zip(server.stdout.take()).ok_or("no pipes")?;
        Ok(Session { server, requests, replies: BufReader::new(replies), last_id: 0 })
    }

    fn request(&mut self, method: &str, parameters: &Json) -> Result<(Duration, Json)> {
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": parameters });
        let (request, mut line) = (format!("{request}\n"), String::with_capacity(8192));
        let start = Instant::now();
        self.requests.write_all(request.as_bytes())?;
        self.replies.read_line(&mut line)?;
        let time = start.elapsed();
        let reply = serde_json::from_str::<Json>(&line).ok().filter(|reply| reply["id"] == id);
        Ok((time, reply.ok_or_else(|| format!("`{method}` was answered with {line:?}"))?))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

//! A provider on loopback that gives scripted replies, and keeps what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use harness_tools::provider::{Api, Provider};
use serde_json::Value;

pub(crate) const KEY: &str = "placeholder-for-tests";

pub(crate) struct Server {
    address: SocketAddr,
    received: Arc<Mutex<Vec<Received>>>,
}

#[derive(Clone)]
pub(crate) struct Received {
    /// The request line and headers, in lower case.
    pub(crate) head: String,
    pub(crate) body: Value,
}

pub(crate) enum Script {
    Answer {
        status: u16,
        headers: String,
        body: String,
    },
    /// Says nothing until the client hangs up.
    Silence,
    HangUp,
    /// Runs this while the client waits, and then hangs up.
    Meanwhile(Box<dyn FnOnce() + Send>),
}

pub(crate) fn ok(body: impl ToString) -> Script {
    status(200, "", body)
}

pub(crate) fn status(status: u16, header: &str, body: impl ToString) -> Script {
    let headers = if header.is_empty() { String::new() } else { format!("{header}\r\n") };
    Script::Answer { status, headers, body: body.to_string() }
}

impl Server {
    /// After the last script it answers 418, so that a request too many shows.
    pub(crate) fn start(scripts: impl IntoIterator<Item = Script>) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Server { address: listener.local_addr().unwrap(), received: Arc::default() };
        let (received, mut scripts) =
            (server.received.clone(), Vec::from_iter(scripts).into_iter());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(request) = receive(&stream) else { continue };
                received.lock().unwrap().push(request);
                let _ = play(scripts.next().unwrap_or(status(418, "", "unscripted")), &mut stream);
            }
        });
        server
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub(crate) fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    /// Sees none of this process's variables, so it can reach no other server.
    pub(crate) fn provider(&self, api: Api) -> Provider {
        let variables = |name: &str| match name {
            "HARNESS_PROVIDER" => Some(api.to_string()),
            "ANTHROPIC_BASE_URL" => Some(self.url()),
            "OPENAI_BASE_URL" => Some(format!("{}/v1/", self.url())),
            "ANTHROPIC_API_KEY" | "OPENAI_API_KEY" => Some(KEY.to_owned()),
            _ => None,
        };
        Provider::from_variables(variables).unwrap()
    }
}

fn receive(stream: &TcpStream) -> Option<Received> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).ok()? > 2 {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "))?;
    let mut body = vec![0; length.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some(Received { head, body: serde_json::from_slice(&body).ok()? })
}

fn play(script: Script, stream: &mut TcpStream) -> std::io::Result<()> {
    match script {
        Script::Answer { status, headers, body } => write!(
            stream,
            "HTTP/1.1 {status} Scripted\r\n{headers}connection: close\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        ),
        Script::Silence => stream.read(&mut [0]).map(drop),
        Script::HangUp => Ok(()),
        Script::Meanwhile(act) => {
            act();
            Ok(())
        }
    }
}

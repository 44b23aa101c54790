//! A provider on loopback that gives scripted replies, and keeps what it was sent.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use harness_tools::provider::{Api, Provider};
use serde_json::Value;
use tiny_http::{Header, Request, Response};

pub(crate) const KEY: &str = "placeholder-for-tests";

pub(crate) struct Server {
    url: String,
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
        headers: Vec<Header>,
        body: String,
    },
    /// Never answers.
    Silence,
    /// Answers with something that is not HTTP.
    Garbage,
    /// Runs this while the client waits, and then answers 418.
    Meanwhile(Box<dyn FnOnce() + Send>),
}

pub(crate) fn ok(body: impl ToString) -> Script {
    status(200, "", body)
}

pub(crate) fn status(status: u16, headers: &str, body: impl ToString) -> Script {
    let headers = headers.lines().map(|line| line.parse().unwrap()).collect();
    Script::Answer { status, headers, body: body.to_string() }
}

impl Server {
    /// After the last script it answers 418, so that a request too many shows.
    pub(crate) fn start(scripts: impl IntoIterator<Item = Script>) -> Server {
        let listener = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.server_addr());
        let server = Server { url, received: Arc::default() };
        let (received, mut scripts) =
            (server.received.clone(), Vec::from_iter(scripts).into_iter());
        std::thread::spawn(move || {
            for mut request in listener.incoming_requests() {
                let Some(whole) = receive(&mut request) else { continue };
                received.lock().unwrap().push(whole);
                play(scripts.next().unwrap_or_else(unscripted), request);
            }
        });
        server
    }

    pub(crate) fn url(&self) -> String {
        self.url.clone()
    }

    pub(crate) fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub(crate) fn provider(&self, api: Api) -> Provider {
        self.provider_with(api, &[])
    }

    /// Sees none of this process's variables, so it can reach no other server.
    pub(crate) fn provider_with(&self, api: Api, more: &[(&str, &str)]) -> Provider {
        let variables = self.variables(api, more);
        Provider::from_variables(|name| variables.get(name).cloned()).unwrap()
    }

    pub(crate) fn variables(&self, api: Api, more: &[(&str, &str)]) -> BTreeMap<String, String> {
        let usual = [
            ("HARNESS_PROVIDER", api.to_string()),
            ("ANTHROPIC_BASE_URL", self.url()),
            ("OPENAI_BASE_URL", format!("{}/v1/", self.url())),
            ("ANTHROPIC_API_KEY", KEY.to_owned()),
            ("OPENAI_API_KEY", KEY.to_owned()),
        ];
        let more = more.iter().map(|(name, value)| (*name, (*value).to_owned()));
        usual.into_iter().chain(more).map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

fn unscripted() -> Script {
    status(418, "", "unscripted")
}

fn receive(request: &mut Request) -> Option<Received> {
    let headers = String::from_iter(request.headers().iter().map(|header| format!("\n{header}")));
    let head = format!("{} {} {headers}", request.method(), request.url()).to_lowercase();
    Some(Received { head, body: serde_json::from_reader(request.as_reader()).ok()? })
}

/// Errors are ignored, since some tests make the client hang up early.
fn play(script: Script, request: Request) {
    match script {
        Script::Answer { status, headers, body } => {
            let response = Response::from_string(body).with_status_code(status);
            let _ = request.respond(headers.into_iter().fold(response, Response::with_header));
        }
        // A request that is dropped is answered with 500.
        Script::Silence => drop(request.into_writer()),
        Script::Garbage => {
            let mut writer = request.into_writer();
            let _ = writer.write_all(b"garbage\r\n\r\n").and_then(|()| writer.flush());
        }
        Script::Meanwhile(act) => {
            act();
            play(unscripted(), request);
        }
    }
}

//! Git servers on loopback, each on a free port.

use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use tiny_http::{Header, Response};

use crate::support::Sandbox;

/// `git daemon`, which stops when this is dropped.
pub(super) struct Daemon {
    port: u16,
    is_stopped: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Daemon {
    pub(super) fn serve(source: &Sandbox) -> Daemon {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, is_stopped) =
            (listener.local_addr().unwrap().port(), Arc::<AtomicBool>::default());
        let mut git = source.program("git");
        git.args(["daemon", "--inetd", "--export-all", "--log-destination=none", "--base-path=.."]);
        let is_over = Arc::clone(&is_stopped);
        let thread = thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !is_over.load(Ordering::SeqCst)) {
                let socket = OwnedFd::from(stream.unwrap());
                git.stdin(socket.try_clone().unwrap()).stdout(socket).status().unwrap();
                // The command keeps its copies of the socket until they are replaced.
                git.stdin(std::process::Stdio::null()).stdout(std::process::Stdio::null());
            }
        });
        Daemon { port, is_stopped, thread: Some(thread) }
    }

    pub(super) fn url(&self) -> String {
        format!("git://127.0.0.1:{}/project", self.port)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Serves the repository as static files, to `ada-4711` with the password `sesame`. Gives its host and port.
pub(super) fn serve_with_password(source: &Sandbox) -> String {
    const AUTHORISED: &str = "Basic YWRhLTQ3MTE6c2VzYW1l";
    let folder = source.git("update-server-info").root.join(".git");
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let address = server.server_addr().to_string();
    thread::spawn(move || {
        for request in server.incoming_requests() {
            let path = request.url().split('?').next().unwrap().trim_start_matches("/rules/");
            let is_known = request.headers().iter().any(|header| header.value == AUTHORISED);
            let challenge =
                Header::from_bytes("WWW-Authenticate", "Basic realm=\"rules\"").unwrap();
            let _ = match File::open(folder.join(path)) {
                _ if !is_known => request.respond(Response::empty(401).with_header(challenge)),
                Ok(file) => request.respond(Response::from_file(file)),
                Err(_) => request.respond(Response::empty(404)),
            };
        }
    });
    address
}

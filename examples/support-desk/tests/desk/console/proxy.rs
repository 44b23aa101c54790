//! The least that a TLS proxy in front of the console must be. It passes every header on, and adds none.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::thread;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::server::Server;

/// Serves until the tests end, and gives its port. Its certificate is made in `folder`.
pub fn start(server: &Server, folder: &Path) -> u16 {
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem";
    let made = Command::new("openssl").args(request.split(' ')).current_dir(folder).output();
    assert!(made.unwrap().status.success());
    let certificate = CertificateDer::from_pem_file(folder.join("cert.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.join("key.pem")).unwrap();
    #[expect(deprecated, reason = "it lacks post-quantum key exchange, which a test does not need")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![certificate], key).unwrap());

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, console) =
        (listener.local_addr().unwrap().port(), server.url.replace("http://", ""));
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let browser = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            let console = console.clone();
            thread::spawn(move || pass_on(BufReader::new(browser), &console));
        }
    });
    port
}

/// Passes on one request, and its reply.
fn pass_on(mut browser: BufReader<impl Read + Write>, console: &str) -> io::Result<()> {
    let (mut console, mut length) = (TcpStream::connect(console)?, 0);
    for line in browser.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()) {
        if let Some(value) = line.strip_prefix("Content-Length: ") {
            length = value.parse().unwrap();
        }
        write!(console, "{}\r\n", line.replace("keep-alive", "close"))?;
    }
    console.write_all(b"\r\n")?;
    io::copy(&mut browser.by_ref().take(length), &mut console)?;
    io::copy(&mut console, browser.get_mut())?;
    browser.get_mut().flush()
}

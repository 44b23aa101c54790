//! Where a server listens.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use super::report::Failure;

/// Reads a flag's value. A bare port is on loopback.
pub(super) fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text).parse();
    let on_loopback = port.map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    on_loopback.or(text.parse().map_err(|_| "write a port, or an IP address and a port"))
}

/// A listener, and its address with the port that it got.
pub(super) fn bind(address: SocketAddr) -> Result<(TcpListener, SocketAddr), Failure> {
    let bound = TcpListener::bind(address).and_then(|it| it.local_addr().map(|own| (it, own)));
    bound.map_err(|cause| failure(address, &cause))
}

pub(super) fn failure(address: SocketAddr, cause: &io::Error) -> Failure {
    Failure::new(format!("cannot serve on {address}: {cause}"), "choose another address")
}

//! The console: the queue, runs, evals and reports in a browser, with MCP beside them.
//!
//! A request passes [`guard`] and then [`routes`], which alone checks sessions, roles and form tokens.
//! A page is a blocking function from a [`visit::Visit`] to a template's data, and decides nothing that
//! the queue or the engines could. No page has a script.

mod guard;
mod once;
mod pages;
mod routes;
mod sessions;
mod state;
mod throttle;
mod view;
mod visit;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use axum::middleware;

use self::guard::Hosts;
pub use self::state::{Console, FIRST_ACCOUNT, Usage, UsageReport};
use crate::{mcp, server};

impl Console {
    /// Serves until the process ends. `hosts` are the names that it answers to, besides loopback's.
    pub fn serve(self, listener: TcpListener, hosts: &[String]) -> io::Result<()> {
        let console = Arc::new(self);
        let router = routes::router(console.clone())
            .merge(mcp::router(console.engines.gateway().clone(), hosts))
            .layer(middleware::from_fn_with_state(Hosts::new(hosts), guard::admit));
        server::serve(listener, router)
    }
}

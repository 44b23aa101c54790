//! The registry as an MCP server, on the official SDK.
//!
//! Nothing here names a project's tool, and every call goes through the [`Gateway`](crate::registry::Gateway).

mod handler;
mod http;
mod stdio;
mod streams;
mod wire;
mod worker;

pub use self::http::{PATH, router, serve_http};
pub use self::stdio::serve_stdio;

/// The most bytes in one message, on either transport.
const LARGEST_MESSAGE: usize = 1 << 20;

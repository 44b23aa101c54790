//! `serve`, over plain HTTP and in a real browser.

mod browser;
mod chromium;
mod forms;
mod guards;
mod pages;
mod proxy;
mod queue;
pub mod server;
mod servers;
mod sessions;
#[cfg(unix)]
mod waking;

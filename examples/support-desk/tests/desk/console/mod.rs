//! `serve`, over plain HTTP and in a real browser.

mod browser;
mod chromium;
mod guards;
mod pages;
pub mod server;
mod sessions;

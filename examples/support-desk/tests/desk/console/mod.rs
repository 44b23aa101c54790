//! `serve`, over plain HTTP and in a real browser.

mod browser;
mod chromium;
mod guards;
mod pages;
mod server;
mod sessions;

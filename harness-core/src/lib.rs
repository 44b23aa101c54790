//! The compiler of `harness`, which a build script runs, and the [`judge`] that applies its rules.
//!
//! Data flows one way: [`parse`] → [`resolve`] → [`check`] → [`render`] → [`install`], and
//! [`compile`] runs them in that order. This crate embeds no catalog, starts no process and knows no
//! runtime by name. Its items are public for the other crates of this workspace; users depend on
//! `harness`, whose API is the stable one.

pub mod cargo;
pub mod change;
pub mod check;
pub mod compile;
pub mod conflict;
pub mod detect;
pub mod document;
pub mod edit;
pub mod evaluator;
pub mod event;
pub mod finding;
pub mod function;
pub mod gist;
pub mod install;
pub mod judge;
pub mod keyword;
pub mod links;
pub mod lock;
pub mod markdown;
pub mod model;
pub mod panic;
pub mod parse;
pub mod pin;
pub mod posture;
pub mod registry;
pub mod render;
pub mod resolve;
pub mod secret;
pub mod settings;
pub mod shell;
pub mod source;
pub mod text;
pub mod toolset;
pub mod wording;

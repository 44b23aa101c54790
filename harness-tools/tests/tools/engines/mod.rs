//! Providers, the meter, the engines and evals. Every model here is a scripted server on loopback.

mod ai;
mod desk;
mod dialects;
mod evals;
mod history;
mod meter;
mod providers;
mod rules;
mod sdks;
mod server;

//! The desk's real binary, as an agent and a person use it. Each test runs on SQLite, and also on
//! PostgreSQL when `HARNESS_TEST_DATABASE_URL` is set.

mod agent;
mod console;
mod desk;
mod engines;
mod formats;
mod http;
mod stdio;
mod writes;

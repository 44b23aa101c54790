//! The user-level install and `harness doctor`, through the real binary in a temporary home.

mod config;
mod doctor;
#[cfg(target_os = "linux")]
pub(crate) mod faults;
mod home;
mod install;
mod layers;
mod ownership;
mod undo;
mod untrusted;

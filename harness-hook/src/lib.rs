//! Answers one event of an agent's session.
//!
//! The [`coordinator`] reads the payload, asks each of the [`policies`] and prints one reply. Nothing
//! here grants a permission, and a call that cannot be judged is denied. Its items are public for the
//! other crates of this workspace.

mod checkout;
mod context;
pub mod coordinator;
pub mod enrolment;
mod failure;
mod functions;
pub mod grade;
mod grading;
mod guards;
mod installation;
mod objection;
mod opinion;
pub mod policies;
mod stake;
mod tree;

pub use grading::Grading;
pub use installation::Installation;

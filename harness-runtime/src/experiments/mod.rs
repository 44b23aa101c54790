//! Experiments: each new session gets one of two arms at random, and the arms are compared.
//!
//! The session is the unit throughout. The hook uses only the enrolment.

mod enrolment;
mod report;
mod statistics;

pub(crate) use enrolment::Enrolment;
pub use enrolment::draw;
pub use report::{Arm, Report, measure_arms_alike};
pub use statistics::{Comparison, FEWEST_SESSIONS, Interval};

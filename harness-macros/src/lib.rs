//! The attributes of `harness`.

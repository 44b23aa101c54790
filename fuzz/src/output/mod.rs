//! What other programs write: git, and a model's server.

mod git;
mod provider;

pub fn check(input: &[u8]) {
    git::check(input);
    provider::check(input);
}

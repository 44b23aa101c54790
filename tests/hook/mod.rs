//! The hook as a runtime meets it: a payload in, a reply out. Only `stake` runs any of the commands.

mod administration;
mod answers;
mod approvals;
mod autonomy;
mod counts;
mod fail_closed;
mod log;
mod mcp;
mod own_files;
mod reads;
mod registration;
mod rules;
mod runtimes;
mod sessions;
mod spellings;
#[cfg(unix)]
mod stake;

use crate::support::{NO_FORCE_PUSH, Sandbox};

const RUNTIMES: [&str; 2] = ["claude-code", "codex"];

/// The stock catalog, generated under `config`.
fn stock(config: &str) -> Sandbox {
    let sandbox = Sandbox::new(config);
    sandbox.generate();
    sandbox
}

/// No stock primitive, and one rule.
fn with_rule(rule: &str) -> Sandbox {
    let sandbox = Sandbox::new("catalog = false");
    sandbox.write("primitives/rules/ours.toml", rule).generate();
    sandbox
}

fn no_force_push() -> Sandbox {
    with_rule(NO_FORCE_PUSH)
}

//! Reads `min_version`, the oldest `harness` that a configuration works with.

use crate::document::Node;
use crate::finding::{Finding, Lint};

const OURS: &str = env!("CARGO_PKG_VERSION");

/// Fails if `config` needs a later release. That explains any key which this one does not know.
pub(super) fn check_min_version(config: &Node) -> Result<(), Finding> {
    let Some(node) = config.get("min_version") else { return Ok(()) };
    let written = node.string()?;
    let needed = numbers(written).ok_or_else(|| {
        node.invalid(
            format!("`{written}` is not a version"),
            "write up to three numbers, as in `0.1.0`",
        )
    })?;
    if Some(needed) <= OURS.split(['-', '+']).next().and_then(numbers) {
        return Ok(());
    }
    let install = config.get("hook").and_then(|hook| hook.get("install")?.string().ok());
    let help = install.map_or_else(
        || "upgrade `harness` the way that you installed it, or ask this file's authors how".into(),
        |command| format!("upgrade it with `{command}`"),
    );
    let message = format!("this needs `harness` {written} or later, and {OURS} is running");
    Err(Finding::new(Lint::OutdatedBinary, &node.span, message, help))
}

/// Missing numbers count as zero.
fn numbers(version: &str) -> Option<[u64; 3]> {
    let mut numbers = [0; 3];
    for (place, digits) in version.split('.').enumerate() {
        *numbers.get_mut(place)? = digits.parse().ok()?;
    }
    Some(numbers)
}

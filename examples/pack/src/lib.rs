//! Rules that every crate of one team shares.

/// Never publish by hand; the release job does it.
#[harness::rule(
    enforce = "deny",
    fires = ["cargo publish", "cargo +nightly publish -p api"],
    quiet = ["cargo publish --dry-run", "echo cargo publish"],
)]
fn no_publish(command: &harness::Command) -> bool {
    command.program() == "cargo"
        && command.operands().next() == Some("publish")
        && !command.has_flag("--dry-run")
}

/// Whether a call changes `Cargo.lock` by hand. Dependents name this from their own rules.
#[harness::detector(fires = [{ path = "Cargo.lock", content = "" }], quiet = ["cargo update"])]
fn edits_lockfile(event: &harness::Event) -> bool {
    event.written_paths().any(|path| path.ends_with("Cargo.lock"))
}

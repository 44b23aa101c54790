//! This crate's own primitives, beside those under `primitives/`.

mod syntax;

/// Never leave `dbg!` in code that you write.
#[harness::rule(
    enforce = "deny",
    paths = ["*.rs"],
    fires = [{ path = "src/lib.rs", content = "dbg!(x);" }, "echo 'dbg!(x);' >> src/lib.rs"],
    quiet = ["grep -r 'dbg!(' src"],
)]
fn no_dbg(file: &harness::FileChange) -> bool {
    file.new_lines().any(|(_, line)| line.contains("dbg!("))
}

/// Lead with the conclusion.
#[harness::rule(opt_out = "tone cannot be read off a transcript")]
struct ConclusionFirst;

/// How much `unsafe` is welcome.
#[harness::stance]
enum UnsafeCode {
    /// Never write `unsafe`.
    Forbidden,
    /// Write `unsafe` only with a comment that says why it is sound.
    Justified,
}

/// Read the diff that you are given. List each defect with its file, its line and an input that shows it.
#[harness::role(
    description = "Reads a diff and lists defects.",
    class = "strong",
    authority = "read-only"
)]
struct Auditor;

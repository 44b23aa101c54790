//! Runs this crate's and the pack's functions for the `harness` on `PATH`.

fn main() -> std::process::ExitCode {
    harness::main!()
}

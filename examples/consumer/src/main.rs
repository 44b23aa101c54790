//! The whole command line, with this crate's and the pack's Rust primitives compiled in.

fn main() -> std::process::ExitCode {
    harness::main!()
}

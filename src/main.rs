//! The stock binary: the whole command line, with no project's Rust compiled in.

fn main() -> std::process::ExitCode {
    harness::main!()
}

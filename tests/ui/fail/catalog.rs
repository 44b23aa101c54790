//! Mistakes that only the build step can find. Those in TOML files are reported at `main!`.

/// Text.
#[harness::rule(opt_out = "taste", skill = "nowhere")]
struct NamesNoSkill;

/// Text.
#[harness::rule(opt_out = "taste")]
struct Twice;

mod again {
    /// Text.
    #[harness::rule(opt_out = "taste")]
    struct Twice;
}

fn main() -> std::process::ExitCode {
    harness::main!()
}

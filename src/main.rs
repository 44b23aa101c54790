//! The stock binary: the whole command line, with no project's Rust compiled in.

fn main() -> std::process::ExitCode {
    harness::main!()
}

/// All that this binary needs of glibc's maths library. Loading that would be a twentieth of each hook's time.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "each function has the name and the signature of C's")]
mod maths {
    macro_rules! export {
        ($($name:ident($($argument:ident),+)),+) => {$(
            #[unsafe(no_mangle)]
            extern "C" fn $name($($argument: f64),+) -> f64 {
                libm::$name($($argument),+)
            }
        )+};
    }

    export!(exp(x), expm1(x), log(x), log10(x), log1p(x), pow(x, y));
}

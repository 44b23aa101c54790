/// Text.
#[harness::rule(opt_out = "tone")]
const ON_A_CONSTANT: u8 = 0;

/// Text.
#[harness::rule(opt_out = "tone")]
mod on_a_module {}

/// Text.
#[harness::rule(opt_out = "tone")]
enum OnAnEnum {}

#[harness::detector]
struct DetectorOnAStruct;

#[harness::stance]
struct StanceOnAStruct;

#[harness::stance]
enum StanceWithoutVariants {}

/// Text.
#[harness::skill(description = "Use it.")]
fn skill_on_a_function() {}

fn main() {
    let _ = harness::main!("no arguments");
}

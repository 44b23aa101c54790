#[harness::rule(opt_out = "tone")]
struct Undocumented;

///
#[harness::rule(opt_out = "tone")]
struct Blank;

#[harness::rule(text = "Text.", opt_out = "tone")]
struct TextAsArgument;

#[doc = concat!("Te", "xt.")]
#[harness::rule(opt_out = "tone")]
struct MadeByAMacro;

#[harness::stance]
enum UndocumentedVariant {
    /// Text.
    First,
    Second,
}

fn main() {}

/// Text.
#[harness::rule(opt_out "no equals sign")]
struct MissingEquals;

/// Text.
#[harness::rule(opt_out =)]
struct MissingValue;

/// Text.
#[harness::rule(opt_out = REASON)]
struct NotALiteral;

/// Text.
#[harness::rule(opt_out = "one", opt_out = "two")]
struct GivenTwice;

/// Text.
#[harness::rule(opt_out = "tone", 7 = "seven")]
struct NotAKey;

/// Text.
#[harness::rule(opt_out = "tone", paths = [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[["a"]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]])]
struct TooDeep;

/// Text.
#[harness::rule(opt_otu = "tone")]
struct MisspeltKey;

/// Text.
#[harness::rule(opt_out = 7)]
struct WrongType;

/// Text.
#[harness::rule(id = "Not An Id", opt_out = "tone")]
struct InvalidId;

/// Text.
#[harness::rule(id = 7, opt_out = "tone")]
struct IdIsNoString;

fn main() {
    // Every item is still there, so using one adds no error.
    let _ = (MissingEquals, MisspeltKey, InvalidId);
}

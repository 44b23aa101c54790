use harness::Event;

/// Text.
#[harness::rule]
struct NeitherDetectorNorOptOut;

/// Text.
#[harness::rule(opt_out = "tone")]
fn both(_: &Event) -> bool {
    true
}

/// Text.
#[harness::rule(opt_out = " ")]
struct BlankOptOut;

/// Text.
#[harness::rule(enforce = "deny", opt_out = "tone")]
struct EnforcedWithoutDetector;

/// Text.
#[harness::rule(enforce = "denny")]
fn unknown_level(_: &Event) -> bool {
    true
}

/// Text.
#[harness::rule(paths = ["src/**", "src/[a"], opt_out = "tone")]
struct InvalidGlob;

/// Text.
#[harness::rule(detector = { violation = { content = "(" } })]
struct InvalidPattern;

/// Text.
#[harness::rule(fires = [{ pth = "a" }])]
fn invalid_example(_: &Event) -> bool {
    true
}

#[harness::detector(violation = { shell = "ls" })]
fn two_violations(_: &Event) -> bool {
    true
}

fn main() {}

use harness::Event;

/// Text.
#[harness::rule]
fn no_parameter() -> bool {
    true
}

/// Text.
#[harness::rule]
fn no_result(_: &Event) {}

/// Text.
#[harness::rule]
async fn asynchronous(_: &Event) -> bool {
    true
}

/// Text.
#[harness::rule]
fn wrong_parameter(_: &str) -> bool {
    true
}

#[harness::detector]
fn wrong_result(_: &Event) -> u8 {
    0
}

#[harness::policy]
fn policy_without_session(_: &Event) -> harness::Decision {
    harness::Decision::Silent
}

#[harness::policy]
fn policy_with_wrong_result(_: &Event, _: &harness::Session) -> bool {
    true
}

/// Text.
#[harness::rule]
fn history_first(_: &harness::FileChange, _: &harness::History, _: &harness::Session) -> bool {
    true
}

fn main() {}

//! The rules of the README and `docs/rust.md`, and the policy of `docs/hook.md`.

use harness::{Decision, Event, Session};

/// Never leave `dbg!` in code that you write.
#[harness::rule(enforce = "deny")]
fn no_dbg(event: &harness::Event) -> bool {
    event.written_text().any(|text| text.contains("dbg!("))
}

mod with_examples {
    /// Never leave `dbg!` in code that you write.
    #[harness::rule(enforce = "deny", fires = [{ path = "a.rs", content = "dbg!(x)" }], quiet = ["grep dbg! a.rs"])]
    fn no_dbg(event: &harness::Event) -> bool {
        event.written_text().any(|text| text.contains("dbg!("))
    }
}

#[harness::policy]
fn release_scripts(event: &Event, session: &Session) -> Decision {
    if session.is_subagent() && event.written_paths().any(|path| path.starts_with("release/")) {
        return Decision::Deny("leave the release scripts to the main agent".to_owned());
    }
    Decision::Silent
}

#[test]
fn the_first_rule_sees_what_a_shell_line_writes() {
    assert!(no_dbg(&Event::shell("echo 'dbg!(x);' >> a.rs")));
    assert!(!no_dbg(&Event::shell("grep 'dbg!(' a.rs")));
}

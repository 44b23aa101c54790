//! The rules of `docs/guide/rust.md`, and the policy of `docs/reference/hook.md`.

use harness::{Decision, Event, Session};

#[rustfmt::skip]
mod about_changes {
    use harness::{FileChange, Violation};

    /// Never leave `dbg!` in code that you write.
    #[harness::rule(enforce = "deny", paths = ["*.rs"], fires = [{ path = "a.rs", after = "dbg!(x)" }])]
    fn no_dbg(file: &FileChange) -> impl Iterator<Item = Violation> {
        let lines = file.new_lines().filter(|(_, line)| line.contains("dbg!("));
        lines.map(|(number, _)| Violation::new("use the logger").at_line(number))
    }

    /// Lead with the conclusion.
    #[harness::rule(opt_out = "tone cannot be read off a transcript")]
    struct ConclusionFirst;

    use harness::{Change, Event, History, Session};

    /// After you change a migration, run `make gen`.
    #[harness::rule(enforce = "deny", paths = ["db/**"], fires = [[{ path = "db/1.sql" }, "make gen | tail"]])]
    fn regenerate(_: &Change, session: &Session, history: &History) -> bool {
        let mut since = history.calls().rev().take_while(|call| !call.changed_paths().any(|it| it.starts_with("db/")));
        let has_run = since.any(|call| call.successful_commands().any(|it| it.program() == "make"));
        !has_run && session.branch() != Some("scratch")
    }

    #[test]
    fn only_new_lines_count() {
        assert_eq!(no_dbg(&FileChange::added("a.rs", "dbg!(x);")).count(), 1);
        assert_eq!(no_dbg(&FileChange::modified("a.rs", "dbg!(x);", "dbg!(x);\nrun();")).count(), 0);
    }

    #[test]
    fn a_failed_run_does_not_count() {
        let change = Change::from_iter([FileChange::added("db/1.sql", "")]);
        let history = History::default().with_failure(&Event::shell("make gen"));
        assert!(regenerate(&change, &Session::default().with_branch("main"), &history));
    }
}

#[harness::policy]
fn release_scripts(event: &Event, session: &Session) -> Decision {
    if session.is_subagent() && event.written_paths().any(|path| path.starts_with("release/")) {
        return Decision::Deny("leave the release scripts to the main agent".to_owned());
    }
    Decision::Silent
}

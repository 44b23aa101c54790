//! The user-level install's journal and lock file.

use super::sample::OWN_SETTINGS;
use crate::support::{Sandbox, snapshot};

#[test]
fn the_hook_enforces_an_old_install_outside_any_project() {
    let home = Sandbox::of(&["1/user.toml"]);
    home.before_shell("claude-code", "git push -f").decides("deny").says("Never force-push.");
    home.before_shell("claude-code", "git push").decides("none");
}

#[test]
fn an_old_install_is_undone_to_the_byte_whether_or_not_it_was_synced_again() {
    for commands in [&["uninstall"][..], &["rollback"], &["sync", "uninstall"]] {
        let sandbox = Sandbox::of(&["1/user.toml"]);
        commands.iter().for_each(|command| _ = sandbox.run(command).expect(0));
        let originals =
            [("agents/auditor.md", "Written by hand.\n"), ("settings.json", OWN_SETTINGS)];
        let originals = originals.map(|(path, text)| (path.to_owned(), text.into()));
        assert_eq!(snapshot(&sandbox.home.join(".claude")), originals.into(), "{commands:?}");
    }
}

#[test]
fn an_old_sync_that_was_killed_is_finished_or_undone() {
    for commands in [&["uninstall"][..], &["rollback"], &["sync", "diff", "uninstall"]] {
        let sandbox = Sandbox::of(&["1/killed-sync.toml"]);
        commands.iter().for_each(|command| _ = sandbox.run(command).expect(0));
        let original = [("agents/auditor.md".to_owned(), b"Written by hand.\n".to_vec())];
        assert_eq!(snapshot(&sandbox.home.join(".claude")), original.into(), "{commands:?}");
    }
}

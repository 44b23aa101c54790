//! One source, and the repositories and people that use it.

use std::fs;

use super::servers::Daemon;
use super::{PINS, RULE, including, pinned, source};
use crate::support::Sandbox;

const NO_DEBUGGING: &str = r#"
text = "Leave no debugging calls behind."
enforce = "deny"

[detector]
violation = { content = 'breakpoint\(\)|debugger;|spew\.Dump' }
fires = [{ path = "a.py", content = "breakpoint()" }]
"#;

/// A manifest, a source file, and a line that the shared rule forbids there.
const LANGUAGES: [(&str, &str, &str); 3] = [
    ("pyproject.toml", "app/main.py", "breakpoint()"),
    ("package.json", "src/index.ts", "debugger;"),
    ("go.mod", "cmd/main.go", "spew.Dump(x)"),
];

/// `cut_off` makes the source unreachable.
fn share_with_three_languages(source: &Sandbox, url: &str, cut_off: impl FnOnce()) {
    let projects = LANGUAGES.map(|(manifest, file, _)| {
        let project = including(url, ", branch = 'main'");
        project.git("init -b main").write(manifest, "").write(file, "");
        project.leaves_alone("generate", 1).says("unpinned-include").says("harness update");
        project.run("update").expect(0).says("added   rules/no-force-push");
        project.generate().commit_tree().leaves_alone("update --check", 0);
        project
    });

    source.write("primitives/rules/no-debugging.toml", NO_DEBUGGING).commit_tree();
    for (project, (_, file, line)) in projects.iter().zip(LANGUAGES) {
        project.leaves_alone("update --check", 1).says("rules/no-debugging").says("is behind");
        project.leaves_alone("generate", 0);
        project.before_write(file, line).decides("none");
        project.run("update").expect(0).says("rules/no-debugging").never_says("no-force-push");
        project.generate().commit_tree();
        assert!(project.read(PINS).contains(&source.tip()));
        assert_eq!(project.read(PINS), projects[0].read(PINS));
    }

    cut_off();
    for (project, (_, file, line)) in projects.iter().zip(LANGUAGES) {
        let teammate = Sandbox::empty();
        teammate.git(&format!("clone -c core.autocrlf=true {} .", project.url()));
        assert!(teammate.read(PINS).contains("\r\n"));
        teammate.leaves_alone("generate --check", 0);
        teammate.before_write(file, line).decides("deny");
        teammate
            .remove("harness.lock")
            .before_shell("codex", "git push -f")
            .decides("deny")
            .says("Never force-push");
        teammate.leaves_alone("update", 2).says(url).says("nothing was changed");
    }
}

#[test]
fn three_languages_share_a_source_over_a_file_url() {
    let source = source();
    share_with_three_languages(&source, &source.url(), || {
        fs::remove_dir_all(&source.root).unwrap()
    });
}

#[test]
fn three_languages_share_a_source_on_a_git_server() {
    let source = source();
    let daemon = Daemon::serve(&source);
    // The server goes on listening, so that no other test's server can take its port.
    share_with_three_languages(&source, &daemon.url(), || {
        fs::remove_dir_all(&source.root).unwrap()
    });
}

#[test]
fn a_users_include_reaches_every_folder_through_sync() {
    let (source, user) = (source(), Sandbox::empty());
    user.write("../home/.claude/settings.json", "{}");
    let entry = format!("[{{git='{}'}}]", source.url());
    user.run(&format!("config set include {entry}")).expect(0);
    user.run("sync").expect(1).says("harness update --user");
    user.run("update --check").expect(1);
    user.run("update").expect(0).says("harness sync");
    user.run("sync").expect(0);
    assert!(user.read("../home/.claude/rules/harness.md").contains("Never force-push."));
    user.before_shell("claude-code", "git push -f").decides("deny").says("Never force-push");
    assert_eq!(user.run("doctor --json").json()["includes"][0]["level"], "user");
    assert!(user.contents().is_empty());

    // A project's update leaves the user's pins alone.
    source.replace(RULE, "Never", "Do not").commit_tree();
    user.write("harness.toml", format!("include = {entry}")).update_pins();
    user.run("update --user --check").expect(1).says("run `harness update --user`");
    user.run("update --user").expect(0).says("changed rules/no-force-push (text)");
    fs::remove_dir_all(&source.root).unwrap();
    user.run("sync").expect(0);
    assert!(user.read("../home/.claude/rules/harness.md").contains("Do not force-push."));
}

#[test]
fn why_catalog_and_doctor_name_the_source_and_its_commit() {
    let source = source();
    let project = pinned(&source);
    for command in ["why no-force-push", "catalog", "doctor"] {
        project
            .run(command)
            .says(&format!("{}, branch main", source.url()))
            .says(&source.tip()[..12]);
    }
    project.run("why no-force-push").says(&format!("<project>/{RULE}:1"));
}

#[test]
fn an_agent_needs_approval_to_change_the_pins() {
    let project = pinned(&source());
    project.before_write(PINS, "").decides("ask");
    for line in
        ["harness update", "harness update --user", "rm harness.pins", "echo >> harness.pins"]
    {
        project.before_shell("claude-code", line).decides("ask");
    }
    for line in ["harness update --check", "cat harness.pins", "npm update"] {
        project.before_shell("claude-code", line).decides("none");
    }
    project.before_write("AGENTS.md", "").decides("ask").says("overrides = true");

    // With nothing to enforce, the way to repair that stays open.
    project.remove(PINS).remove("harness.lock").before_write("a.txt", "").decides("deny");
    project.before_shell("claude-code", "harness update").decides("ask");
}

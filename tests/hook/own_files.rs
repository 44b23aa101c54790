use crate::stock;

#[test]
fn a_write_to_what_governs_the_agent_is_put_to_the_user() {
    let sandbox = stock("");
    let of_user = [
        ".config/harness/harness.toml",
        ".local/state/harness/databases/a.sqlite",
        ".claude/settings.json",
        ".codex/config.toml",
    ];
    let of_user = of_user.map(|path| sandbox.home.join(path).display().to_string());
    let of_project = [
        "harness.toml",
        "harness.lock",
        "web/harness.toml",
        "src/../HARNESS.toml",
        "primitives/rules/a.toml",
        "templates/codex/hooks.json.tera",
        ".claude/settings.json",
        ".claude/settings.local.json",
        ".claude/agents/reviewer.md",
        ".codex/hooks.json",
        "AGENTS.md",
        "AGENTS.override.md",
    ];
    for path in of_project.into_iter().chain(of_user.iter().map(String::as_str)) {
        sandbox.before_write(path, "x").decides("ask");
    }
}

#[test]
fn so_is_a_shell_line_that_changes_or_removes_it() {
    let sandbox = stock("");
    for line in [
        "echo x >> harness.toml",
        "cd primitives && sed -i s/deny/warn/ rules/a.toml",
        "rm harness.*",
        "rm -r .claude",
        "mv primitives /tmp/p",
        "git rm -r primitives",
        "cp /tmp/x .codex/hooks.json",
        "chmod 0 harness.lock",
        "echo {} > \"$XDG_STATE_HOME/harness/databases/a.sqlite\"",
        "echo {} > \"$CODEX_HOME/../.codex/config.toml\"",
        "python3 -c \"open('harness.toml', 'w')\"",
    ] {
        sandbox.before_shell("claude-code", line).decides("ask").says("governs the agent");
    }
    for line in [
        "harness uninstall --project",
        "harness generate --adopt",
        "cargo uninstall harness",
        "harness stances --set autonomy=execute",
    ] {
        sandbox.before_shell("claude-code", line).decides("ask");
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_no_way_round() {
    let sandbox = stock("");
    std::os::unix::fs::symlink("harness.toml", sandbox.root.join("notes.txt")).unwrap();
    sandbox.before_write("notes.txt", "x").decides("ask");
}

#[test]
fn ordinary_work_is_left_alone() {
    let sandbox = stock("");
    for path in [
        "src/main.rs",
        "src/primitives/a.rs",
        "templates/index.html",
        "docs/AGENTS.md",
        ".harness/plans/a.md",
        ".claude/skills/a/SKILL.md",
    ] {
        sandbox.before_write(path, "x").decides("none");
    }
    for line in [
        "cat harness.toml",
        "git add harness.toml primitives && git commit -m rules",
        "git checkout -b next",
        "git checkout main",
        "cp harness.toml /tmp/copy",
        "rm -rf build/* *.o \"$TMPDIR/x\"",
        "rm -f \"$file\"",
        "mv a.txt .",
        "mv a.txt primitives.txt",
        "chmod +x scripts/*",
        "harness generate",
        "mv \"$SRC\"/* dist/",
        "$PIP uninstall -y a",
        "gzip -c harness.lock",
        "python3 -c \"import sys; sys.stdout.write(open('harness.toml').read())\"",
    ] {
        sandbox.before_shell("claude-code", line).never_says("governs the agent");
    }
}

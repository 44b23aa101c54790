use super::repository;

#[test]
fn git_starts_only_where_something_would_be_destroyed() {
    let sandbox = repository("");
    let starts_git = |line: &str| {
        sandbox.judge_with_git("echo > \"$HOME/started\"", line).expect(0);
        sandbox.has("../home/started")
    };
    for line in [
        "ls",
        "cargo test > log",
        "mv src/a.rs src/z.rs",
        "git add -A && git checkout main",
        "git restore --staged src",
        "git reset --hard",
        "rm -f missing *.tmp /tmp/missing .git/index.lock",
    ] {
        assert!(!starts_git(line), "{line}");
    }
    assert!(starts_git("rm src/a.rs"));
}

#[test]
fn without_an_answer_from_git_the_text_decides() {
    let sandbox = repository("");
    sandbox.write("src/a.rs", "modified");
    for git in ["exit 128", "exec /bin/sleep 60"] {
        sandbox.judge_with_git(git, "rm -r src").decides("none");
        sandbox.judge_with_git(git, "git restore docs").decides("ask").says("discards");
    }
}

#[test]
fn the_command_line_grades_the_text_alone() {
    let sandbox = repository("");
    sandbox.write("src/a.rs", "modified");
    for (line, grade) in [("rm -rf src", "grade 1"), ("git restore docs", "grade 3")] {
        crate::support::run(sandbox.command("grade").arg(line), "").says(grade);
    }
}

#[test]
fn each_variant_keeps_its_meaning() {
    let with = |config: &str| {
        let sandbox = repository(config);
        sandbox.write("src/a.rs", "modified");
        sandbox
    };
    with("stances.autonomy = 'confirm-writes'")
        .lets_pass(&["git restore docs", "rm -r docs"])
        .asks("Grade 2", &["git restore docs && git push"])
        .asks("publishes commits, and the call would destroy", &["rm -r src && git push"]);
    with("stances.autonomy = 'ask'")
        .asks("Grade 1", &["git restore docs", "rm -r docs"])
        .asks("Grade 3 of 3: the call would destroy", &["rm -r src"]);
    let off = with("disable = ['stances/autonomy']");
    off.lets_pass(&["rm -r src", "git restore src"]);
    assert!(!off.has("../home/.local/state"));
}

#[test]
fn an_entry_has_the_last_word_unless_it_may_not_loosen() {
    let sandbox = repository(
        "[[commands]]\nshell = 'rm'\npaths = ['src/**']\ngrade = 1\n\
         [[commands]]\nshell = 'git restore'\ngrade = 3\nreason = 'we said so'\n",
    );
    sandbox.write("src/a.rs", "modified").lets_pass(&["rm src/a.rs"]);
    sandbox.asks("we said so", &["git restore docs"]);
    sandbox.write_user_config("floors.autonomy = 'execute'").asks("`src/a.rs`", &["rm src/a.rs"]);
}

#[test]
fn an_untrusted_project_cannot_switch_the_look_off() {
    for config in ["disable = ['stances/autonomy']", "[[commands]]\nshell = 'rm'\ngrade = 0"] {
        let sandbox = repository(config);
        sandbox.write_user_config("runtimes = ['claude-code']").run("sync").expect(0);
        sandbox.write("src/a.rs", "modified").session_writes("src/b.rs", "own");
        sandbox.asks("harness trust", &["rm src/a.rs"]);
        sandbox.lets_pass(&["rm src/b.rs", "git restore src/b.rs"]);
    }
}

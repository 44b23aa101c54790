use serde_json::json;

use super::{RUNTIMES, no_force_push, stock, with_rule};
use crate::support::{NO_FORCE_PUSH, Sandbox, run, shell_call};

const NO_TODO: &str = "text = 'No TODO.'\nenforce = 'deny'\ndetector.violation.content = 'TODO'\n";

#[test]
fn a_rule_stops_its_command_however_it_is_wrapped() {
    let sandbox = no_force_push();
    for runtime in RUNTIMES {
        for line in [
            "git push -f",
            "cd a && bash -c 'git -C . push --force'",
            "echo $(env A=1 git push -uf)",
        ] {
            sandbox
                .before_shell(runtime, line)
                .decides("deny")
                .says("`ours`")
                .says("Never force-push.");
        }
    }
}

#[test]
fn a_call_on_which_no_rule_has_a_view_gets_no_reply_at_all() {
    let sandbox = no_force_push();
    for runtime in RUNTIMES {
        for line in
            ["./deploy.sh", "ls", "git push", "echo git push -f", "git commit -m 'git push -f'"]
        {
            assert_eq!(sandbox.before_shell(runtime, line).expect(0).stdout, "", "{line}");
        }
    }
}

#[test]
fn warn_tells_the_model_and_ask_asks_the_user() {
    let rule = |level: &str| {
        format!("text = 'Go gently.'\nenforce = '{level}'\ndetector.violation.shell = 'make'")
    };
    with_rule(&rule("warn"))
        .before_shell("codex", "make")
        .decides("none")
        .says("additionalContext")
        .says("Go gently.");
    with_rule(&rule("ask")).before_shell("claude-code", "make").decides("ask").says("Go gently.");
}

#[test]
fn written_text_is_read_from_writes_patches_heredocs_and_redirects() {
    let sandbox = with_rule(NO_TODO);
    sandbox.before_write("a.rs", "// TODO").decides("deny");
    sandbox.before_write("a.rs", "// done").decides("none");
    for line in ["echo TODO > a.rs", "cat <<'E' | tee a.rs\n// TODO\nE"] {
        sandbox.before_shell("codex", line).decides("deny");
    }
    sandbox.before_shell("codex", "grep TODO a.rs").decides("none");
    let patch = "*** Begin Patch\n*** Add File: a\n+fine\n*** Add File: b\n+TODO\n*** End Patch\n";
    sandbox
        .hook(
            "codex",
            "PreToolUse",
            json!({ "tool_name": "apply_patch", "tool_input": { "command": patch } }),
        )
        .decides("deny");
}

#[test]
fn a_scoped_rule_holds_only_for_its_files_under_any_spelling() {
    let sandbox = with_rule(&format!("paths = ['src/**']\n{NO_TODO}"));
    sandbox.before_write("docs/a.md", "TODO").decides("none");
    sandbox.before_write("docs/../src/a.rs", "TODO").decides("deny");
    sandbox.before_shell("codex", "cd src && echo TODO > a.rs").decides("deny");
    #[cfg(unix)]
    {
        sandbox.write("src/a.rs", "");
        std::os::unix::fs::symlink("src", sandbox.root.join("link")).unwrap();
        sandbox.before_write("link/new.rs", "TODO").decides("deny");
    }
}

#[test]
fn an_unreadable_write_is_reported_as_uncovered_and_denied_when_strict() {
    let sandbox = with_rule(NO_TODO);
    sandbox.before_shell("claude-code", "./make > a.rs").decides("none").says("uncovered");
    assert_eq!(sandbox.before_shell("claude-code", "./make > b.rs").stdout, "");
    assert_eq!(sandbox.run("explain").stdout.matches("not in a git repository").count(), 2);

    sandbox.write_user_config("hook.strict = true");
    sandbox.before_shell("claude-code", "./make > a.rs").decides("deny").says("hook.strict");
    sandbox.before_shell("claude-code", "echo fine > a.rs").decides("none");
    no_force_push()
        .write_user_config("hook.strict = true")
        .before_shell("codex", "./make > a.rs")
        .decides("none");
}

#[test]
fn a_line_that_cannot_be_parsed_hides_nothing_from_a_rule() {
    no_force_push()
        .before_shell("codex", &format!("{}git push -f", "$(".repeat(100_000)))
        .decides("deny")
        .says("cannot check")
        .says("harness approve");
}

#[test]
fn an_unread_line_is_asked_about_only_if_it_could_matter() {
    let sandbox = Sandbox::new("");
    let rule = "text = 'No.'\nenforce = 'deny'\ndetector.violation.shell = 'deployctl rollout'";
    sandbox.write("primitives/rules/no-rollout.toml", rule).generate();
    let before = |line| sandbox.before_shell("claude-code", line);
    before("echo 'a; deployctl rollout").decides("ask").says("may break the rule `no-rollout`");
    before("echo 'a; harness trust").decides("ask");
    before("echo 'a; rm harness.toml").decides("ask");
    before("echo 'a; rm -rf ~").decides("ask");
    before("deployctl rollout; echo 'a").decides("deny");
    for line in ["echo 'a; deployctl status", "ls *.png(N)", "fish -c 'for x in a; echo $x; end'"] {
        before(line).decides("none");
    }
}

#[test]
fn a_powershell_tool_is_read_as_powershell() {
    let sandbox = Sandbox::new("");
    sandbox.write("primitives/rules/ours.toml", NO_FORCE_PUSH).generate();
    for (command, decision) in [
        ("if ($a) { Write-Host \"it`\"s\" }", "none"),
        ("$out = & 'git.exe' push -f", "deny"),
        ("rm -r -fo \"~\\Documents\"", "ask"),
        ("Set-Content .claude\\settings.json '{}'", "ask"),
    ] {
        let payload = json!({ "tool_name": "PowerShell", "tool_input": { "command": command } });
        sandbox.hook("claude-code", "PreToolUse", payload).decides(decision);
    }
}

#[test]
fn order_is_remembered_within_a_session_and_only_for_calls_that_ran() {
    let sandbox = with_rule(
        "text = 'Test first.'\nenforce = 'deny'\n\
         detector.violation = { shell = 'git commit', not_after = { shell = 'cargo test' } }",
    );
    sandbox.before_shell("codex", "git commit; cargo test").decides("deny");
    sandbox.before_shell("codex", "git commit").decides("deny");
    sandbox.before_shell("codex", "cargo test").decides("none");
    sandbox.before_shell("codex", "git commit").decides("none");
    let mut elsewhere = shell_call("git commit");
    elsewhere["session_id"] = json!("s2");
    sandbox.hook("codex", "PreToolUse", elsewhere).decides("deny");
}

#[test]
fn a_hook_that_fires_twice_counts_once() {
    let sandbox = with_rule(
        "text = 'Twice.'\nenforce = 'deny'\ndetector.violation = { shell = 'curl', over = 2 }",
    );
    let call = |id: &str| {
        let mut call = shell_call("curl x");
        call["tool_use_id"] = json!(id);
        sandbox.hook("claude-code", "PreToolUse", call)
    };
    for (id, decision) in
        [("a", "none"), ("a", "none"), ("b", "none"), ("a", "none"), ("b", "none"), ("c", "deny")]
    {
        call(id).decides(decision);
    }
}

#[test]
fn a_rule_about_replies_blocks_the_stop_a_bounded_number_of_times() {
    let sandbox = with_rule(
        "text = 'Never guess.'\nenforce = 'deny'\ndetector.violation.reply = 'should work'",
    );
    let stop = |reply: &str| {
        sandbox.hook(
            "codex",
            "Stop",
            json!({ "last_assistant_message": reply, "stop_hook_active": true }),
        )
    };
    stop("it works").decides("none");
    for _ in 0..3 {
        stop("it should work").decides("block").says("Never guess.");
    }
    stop("it should work").decides("none").says("unverified");
    stop("it should work").decides("block");
}

#[test]
fn a_rule_about_prompts_or_results_speaks_and_drops_nothing() {
    let sandbox = with_rule(
        "text = 'Take care.'\nenforce = 'deny'\ndetector.violation.any = [{ prompt = 'prod' }, { result = 'prod' }]",
    );
    sandbox
        .hook("claude-code", "UserPromptSubmit", json!({ "prompt": "fix prod" }))
        .decides("none")
        .says("Take care.");
    let mut finished = shell_call("hostname");
    finished["tool_response"] = json!("prod-1");
    sandbox.hook("codex", "PostToolUse", finished).decides("none").says("Take care.");
}

#[test]
fn the_project_is_found_from_a_subfolder_and_not_from_where_the_agent_went() {
    let sandbox = no_force_push();
    sandbox.write("web/nested/harness.toml", "catalog = false");
    let outside = sandbox.payload(
        "PreToolUse",
        json!({ "cwd": "/", "tool_name": "Bash", "tool_input": { "command": "git push -f" } }),
    );
    let mut hook = sandbox.command("hook codex PreToolUse");
    run(hook.current_dir(sandbox.root.join("web")), outside.to_string()).says("`ours`");
    let mut hook = sandbox.command("hook claude-code PreToolUse");
    hook.current_dir(sandbox.root.join("web/nested")).env("CLAUDE_PROJECT_DIR", &sandbox.root);
    run(&mut hook, outside.to_string()).says("`ours`");
}

#[test]
fn other_shell_tools_and_other_callers_are_held_alike() {
    let sandbox = no_force_push();
    for tool in ["Monitor", "PowerShell"] {
        sandbox
            .hook(
                "claude-code",
                "PreToolUse",
                json!({ "tool_name": tool, "tool_input": { "command": "git push -f" } }),
            )
            .decides("deny");
    }
    for (line, decision) in [("ls", "none"), ("git push -f", "deny")] {
        let payload = json!({
            "session_id": "c", "hook_event_name": "preToolUse", "cursor_version": "3.9.16", "cwd": "",
            "workspace_roots": [sandbox.root], "tool_name": "Shell", "tool_input": { "command": line, "cwd": "" },
        });
        run(&mut sandbox.command("hook claude-code PreToolUse"), format!("\u{FEFF}{payload}"))
            .decides(decision);
    }
}

#[test]
fn the_stock_rules_stop_a_secret_and_never_repeat_it() {
    let key = ["AKIA", "Q7ZL4M2XW9RT5VKB"].concat();
    stock("")
        .before_write("a.py", &format!("KEY = '{key}'"))
        .decides("deny")
        .says("`secrets`")
        .never_says(&key);
}

#[test]
fn a_path_matcher_sees_a_path_however_the_call_spells_it() {
    let sandbox =
        with_rule("text = 'Leave it.'\nenforce = 'deny'\ndetector.violation.path = 'vendor/**'");
    sandbox.before_write("vendor/a.rs", "").decides("deny");
    sandbox.before_write("src/vendor.rs", "").decides("none");
    sandbox
        .before_shell("codex", &format!("echo > {}/vendor/a", sandbox.root.display()))
        .decides("deny");
    let mut inside = shell_call("echo > a.rs");
    inside["cwd"] = json!(sandbox.root.join("vendor"));
    sandbox.hook("codex", "PreToolUse", inside).decides("deny");
}

#[test]
fn a_diff_applied_through_the_shell_is_read() {
    let sandbox = with_rule(&format!("paths = ['src/**']\n{NO_TODO}"));
    for program in ["git apply", "patch -p1"] {
        for (path, change, decision) in
            [("src/a", "+TODO", "deny"), ("src/a", "-TODO", "none"), ("docs/a", "+TODO", "none")]
        {
            let line =
                format!("{program} <<'E'\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n{change}\nE");
            sandbox.before_shell("codex", &line).decides(decision).never_says("uncovered");
        }
    }
}

#[test]
fn strict_mode_denies_hidden_text_and_nothing_that_adds_none() {
    let sandbox = with_rule(NO_TODO);
    sandbox.write_user_config("hook.strict = true");
    for line in [
        "git apply a.diff",
        "echo \"a $(cat /tmp/x)\" > a",
        "mv /tmp/x a",
        "cp b a",
        "python3 -c \"open('a', 'w')\"",
    ] {
        sandbox.before_shell("codex", line).decides("deny").says("uncovered");
    }
    for line in [
        "touch a",
        "mv a b",
        "ln -s a b",
        "sed -i /x/d a",
        "sed -i s/a/b/ a",
        "git apply --check a.diff",
        "python3 -c 'print(1)'",
    ] {
        sandbox.before_shell("codex", line).decides("none");
    }
}

#[test]
fn another_worktree_is_the_same_project() {
    let sandbox = stock("");
    sandbox
        .write("primitives/rules/ours.toml", format!("paths = ['src/**']\n{NO_TODO}"))
        .generate();
    let git = |arguments: &str| {
        let mut git = sandbox.program("git");
        run(
            git.args(["-c", "user.name=t", "-c", "user.email=t@example.com"])
                .args(arguments.split(' ')),
            "",
        )
        .expect(0);
    };
    [
        "init",
        "commit --allow-empty -m start",
        "worktree add ../beside",
        "worktree add .claude/worktrees/inside",
    ]
    .into_iter()
    .for_each(git);
    for worktree in ["../beside", ".claude/worktrees/inside"] {
        sandbox.before_write(&format!("{worktree}/src/a.rs"), "TODO").decides("deny");
        sandbox.before_write(&format!("{worktree}/primitives/rules/a.toml"), "").decides("ask");
        sandbox
            .before_shell("claude-code", &format!("cd {worktree} && rm -rf target"))
            .decides("none");
        let mut grade = sandbox.command("grade");
        run(grade.arg(format!("cd {worktree} && rm -rf target")), "").says("grade 1");
    }
    sandbox.before_shell("claude-code", "rm -rf ../beside").decides("ask");
    sandbox.before_write("../home/src/a.rs", "TODO").decides("none");
}

#[test]
fn a_rules_paths_may_be_spelt_as_a_matchers_are() {
    for scope in ["paths = 'src/'", "paths = './src/**'", "directory = 'src'\npaths = './a.rs'"] {
        let rule = "text = 'No.'\nenforce = 'deny'\ndetector.violation.content = 'TODO'";
        let sandbox = Sandbox::new("catalog = false");
        sandbox
            .write("src/a.rs", "")
            .write("primitives/rules/ours.toml", format!("{scope}\n{rule}"));
        sandbox.generate().before_write("src/a.rs", "TODO").decides("deny");
        sandbox.before_write("lib/a.rs", "TODO").decides("none");
    }
}

#[test]
fn a_folders_rule_is_asked_about_an_unreadable_line_that_enters_the_folder() {
    let rule = "text = 'No.'\nenforce = 'deny'\ndirectory = 'api'\ndetector.violation.shell = 'make deploy'";
    let sandbox = Sandbox::new("catalog = false");
    sandbox.write("api/Makefile", "").write("primitives/rules/ours.toml", rule).generate();
    let line = |folder| format!("cd {folder} && bash -c 'echo \"x; make deploy'");
    sandbox.before_shell("claude-code", &line("api")).decides("ask");
    sandbox.before_shell("claude-code", &line("web")).decides("none");
}

//! A day in a linked git worktree.

use serde_json::json;

use crate::support::{NO_FORCE_PUSH, Sandbox, snapshot};
use crate::{bare, rule};

/// Moves a committed project into a linked worktree at `path`, from the main one.
fn enter(project: &mut Sandbox, path: &str) {
    project.generate().versioned().git(&format!("worktree add --quiet {path}"));
    project.root = project.root.join(path).canonicalize().unwrap();
}

#[test]
fn a_worktree_is_current_guarded_and_generates_only_into_itself() {
    for path in ["../linked", ".claude/worktrees/nested"] {
        let mut project = bare();
        let main = project.write("primitives/rules/push.toml", NO_FORCE_PUSH).root.clone();
        enter(&mut project, path);
        project.run("generate --check").expect(0);
        project.before_shell("codex", "git push -f").decides("deny");

        let before = snapshot(&main).remove("AGENTS.md");
        project.write("primitives/rules/a.toml", rule("Only here.")).generate();
        assert!(project.read("AGENTS.md").contains("Only here."));
        assert_eq!(snapshot(&main).remove("AGENTS.md"), before);
        project.root = main;
        project.run("generate --check").expect(0).never_says("warning");
    }
}

#[test]
fn trust_given_in_a_worktree_holds_in_the_main_one_and_the_gate_runs_in_each() {
    let mut project = Sandbox::new("catalog = false\ngate.command = 'test ! -e red'");
    let main = project.root.clone();
    enter(&mut project, "../linked");
    let stop = |project: &Sandbox| {
        project.hook("codex", "Stop", json!({ "last_assistant_message": "Done." }))
    };
    project.write("red", "").run("trust").expect(0);
    stop(&project).decides("block");
    project.root = main;
    stop(&project).decides("none").never_says("skipped");
}

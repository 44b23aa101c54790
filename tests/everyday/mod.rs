//! The commands around the compiler: tasks, BMad, scaffolds, schemas, reports for CI, and worktrees.

mod bmad;
mod clones;
mod first_steps;
mod formats;
mod new;
#[cfg(feature = "tools")]
mod postgres;
mod schemas;
mod task;
mod trust;
mod watch;
mod why;
mod worktrees;

use crate::support::Sandbox;

/// A project without the stock catalog.
fn bare() -> Sandbox {
    Sandbox::new("catalog = false\n")
}

fn rule(text: &str) -> String {
    format!("text = '{text}'\nopt_out = 'taste'\n")
}

impl Sandbox {
    #[track_caller]
    fn commit(&self) -> &Sandbox {
        self.git("add --all").git("commit --quiet --allow-empty --message step")
    }

    /// Makes the project a repository, with all that it holds committed.
    #[track_caller]
    fn versioned(&self) -> &Sandbox {
        self.git("init --quiet --initial-branch main").commit()
    }
}

#[test]
fn the_help_lists_each_command_under_its_heading() {
    let help = Sandbox::empty().run("--help");
    let mut groups =
        help.expect(0).stdout.split("\n\n").skip_while(|it| !it.starts_with("Author:"));
    for (heading, command) in [
        ("Author", "schema"),
        ("Enforce", "hook"),
        ("Measure", "experiments"),
        ("Approve", "audit"),
        ("Tools", "mcp"),
        ("Install", "completions"),
        ("Options", "-h,"),
    ] {
        let group = groups.next().unwrap();
        assert!(group.starts_with(&format!("{heading}:\n")), "{group}");
        assert!(group.contains(&format!("\n  {command} ")), "{group}");
    }
}

#[test]
fn each_shell_gets_completions_for_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = Sandbox::empty().run(&format!("completions {shell}"));
        script.expect(0).says("generate").says("watch");
    }
    Sandbox::empty().run("completions csh").expect(2).says("bash");
}

#[test]
fn the_pre_commit_entries_pass_a_sound_project_and_fail_a_broken_one() {
    let hooks: Vec<serde_json::Value> =
        serde_saphyr::from_str(include_str!("../../.pre-commit-hooks.yaml")).unwrap();
    assert_eq!(hooks.len(), 3);
    // The third needs a repository, and is tried under pre-commit itself.
    for hook in &hooks[..2] {
        let entry = hook["entry"].as_str().unwrap().strip_prefix("harness ").unwrap();
        let project = bare();
        project.generate().run(entry).expect(0);
        project.write("primitives/rules/a.toml", "text = 1").run(entry).expect(1);
    }
}

//! A project in a team's hands: real merges and rebases, real formatters, nested projects, and runs that are cut short.

mod formatters;
mod ignored;
#[cfg(target_os = "linux")]
mod interrupted;
mod merges;
mod nested;

use crate::support::{Run, Sandbox, run};

const LOCK: &str = "harness.lock";
const AGENTS: &str = "AGENTS.md";
const SIX: &str =
    "runtimes = ['claude-code', 'codex', 'gemini-cli', 'opencode', 'copilot', 'cursor']\n";

/// A repository with one rule, against `mmm`, generated and committed.
fn origin(config: &str) -> Sandbox {
    let project = Sandbox::new(config);
    project.git("init -q -b main").add_rule("mmm", "").generate().commit_all();
    project
}

impl Sandbox {
    fn cloned(&self) -> Sandbox {
        let clone = Sandbox::empty();
        clone.git(&format!("clone -q {} .", self.root.display()));
        clone
    }

    /// Adds a rule that denies `program`, with further `keys`.
    fn add_rule(&self, program: &str, keys: &str) -> &Sandbox {
        let rule = format!(
            "text = '* Never run *{program}*.'\nenforce = 'deny'\n{keys}\n[detector]\nviolation.shell = '{program}'\nfires = ['{program}']\nquiet = ['ls']\n"
        );
        self.write(format!("primitives/rules/no-{program}.toml"), rule)
    }

    fn commit_all(&self) -> &Sandbox {
        self.git("add -A").git("commit -qm change")
    }

    /// Pulls from `other`, and gives the files that are left in conflict.
    fn pull(&self, how: &str, other: &Sandbox) -> Vec<String> {
        let pulled = self.try_git(&format!("pull -q {how} {} main", other.root.display()));
        let conflicts = self.git_output("diff --name-only --diff-filter=U");
        assert_eq!(pulled.status == Some(0), conflicts.is_empty(), "{pulled:?}");
        conflicts.lines().map(str::to_owned).collect()
    }

    fn try_git(&self, arguments: &str) -> Run {
        let mut git = self.program("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        run(git.env("GIT_EDITOR", "true").args(arguments.split_whitespace()), "")
    }

    /// Asserts that the hook denies each of `programs` by its rule, and lets work go on.
    #[track_caller]
    fn enforces(&self, programs: &[&str]) -> &Sandbox {
        for program in programs {
            self.before_shell("claude-code", program)
                .decides("deny")
                .says(&format!("no-{program}"));
        }
        self.before_write("src/a.rs", "").decides("none");
        self.before_shell("claude-code", "git add -A && git rebase --continue").decides("none");
        self
    }

    /// Asserts that the check passes, and that the model is told of each of `programs`.
    #[track_caller]
    fn is_current(&self, programs: &[&str]) -> &Sandbox {
        self.run("generate --check").expect(0);
        for text in [AGENTS, ".claude/CLAUDE.md"].map(|path| self.read(path)) {
            let is_told_once = |it: &&str| text.matches(&format!("## no-{it}\n")).count() == 1;
            assert!(programs.iter().all(is_told_once), "{text}");
        }
        assert_eq!(self.try_git("grep -l --untracked -e <<<<<<< -e >>>>>>>").stdout, "");
        self.enforces(programs)
    }
}

//! Numbered rules, with the same text for every tool.

use std::path::Path;

use crate::Result;
use crate::workshop::write;

/// What a project of `harness` holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rules {
    /// This many rules of text alone, which is all that the peers have.
    Text(usize),
    /// This many enforced rules, each with a detector and two examples.
    Enforced(usize),
}

pub(crate) fn text(number: usize) -> String {
    format!(
        "Release service {number} only from the main branch, and never force the release. \
         Run its tests first, and say in the pull request what you ran and what you saw."
    )
}

/// A command that the enforced rule of this number denies.
pub(crate) fn violation(number: usize) -> String {
    format!("{} --force", release_command(number))
}

/// Many share a program with everyday commands, as real rules do.
fn release_command(number: usize) -> String {
    format!("{} release-{number}", ["git", "cargo", "make", "deploy"][number % 4])
}

impl Rules {
    pub(crate) fn count(self) -> usize {
        let (Rules::Text(count) | Rules::Enforced(count)) = self;
        count
    }

    /// Writes a project for Claude Code and Codex, with or without the stock catalog.
    pub(crate) fn write(self, root: &Path, has_catalog: bool) -> Result {
        let config = format!(
            "runtimes = ['claude-code', 'codex']\ncatalog = {has_catalog}\n\
             caps = {{ tokens = 1000000, lines = 1000000 }}\n\
             lints.truncated-output = 'allow'\n"
        );
        write(&root.join("harness.toml"), &config)?;
        (0..self.count()).try_for_each(|number| {
            let rule = format!("text = '{}'\n{}", text(number), self.measure(number));
            write(&root.join(format!("primitives/rules/rule-{number}.toml")), &rule)
        })
    }

    fn measure(self, number: usize) -> String {
        let (command, violation) = (release_command(number), violation(number));
        match self {
            Rules::Text(_) => "opt_out = 'Only a reviewer can tell.'\n".to_owned(),
            Rules::Enforced(_) => format!(
                "enforce = 'deny'\n\n[detector]\n\
                 violation = {{ shell = '{command}', flags = ['--force', '-f'] }}\n\
                 fires = ['{violation}']\nquiet = ['{command}']\n"
            ),
        }
    }
}

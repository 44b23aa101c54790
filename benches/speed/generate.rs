//! `harness generate` beside rulesync and ruler, each writing for Claude Code and Codex.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::race::{Contestant, race};
use crate::rules::Rules::{self, Enforced, Text};
use crate::rules::text;
use crate::table::Table;
use crate::workshop::{Workshop, write};

const ROUNDS: usize = 15;
/// Whatever takes about a second runs in one round of this many.
const SLOW: usize = 5;
const MOST_MEGABYTES: f64 = 30.0;

const RULESYNC: &str = "generate --targets claudecode,codexcli --features rules";
const RULER: &str = "apply --agents claude,codex --local-only --no-gitignore --no-backup --no-mcp";
/// What lies in a project before any tool has run.
const SOURCES: [&str; 4] = ["harness.toml", "primitives", ".rulesync", ".ruler"];

#[derive(Clone, Copy, PartialEq)]
enum Run {
    /// Nothing has been generated yet.
    First,
    /// Everything is up to date.
    Repeat,
}

pub(crate) fn measure(workshop: &Workshop, table: &mut Table) -> Result {
    for (run, name) in [(Run::First, "first run"), (Run::Repeat, "repeat")] {
        let track = Track { workshop, run, name };
        track.beside_peers(20, 50.0, table)?;
        track.beside_peers(1000, 15.0, table)?;
        track.scaling(table)?;
        let [stock] = race(ROUNDS, [track.stock()?])?;
        table.row(format!("`generate`, stock catalog, {name}"), Some(stock));
    }
    Ok(())
}

struct Track<'a> {
    workshop: &'a Workshop,
    run: Run,
    name: &'static str,
}

impl Track<'_> {
    fn beside_peers(&self, count: usize, goal: f64, table: &mut Table) -> Result {
        let contestants = [
            self.rulesync(count)?.every(SLOW),
            self.ruler(count)?.every(SLOW),
            self.harness(Text(count))?,
            self.harness(Enforced(count))?,
        ];
        let [rulesync, ruler, plain, enforced] = race(ROUNDS, contestants)?;
        let (name, quicker) =
            if ruler.median < rulesync.median { ("ruler", ruler) } else { ("rulesync", rulesync) };
        table.row(format!("rulesync, {count} rules, {}", self.name), Some(rulesync));
        table.row(format!("ruler, {count} rules, {}", self.name), Some(ruler));
        for (kind, figures) in [("rules", plain), ("rules with detectors", enforced)] {
            table
                .row(format!("`generate`, {count} {kind}, {}", self.name), Some(figures))
                .faster(quicker.over(figures), name, goal)
                .under_megabytes(MOST_MEGABYTES);
        }
        Ok(())
    }

    fn scaling(&self, table: &mut Table) -> Result {
        for (kind, few, many) in [
            ("rules", Text(100), Text(1000)),
            ("rules with detectors", Enforced(100), Enforced(1000)),
        ] {
            let [few, many] = race(ROUNDS, [self.harness(few)?, self.harness(many)?])?;
            table.row(format!("`generate`, 100 {kind}, {}", self.name), Some(few)).within(
                many.over(few),
                "as long for 1000",
                12.0,
            );
        }
        Ok(())
    }

    fn harness(&self, rules: Rules) -> Result<Contestant<'static>> {
        let count = rules.count();
        let root = self.workshop.path(&format!("harness-{count}-{}", rules == Text(count)));
        rules.write(&root, false)?;
        let command = self.workshop.harness(&root, "generate");
        Ok(self.contestant(command, root, count, ".claude/CLAUDE.md".to_owned()))
    }

    fn stock(&self) -> Result<Contestant<'static>> {
        let root = self.workshop.path("stock");
        Text(1).write(&root, true)?;
        let command = self.workshop.harness(&root, "generate");
        Ok(self.contestant(command, root, 1, ".claude/CLAUDE.md".to_owned()))
    }

    fn rulesync(&self, count: usize) -> Result<Contestant<'static>> {
        let root = self.workshop.path(&format!("rulesync-{count}"));
        for number in 0..count {
            let rule =
                format!("---\nroot: {}\ntargets: ['*']\n---\n{}\n", number == 0, text(number));
            write(&root.join(format!(".rulesync/rules/rule-{number}.md")), &rule)?;
        }
        let command = self.workshop.peer("rulesync", &root, RULESYNC);
        Ok(self.contestant(command, root, count, format!(".claude/rules/rule-{}.md", count - 1)))
    }

    fn ruler(&self, count: usize) -> Result<Contestant<'static>> {
        let root = self.workshop.path(&format!("ruler-{count}"));
        for number in 0..count {
            write(&root.join(format!(".ruler/rule-{number}.md")), &text(number))?;
        }
        let command = self.workshop.peer("ruler", &root, RULER);
        Ok(self.contestant(command, root, count, "CLAUDE.md".to_owned()))
    }

    /// Codex's file must hold every rule, and `for_claude` the last.
    fn contestant(
        &self,
        command: Command,
        root: PathBuf,
        count: usize,
        for_claude: String,
    ) -> Contestant<'static> {
        let files = [root.join("AGENTS.md"), root.join(for_claude)];
        let contestant = Contestant::new(command, move |_| {
            let [codex, claude] =
                files.each_ref().map(|file| fs::read_to_string(file).unwrap_or_default());
            codex.matches("Release service").count() == count && claude.contains(&text(count - 1))
        });
        match self.run {
            Run::First => contestant.after(move || remove_outputs(&root)),
            Run::Repeat => contestant,
        }
    }
}

fn remove_outputs(root: &Path) -> Result {
    for entry in fs::read_dir(root)? {
        let path = entry?.path();
        if !SOURCES.iter().any(|source| path.ends_with(source)) {
            if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
        }
    }
    Ok(())
}

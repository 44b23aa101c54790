//! The hook before a shell call, beside an empty Rust program and cc-safety-net.
//!
//! The commands here are text in a payload. Nothing runs them.

use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use crate::Result;
use crate::race::{Contestant, race, succeed};
use crate::rules::{Rules, violation};
use crate::table::Table;
use crate::workshop::{Workshop, write};

const ROUNDS: usize = 1000;
/// The peer runs in one round of this many.
const SLOW: usize = 50;
const MOST_MEGABYTES: f64 = 10.0;
const MANY_RULES: usize = 1000;

const SILENT: &str = "git status --short";
const PIPELINE: &str = "git diff --stat && cargo test --workspace 2>&1 | tail -n 20";
const DENIED: &str = "git add .env && git reset --hard";

pub(crate) fn measure(workshop: &Workshop, table: &mut Table) -> Result {
    let stock = Project::new(workshop, "stock", Rules::Enforced(0))?;
    let large = Project::new(workshop, "large", Rules::Enforced(MANY_RULES))?;
    let contestants = [
        empty_program(workshop)?,
        stock.safety_net(SILENT, is_silent)?.every(SLOW),
        stock.safety_net(DENIED, is_denial)?.every(SLOW),
        stock.hook(SILENT, is_silent)?,
        stock.hook(PIPELINE, is_silent)?,
        stock.hook(DENIED, is_denial)?,
        large.hook(SILENT, is_silent)?,
        large.hook(&violation(MANY_RULES - 1), is_denial)?,
    ];
    let [empty, peer_silent, peer_denied, silent, pipeline, denied, large_silent, large_denied] =
        race(ROUNDS, contestants)?;
    table.row("An empty Rust program", Some(empty));
    table.row("cc-safety-net, silent", Some(peer_silent));
    table.row("cc-safety-net, denied", Some(peer_denied));
    for (case, figures) in [("silent", silent), ("silent, three commands", pipeline)] {
        table
            .row(format!("Hook, {case}"), Some(figures))
            .within(figures.over(empty), "the empty program", 2.0)
            .faster(peer_silent.over(figures), "cc-safety-net", 50.0)
            .under_megabytes(MOST_MEGABYTES);
    }
    table
        .row("Hook, denied and logged", Some(denied))
        .within(denied.over(empty), "the empty program", 2.0)
        .faster(peer_denied.over(denied), "cc-safety-net", 50.0)
        .under_megabytes(MOST_MEGABYTES);
    for (case, large, stock) in [("silent", large_silent, silent), ("denied", large_denied, denied)]
    {
        table
            .row(format!("Hook, {MANY_RULES} more enforced rules, {case}"), Some(large))
            .within(large.over(stock), "the stock catalog", 2.0)
            .under_megabytes(MOST_MEGABYTES);
    }
    measure_extremes(&stock, table)
}

fn measure_extremes(project: &Project, table: &mut Table) -> Result {
    let extremes = [
        ("100,000 nested substitutions", "echo $(".repeat(100_000) + &")".repeat(100_000)),
        ("a 10 MB command of one word", format!("echo {}", "a".repeat(10_000_000))),
        ("a 10 MB command of many", "ls -l a ; ".repeat(1_000_000)),
    ];
    for (case, command) in extremes {
        // The reply at the deadline would be no answer.
        let is_answer = |reply: &str| !reply.contains("did not finish");
        let [figures] = race(5, [project.hook(&command, is_answer)?])?;
        let is_quick = figures.median.as_secs() < 1;
        table.row(format!("Hook, {case}"), Some(figures)).goal("< 1 s".to_owned(), is_quick);
    }
    Ok(())
}

fn empty_program(workshop: &Workshop) -> Result<Contestant<'static>> {
    let (source, program) = (workshop.path("empty.rs"), workshop.path("empty"));
    write(&source, "fn main() {}")?;
    succeed(Command::new("rustc").args(["-O", "-Cstrip=symbols", "-o"]).args([&program, &source]))?;
    let command = workshop.command(&program, &workshop.path("home"), "");
    Ok(Contestant::new(command, is_silent).reading(source))
}

pub(crate) fn is_silent(reply: &str) -> bool {
    reply.trim().is_empty()
}

/// A denial for an outage would mean that no rule was looked at.
pub(crate) fn is_denial(reply: &str) -> bool {
    reply.contains(r#""permissionDecision":"deny""#) && !reply.contains("broken installation")
}

/// A generated project with the stock catalog.
pub(crate) struct Project<'a> {
    pub(crate) workshop: &'a Workshop,
    pub(crate) root: PathBuf,
}

impl<'a> Project<'a> {
    fn new(workshop: &'a Workshop, name: &str, rules: Rules) -> Result<Self> {
        let root = workshop.path(name);
        rules.write(&root, true)?;
        succeed(&mut workshop.harness(&root, "generate"))?;
        Ok(Project { workshop, root })
    }

    pub(crate) fn hook(&self, line: &str, check: fn(&str) -> bool) -> Result<Contestant<'static>> {
        let mut command = self.workshop.harness(&self.root, "hook claude-code PreToolUse");
        command.env("CLAUDE_PROJECT_DIR", &self.root);
        Ok(Contestant::new(command, check).reading(self.write_payload(line)?))
    }

    fn safety_net(&self, line: &str, check: fn(&str) -> bool) -> Result<Contestant<'static>> {
        let command = self.workshop.peer("cc-safety-net", &self.root, "hook --claude-code");
        Ok(Contestant::new(command, check).reading(self.write_payload(line)?))
    }

    /// A recorded payload, with this command in it.
    fn write_payload(&self, line: &str) -> Result<PathBuf> {
        let mut payload: serde_json::Value = serde_json::from_str(include_str!(
            "../../tests/fixtures/claude-code/hooks/shell.json"
        ))?;
        payload["cwd"] = json!(self.root);
        payload["transcript_path"] = json!(self.workshop.path("home/.claude/transcript.jsonl"));
        payload["tool_input"]["command"] = json!(line);
        let path = self.workshop.path(&format!("payload-{}.json", fastrand::u64(..)));
        write(&path, &payload.to_string())?;
        Ok(path)
    }
}

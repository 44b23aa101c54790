//! The hook before a shell call, beside an empty Rust program and cc-safety-net.
//!
//! The commands here are text in a payload. Nothing runs them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value as Json, json};

use crate::Result;
use crate::race::{Contestant, race, succeed};
use crate::rules::{Rules, violation};
use crate::table::Table;
use crate::workshop::{HARNESS, Workshop, write};

const ROUNDS: usize = 1000;
/// The peer runs in one round of this many.
const SLOW: usize = 50;
const MOST_MEGABYTES: f64 = 10.0;
const MANY_RULES: usize = 1000;

const SILENT: &str = "git status --short";
const PIPELINE: &str = "git diff --stat && cargo test --workspace 2>&1 | tail -n 20";
const DENIED: &str = "git add .env && git reset --hard";

/// Says whether a reply is the right one.
type Check = fn(&str) -> bool;

pub(crate) fn measure(workshop: &Workshop, table: &mut Table) -> Result {
    let stock = Project::new(workshop, "stock", Rules::Enforced(0))?;
    let large = Project::new(workshop, "large", Rules::Enforced(MANY_RULES))?;
    let nothing = build_empty_program(workshop)?;
    let contestants = [
        stock.run(&nothing, SILENT, is_silent)?,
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
    measure_through_shell(&stock, &nothing, table)?;
    measure_extremes(&stock, table)
}

fn measure_through_shell(project: &Project, nothing: &Path, table: &mut Table) -> Result {
    let contestants = [
        project.registered(nothing, SILENT, is_silent)?,
        project.registered(Path::new(HARNESS), SILENT, is_silent)?,
        project.registered(Path::new(HARNESS), DENIED, is_denial)?,
    ];
    let [empty, silent, denied] = race(ROUNDS, contestants)?;
    table.row("The empty program, through the shell", Some(empty));
    for (case, figures) in [("silent", silent), ("denied and logged", denied)] {
        table.row(format!("Hook, {case}, through the shell"), Some(figures)).within(
            figures.over(empty),
            "the empty program",
            2.0,
        );
    }
    Ok(())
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

/// It is named `harness`, so that the registered command line can start it too.
fn build_empty_program(workshop: &Workshop) -> Result<PathBuf> {
    let (source, program) = (workshop.path("empty/main.rs"), workshop.path("empty/harness"));
    write(&source, "fn main() {}")?;
    succeed(Command::new("rustc").args(["-O", "-Cstrip=symbols", "-o"]).args([&program, &source]))?;
    Ok(program)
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

    pub(crate) fn hook(&self, line: &str, check: Check) -> Result<Contestant<'static>> {
        self.run(Path::new(HARNESS), line, check)
    }

    /// Starts `program` directly, in the hook's place.
    fn run(&self, program: &Path, line: &str, check: Check) -> Result<Contestant<'static>> {
        let command = self.workshop.command(program, &self.root, "hook claude-code PreToolUse");
        self.contestant(command, line, check)
    }

    /// Starts `program` as Claude Code does: the shell gets the registered line, and finds it on `PATH`.
    fn registered(&self, program: &Path, line: &str, check: Check) -> Result<Contestant<'static>> {
        let settings: Json =
            serde_json::from_slice(&fs::read(self.root.join(".claude/settings.json"))?)?;
        let registered = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str();
        let folders = env::var_os("PATH").unwrap_or_default();
        let folders =
            program.parent().map(Path::to_owned).into_iter().chain(env::split_paths(&folders));
        let mut shell = self.workshop.command(Path::new("/bin/sh"), &self.root, "-c");
        shell.arg(registered.ok_or("`generate` registered no hook")?);
        shell.env("PATH", env::join_paths(folders)?);
        self.contestant(shell, line, check)
    }

    fn safety_net(&self, line: &str, check: Check) -> Result<Contestant<'static>> {
        let command = self.workshop.peer("cc-safety-net", &self.root, "hook --claude-code");
        self.contestant(command, line, check)
    }

    fn contestant(
        &self,
        mut command: Command,
        line: &str,
        check: Check,
    ) -> Result<Contestant<'static>> {
        command.env("CLAUDE_PROJECT_DIR", &self.root);
        Ok(Contestant::new(command, check).reading(self.write_payload(line)?))
    }

    /// A recorded payload, with this command in it.
    fn write_payload(&self, line: &str) -> Result<PathBuf> {
        let mut payload: Json = serde_json::from_str(include_str!(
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
